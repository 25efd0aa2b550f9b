import { oneLine } from "@roslin/base";
import type { Answer, JournalEvent, Letter, Mail, Note } from "@roslin/protocol";
import { inlineOrAttach } from "./attachments.ts";
import { type Clone, warn } from "./clone.ts";
import { logNotices, withNotices } from "./commands.ts";
import { recallAtStart } from "./memories.ts";
import { describeOutcome, isMergedFor } from "./outcomes.ts";

type News = Exclude<Mail, { type: "answer" | "turn" | "compact" }>;

/** Returns the event that adds new mail to the conversation and moves the cursor, or null if there is no new mail. */
export async function readMail(clone: Clone, waitMs = 0): Promise<JournalEvent | null> {
  return takeMail(clone, await clone.mailbox.after(clone.journal.state.cursor, waitMs));
}

export async function takeMail(clone: Clone, all: Letter[]): Promise<JournalEvent | null> {
  // What the user says after asking for a compaction is not part of it.
  const letters = all.slice(0, all.findIndex(({ mail }) => mail.type === "compact") + 1 || all.length);
  const last = letters.at(-1);
  if (!last) return null;
  const notes: Note[] = [];
  let answer: Answer | undefined;
  for (const { number, mail } of letters) {
    // A chat has no goal to recall by, so its first message serves as the query.
    const isOpening = mail.type === "message" && number === 1 && clone.assignment.spec.isChat;
    const recalled = isOpening && (await recallAtStart(clone, mail.text));
    if (recalled) notes.push({ kind: "remark", text: recalled });
    if (mail.type === "turn" || mail.type === "compact") continue;
    if (mail.type !== "answer") notes.push(await noteOf(clone, number, mail));
    else if (mail.ticket === clone.journal.state.question?.ticket) answer = mail.answer;
  }
  if (answer) clone.log({ type: "answer", msg: describeAnswer(answer), fields: { answer: answer.type } });
  const compaction = last.mail.type === "compact" ? (last.mail.clear ? "clear" : "summary") : undefined;
  return { type: "read", cursor: last.number, notes, answer, compaction };
}

async function noteOf(clone: Clone, number: number, mail: News): Promise<Note> {
  const text = await inlineOrAttach(clone, `mail-${number}.md`, await describe(clone, mail));
  const from = "from" in mail ? mail.from : undefined;
  const keep = mail.type === "message" && (from === null || from === clone.assignment.superior);
  clone.log({ type: "mail", msg: oneLine(text, 300), fields: { from: from ?? null, kind: mail.type } });
  if (mail.type === "job") logNotices(clone, mail);
  if (mail.type === "message" && !clone.model) {
    warn(clone, "no model is configured, so nothing can act on that message");
  }
  const work = mail.type === "outcome" && isMergedFor(clone, mail.outcome) ? mail.outcome : null;
  return { text, kind: mail.type, from, keep, snapshot: work?.snapshot, commits: work?.commits };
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

async function describe(clone: Clone, mail: News): Promise<string> {
  if (mail.type === "message" && mail.from === null && clone.assignment.spec.isChat)
    return clone.prompts.render("mail#chat", mail);
  if (mail.type === "outcome") {
    const item = mail.item && clone.prompts.render("mail#item", { item: mail.item.key ?? mail.item.text });
    return [await describeOutcome(clone, mail.from, mail.outcome), item].filter(Boolean).join("\n");
  }
  if (mail.type !== "job") return clone.prompts.render(`mail#${mail.type}`, mail);
  return withNotices(clone, clone.prompts.render(mail.exitCode === null ? "mail#lost-job" : "mail#job", mail), mail);
}

/** Whether the clone has read a message that has not been in a request to its model yet. */
export function hasUnseenMessage({ model, mailbox, journal: { state } }: Clone): boolean {
  if (!model || state.cursor === state.seen) return false;
  return mailbox.known(state.seen).some(({ number, mail }) => number <= state.cursor && mail.type === "message");
}
