import { headOf, type JournalEvent, type Letter, type Note, type Outcome, oneLine } from "@roslin/protocol";
import { type Clone, fitted } from "./clone.ts";

/** A text longer than this reaches the model as its start and the path of a file. */
const INLINE_CHARS = 8000;

/** The event that takes new mail into the conversation and moves the cursor, in one step. Null if there is none. */
export async function readMail(clone: Clone, waitMs = 0): Promise<JournalEvent | null> {
  const letters = await clone.mailbox.after(clone.journal.state.cursor, waitMs);
  const last = letters.at(-1);
  if (!last) return null;
  const notes: Note[] = [];
  for (const letter of letters) {
    const text = await byReference(clone, `mail-${letter.number}.md`, describe(clone, letter));
    const from = "from" in letter.mail ? letter.mail.from : undefined;
    const keep = letter.mail.type === "message" && (from === null || from === clone.brief.superior);
    notes.push({ text, kind: letter.mail.type, from, keep });
    clone.log({ type: "mail", msg: oneLine(text, 300), fields: { from: from ?? null, kind: letter.mail.type } });
    if (letter.mail.type === "message" && !clone.model) {
      clone.log({ type: "notice", level: "warn", msg: "no model is configured, so nothing can act on that message" });
    }
  }
  return { type: "read", cursor: last.number, notes };
}

export function describeOutcome({ voice }: Clone, name: string, outcome: Outcome): string {
  return voice.say("mail#outcome", { name, ...outcome });
}

export async function byReference(clone: Clone, name: string, text: string): Promise<string> {
  if (text.length <= fitted(clone, INLINE_CHARS)) return text;
  const { path } = await clone.sandbox("attach", { name, text });
  return clone.voice.say("mail#attached", {
    start: headOf(text, fitted(clone, INLINE_CHARS) / 4),
    length: text.length,
    path,
  });
}

function describe(clone: Clone, { mail }: Letter): string {
  if (mail.type === "outcome") return describeOutcome(clone, mail.from, mail.outcome);
  const isLost = mail.type === "job" && mail.exitCode === null;
  return clone.voice.say(`mail#${isLost ? "lost-job" : mail.type}`, mail);
}
