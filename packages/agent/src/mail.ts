import { headOf, oneLine } from "@roslin/base";
import {
  type Answer,
  INLINE_CHARS,
  isBranchPerClone,
  type JournalEvent,
  type Letter,
  type Mail,
  type Note,
  type Outcome,
} from "@roslin/protocol";
import { type Clone, fitToModel, scaleToModel } from "./clone.ts";
import { logNotices, withNotices } from "./commands.ts";
import { recallAtStart } from "./memories.ts";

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
    clone.log({ type: "notice", level: "warn", msg: "no model is configured, so nothing can act on that message" });
  }
  const work = mail.type === "outcome" && isMergedFor(clone, mail.outcome) ? mail.outcome : null;
  return { text, kind: mail.type, from, keep, snapshot: work?.snapshot, commits: work?.commits };
}

/**
 * With a branch for each, a clone gets only the work of its children, which alone comes with commits, and of its item.
 */
function isMergedFor({ assignment: { spec, sandbox } }: Clone, { status, commits }: Outcome): boolean {
  const isOnSameBranch = !isBranchPerClone(sandbox.workspace) || spec.lists || spec.member?.stage;
  return status === "succeeded" && (commits !== undefined || Boolean(isOnSameBranch));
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

export async function describeOutcome(clone: Clone, name: string, outcome: Outcome): Promise<string> {
  await receiveOutputs(clone, name, outcome);
  const report = clone.prompts.render("mail#outcome", { name, ...outcome });
  const unmerged = await describeUnmerged(clone, name, outcome);
  return unmerged ? `${report}\n${unmerged}` : report;
}

/** Writes out the files of a clone that has failed in an isolated workspace, and says where they are. */
export async function describeUnmerged(
  clone: Clone,
  name: string,
  { status, snapshot }: Outcome,
): Promise<string | null> {
  const isUnmerged = status === "failed" && snapshot && clone.journal.state.copy.isCurrent;
  const { path } = isUnmerged ? await clone.sandbox("exportChanges", { id: name, snapshot }) : { path: null };
  return path && clone.prompts.render("workspace#unmerged", { path });
}

/** Puts the ignored files that another clone made into this one's copy. It is safe to repeat. */
export async function receiveOutputs(clone: Clone, name: string, outcome: Outcome): Promise<void> {
  if (outcome.outputs && isMergedFor(clone, outcome) && clone.journal.state.copy.isCurrent)
    await clone.sandbox("addOutputs", { id: name, snapshot: outcome.outputs });
}

/** Returns a short text as it is. A long one is saved in the sandbox as `name`, and its start and path are returned. */
export async function inlineOrAttach(clone: Clone, name: string, text: string): Promise<string> {
  if (text.length <= scaleToModel(clone, INLINE_CHARS)) return text;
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
