import { RoslinError, SHORTEST_SECRET } from "@roslin/base";
import { secretsOf } from "@roslin/system";

/** Keys and list positions from the top of a file down to one value. */
export type Path = readonly (string | number)[];

export interface Position {
  /** Lines and columns count from 1. */
  line: number;
  column: number;
}

interface Problem extends Position {
  message: string;
}

const MAX_SHOWN = 10;
const EXCERPT_WIDTH = 100;

/** Collects what is wrong with one file, so that the user can fix it all at once. */
export class Problems {
  private readonly errors = new Map<string, Problem>();
  private readonly warned: Problem[] = [];
  private readonly lines: string[];

  constructor(
    private readonly file: string,
    text: string,
  ) {
    this.lines = text.split("\n");
  }

  /** Only the first error at a position is kept: the clones of one `each` would all repeat it. */
  error(position: Position, message: string): void {
    const key = `${position.line}:${position.column}`;
    if (!this.errors.has(key)) this.errors.set(key, { ...position, message });
  }

  warn(position: Position, message: string): void {
    this.warned.push({ ...position, message });
  }

  get warnings(): string[] {
    return this.warned.map((problem) => this.format(problem));
  }

  throwIfAny(): void {
    if (this.errors.size === 0) return;
    const all = [...this.errors.values()].sort((a, b) => a.line - b.line || a.column - b.column);
    const shown = all.slice(0, MAX_SHOWN).map((problem) => this.format(problem));
    if (all.length > MAX_SHOWN) shown.push(`…and ${all.length - MAX_SHOWN} more.`);
    throw new RoslinError("bad_input", shown.join("\n"));
  }

  private format({ line, column, message }: Problem): string {
    const heading = `${this.file}:${line}:${column}: ${message}`;
    const from = Math.max(0, column - EXCERPT_WIDTH + 20);
    const excerpt = (this.lines[line - 1] ?? "").slice(from, from + EXCERPT_WIDTH).replaceAll("\t", "→");
    return excerpt.trim() === "" || setsASecret(this.lines[line - 1] ?? "")
      ? heading
      : `${heading}\n    ${excerpt}\n    ${" ".repeat(column - 1 - from)}^`;
  }
}

/** A line that sets a secret is not quoted in an error. */
function setsASecret(line: string): boolean {
  const settings = [...line.matchAll(/(?<![\w-])([\w-]{1,100})["']?\s*:(?=\s*["']?([^,"'{}]{1,1000}))/g)];
  return settings.some(([, name = "", value = ""]) =>
    secretsOf(name, value.trim()).some((secret) => secret.value.length >= SHORTEST_SECRET),
  );
}
