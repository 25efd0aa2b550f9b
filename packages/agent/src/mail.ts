import { headOf, oneLine } from "@roslin/base";
import type { Answer, JournalEvent, Letter, Mail, Note, Outcome } from "@roslin/protocol";
import { type Clone, fitToModel } from "./clone.ts";
import { recallAtStart } from "./memories.ts";

/** A text longer than this reaches the model as its start and the path of a file. */
const INLINE_CHARS = 8000;

type News = Exclude<Mail, { type: "answer" | "turn" }>;

/** Returns the event that adds new mail to the conversation and moves the cursor, or null if there is no new mail. */
export async function readMail(clone: Clone, waitMs = 0): Promise<JournalEvent | null> {
  return takeMail(clone, await clone.mailbox.after(clone.journal.state.cursor, waitMs));
}

export async function takeMail(clone: Clone, letters: Letter[]): Promise<JournalEvent | null> {
  const last = letters.at(-1);
  if (!last) return null;
  const notes: Note[] = [];
  let answer: Answer | undefined;
  for (const { number, mail } of letters) {
    // A chat has no goal to recall by, so its first message serves as the query.
    const isOpening = mail.type === "message" && number === 1 && clone.assignment.spec.isChat;
    const recalled = isOpening && (await recallAtStart(clone, mail.text));
    if (recalled) notes.push({ kind: "remark", text: recalled });
    if (mail.type === "turn") continue;
    if (mail.type !== "answer") notes.push(await noteOf(clone, number, mail));
    else if (mail.ticket === clone.journal.state.question?.ticket) answer = mail.answer;
  }
  if (answer) clone.log({ type: "answer", msg: describeAnswer(answer), fields: { answer: answer.type } });
  return { type: "read", cursor: last.number, notes, answer };
}

async function noteOf(clone: Clone, number: number, mail: News): Promise<Note> {
  const text = await inlineOrAttach(clone, `mail-${number}.md`, await describe(clone, mail));
  const from = "from" in mail ? mail.from : undefined;
  const keep = mail.type === "message" && (from === null || from === clone.assignment.superior);
  clone.log({ type: "mail", msg: oneLine(text, 300), fields: { from: from ?? null, kind: mail.type } });
  if (mail.type === "message" && !clone.model) {
    clone.log({ type: "notice", level: "warn", msg: "no model is configured, so nothing can act on that message" });
  }
  const snapshot = mail.type === "outcome" && mail.outcome.status === "succeeded" ? mail.outcome.snapshot : undefined;
  return { text, kind: mail.type, from, keep, snapshot };
}

function describeAnswer(answer: Answer): string {
  switch (answer.type) {
    case "approved":
      return "approved";
    case "denied":
      return `denied${answer.feedback && `: ${oneLine(answer.feedback, 300)}`}`;
    case "answered":
      return `${answer.from ?? "a person"} answered: ${oneLine(answer.text, 300)}`;
    case "overtaken":
      return "withdrawn, because a person spoke first";
    case "unanswered":
      return "the clone that it asked has ended";
  }
}

export async function describeOutcome(
  { prompts, sandbox, journal }: Clone,
  name: string,
  outcome: Outcome,
): Promise<string> {
  const { status, snapshot } = outcome;
  const report = prompts.render("mail#outcome", { name, ...outcome });
  const isUnmerged = status === "failed" && snapshot && journal.state.copy.isCurrent;
  const { path } = isUnmerged ? await sandbox("exportChanges", { id: name, snapshot }) : { path: null };
  return path === null ? report : `${report}\n${prompts.render("workspace#unmerged", { path })}`;
}

/** Returns a short text as it is. A long one is saved in the sandbox as `name`, and its start and path are returned. */
export async function inlineOrAttach(clone: Clone, name: string, text: string): Promise<string> {
  if (text.length <= fitToModel(clone, INLINE_CHARS)) return text;
  const { path } = await clone.sandbox("attach", { name, text });
  return clone.prompts.render("mail#attached", {
    start: headOf(text, fitToModel(clone, INLINE_CHARS) / 4),
    length: text.length,
    path,
  });
}

async function describe(clone: Clone, mail: News): Promise<string> {
  if (mail.type === "message" && mail.from === null && clone.assignment.spec.isChat)
    return clone.prompts.render("mail#chat", mail);
  if (mail.type === "outcome") return describeOutcome(clone, mail.from, mail.outcome);
  const isLost = mail.type === "job" && mail.exitCode === null;
  return clone.prompts.render(`mail#${isLost ? "lost-job" : mail.type}`, mail);
}

/** Whether the clone has read a message that has not been in a request to its model yet. */
export function hasUnseenMessage({ model, mailbox, journal: { state } }: Clone): boolean {
  if (!model || state.cursor === state.seen) return false;
  return mailbox.known(state.seen).some(({ number, mail }) => number <= state.cursor && mail.type === "message");
}
