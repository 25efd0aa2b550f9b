import { labelOf, type SwarmState } from "@roslin/client";

/** Reads `@name TEXT`. Null for any other line, and for a name that `isClone` does not know. */
export function readAddress(line: string, isClone: (name: string) => boolean): { clone: string; text: string } | null {
  const [, clone, text = ""] = /^@(\S+?)[:,]?(?:\s+(.*))?$/s.exec(line.trim()) ?? [];
  return clone !== undefined && isClone(clone) ? { clone, text } : null;
}

/** A clone may be named by its item too. */
export function hasClone({ clones }: SwarmState, name: string): boolean {
  return clones.has(name) || [...clones.values()].some(({ spec }) => labelOf(spec) === name);
}
