import { RoslinError, SHORTEST_SECRET } from "@roslin/base";
import { secretsOf } from "@roslin/system";

/** Keys and list positions from the top of a file down to one value. */
export type Path = readonly (string | number)[];

export interface Place {
  /** Both from 1. */
  line: number;
  column: number;
}

export interface Problem extends Place {
  message: string;
}

const MOST_SHOWN = 10;
const EXCERPT_WIDTH = 100;

/** Collects what is wrong with one file, so that a person can mend it all in one go. */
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

  /** Only the first error at a place is kept: the clones of one `each` would all repeat it. */
  error(place: Place, message: string): void {
    const key = `${place.line}:${place.column}`;
    if (!this.errors.has(key)) this.errors.set(key, { ...place, message });
  }

  warn(place: Place, message: string): void {
    this.warned.push({ ...place, message });
  }

  get warnings(): string[] {
    return this.warned.map((problem) => this.format(problem));
  }

  throwIfAny(): void {
    if (this.errors.size === 0) return;
    const all = [...this.errors.values()].sort((a, b) => a.line - b.line || a.column - b.column);
    const shown = all.slice(0, MOST_SHOWN).map((problem) => this.format(problem));
    if (all.length > MOST_SHOWN) shown.push(`…and ${all.length - MOST_SHOWN} more.`);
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

/** Such a line is not quoted. */
function setsASecret(line: string): boolean {
  const settings = [...line.matchAll(/(?<![\w-])([\w-]{1,100})["']?\s*:(?=\s*["']?([^,"'{}]{1,1000}))/g)];
  return settings.some(([, name = "", value = ""]) =>
    secretsOf(name, value.trim()).some((secret) => secret.value.length >= SHORTEST_SECRET),
  );
}
