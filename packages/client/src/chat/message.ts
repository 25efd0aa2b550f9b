// A chat's message is what the user typed, followed by its attachments: files, commands that the user ran, and notes.

import { clipMiddle, headOf } from "@roslin/base";
import { INLINE_CHARS } from "@roslin/protocol";
import { leadOf, type SwarmState } from "@roslin/state";

/** An attachment gets this much even if the message then becomes too long. */
const MIN_CHARS = 500;
/** Enough for the tags around an attachment, and the line that says it is cut. */
const FRAME_CHARS = 120;

export interface Attachment {
  /** Tells the model what `text` is. */
  about: string;
  text: string;
  /** The part that is kept if it is too long. */
  keep: "start" | "ends";
}

/** The attachments share the room that `typed` leaves. A short one passes on what it does not need. */
export function composeMessage(typed: string, attachments: Attachment[]): string {
  let room = attachments.reduce((left, { about }) => left - about.length - FRAME_CHARS, INLINE_CHARS - typed.length);
  const shares = new Map<Attachment, number>();
  for (const [at, each] of attachments.toSorted((a, b) => a.text.length - b.text.length).entries()) {
    const share = Math.max(MIN_CHARS, Math.floor(room / (attachments.length - at)));
    shares.set(each, share);
    room -= Math.min(share, each.text.length);
  }
  return typed + attachments.map((each) => format(each, shares.get(each) ?? 0)).join("");
}

/** A message without its attachments. It may have been put on one line, as it is in the log. */
export function typedPart(message: string): string {
  return message
    .split(/\s<attachment about="/, 1)
    .join("")
    .trimEnd();
}

/** All that users have typed to a chat's lead, oldest first. */
export function saidTo(swarm: SwarmState): string[] {
  const mail = leadOf(swarm)?.mail ?? [];
  return mail.flatMap((each) => (each.type === "message" && each.from === null ? [typedPart(each.text)] : []));
}

function format(attachment: Attachment, maxChars: number): string {
  return `\n\n<attachment about=${JSON.stringify(attachment.about)}>\n${shorten(attachment, maxChars)}\n</attachment>`;
}

function shorten({ text, keep }: Attachment, maxChars: number): string {
  if (text.length <= maxChars) return text;
  if (keep === "ends") return `${clipMiddle(text, maxChars)}\n[The middle is left out.]`;
  return `${headOf(text, maxChars)}\n[That is only the start. Read the rest if you need it.]`;
}
