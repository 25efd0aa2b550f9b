import type { Item } from "./items.ts";
import type { Outcome } from "./outcome.ts";
import type { Answer } from "./question.ts";

/** Of a longer text, a clone shows its model only the start, and saves the whole in a file. */
export const INLINE_CHARS = 8000;

/** What a clone can find in its mailbox. */
export type Mail =
  /** `from` is null for the user. `now` cancels the reply under way, and the calls that have not begun. */
  | { type: "message"; from: string | null; text: string; now?: boolean }
  /** The user has stopped the turn. The clone does nothing more until it is told something. */
  | { type: "hush"; from: null }
  | { type: "question"; from: string; text: string }
  /** `ticket` is the one that the clone gave its question. */
  | { type: "answer"; ticket: string; answer: Answer }
  /** The clone may have something to do in the merge queue. The model is not told. */
  | { type: "turn" }
  /** The user wants a chat's conversation summarised, or with `clear` forgotten. */
  | { type: "compact"; clear: boolean }
  | { type: "outcome"; from: string; outcome: Outcome; group?: string; item?: Item }
  | { type: "paused"; from: string; reason: string }
  /** Every clone is waiting, so nothing but a user could end this one's wait. */
  | { type: "deadlock" }
  /** `exitCode` is null for a job that was lost with its sandbox. */
  | { type: "job"; job: number; command: string; exitCode: number | null; output: string; notices?: string[] };

export function isFromUser(mail: Mail): boolean {
  return "from" in mail && mail.from === null;
}

/** Mail with its number in the mailbox, from 1. A clone's cursor is the number of the last letter that it has read. */
export interface Letter {
  number: number;
  mail: Mail;
}
