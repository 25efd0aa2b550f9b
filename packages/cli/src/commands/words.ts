import type { Delivery } from "@roslin/client";
import type { Console } from "../console.ts";

/** The last positional argument of a command that takes a text, which need not be in quotes. */
export const WORDS = { type: "string", array: true } as const;

export const QUESTION = {
  type: "number",
  requiresArg: true,
  describe: "Only if the question of this number is the one that is open",
} as const;

/** The words and what follows `--`, so that a text can begin with a dash. */
export function allWords(words: string[] | undefined, [, ...afterDashes]: (string | number)[]): string[] {
  return [...(words ?? []), ...afterDashes.map(String)];
}

/** Says whether a swarm that was just given work has woken, or is still paused. */
export function noteDelivery({ swarm, woke, resume }: Delivery, console: Console): void {
  if (woke) console.note(`${swarm} is at work again, in the background. Follow it: roslin wait ${swarm}`);
  if (resume) console.note(`${swarm} is paused, and acts on it after: ${resume}`);
}
