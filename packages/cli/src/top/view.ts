import type { Colors } from "../console.ts";

export interface Size {
  columns: number;
  rows: number;
}

/** One screen of `top`. */
export interface View {
  refresh(): Promise<void>;
  draw(size: Size): string[];
  /** `key` is a printable character, or a name such as "up" or "^u". */
  press(key: string, text: string): void;
  paste?(text: string): void;
  close(): void;
}

const PAGE = 10;
const MOVES = new Map(
  Object.entries({
    up: -1,
    k: -1,
    down: 1,
    j: 1,
    pageup: -PAGE,
    pagedown: PAGE,
    home: -Infinity,
    g: -Infinity,
    end: Infinity,
    G: Infinity,
  }),
);

/** Where a key leads in a list of `count`, or null if it is not one that moves. */
export function moved(at: number, count: number, key: string): number | null {
  const step = MOVES.get(key);
  return step === undefined ? null : Math.max(0, Math.min(count - 1, at + step));
}

/** The first of `height` rows to show so that `at` is among them. */
export function firstShown(at: number, count: number, height: number): number {
  return Math.max(0, Math.min(count - height, at - Math.floor(height / 2)));
}

export function describeKeys(keys: Record<string, string | false>, { bold, dim }: Colors): string {
  return Object.entries(keys)
    .flatMap(([key, does]) => (does ? [`${bold(key)} ${dim(does)}`] : []))
    .join("  ");
}

/** Pads or cuts to exactly `count` rows. */
export function padded(rows: string[], count: number): string[] {
  return Array.from({ length: Math.max(0, count) }, (_, at) => rows[at] ?? "");
}
