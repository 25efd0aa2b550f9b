import { oneLine } from "@roslin/base";
import { type JournalEvent, textOf, unsuccessful } from "@roslin/protocol";
import { type Clone, done, end } from "./clone.ts";

/**
 * A reply with no call may be a question, or a way of giving up. If no check can tell, the model is asked once to
 * say which. A question is never taken for a success, even if the check would pass. Null lets the reply finish.
 */
export function challengeReply(clone: Clone, text: string): JournalEvent | null {
  const { check, tools } = clone.assignment.spec;
  if (!isQuestion(text) && (check !== null || followsReminder(clone))) return null;
  if (followsReminder(clone))
    return end(clone, { ...unsuccessful("failed", `it ended with a question: ${oneLine(text, 300)}`), result: text });
  const canAsk = !clone.model?.lacksToolCalling && !tools.without.includes("ask");
  return done(clone.prompts.render("turns#no-call", { canAsk }), { kind: "reminded" });
}

/** A bare "Done" after the reminder only confirms the reply before it, which holds the result. */
export function resultOfReply(clone: Clone, text: string): string {
  if (!followsReminder(clone) || !/^(done|finished|ok|yes)\W*$/i.test(text)) return text;
  const before = clone.journal.state.messages
    .filter(({ role }) => role === "assistant")
    .slice(-2, -1)
    .map(textOf)
    .join("")
    .trim();
  return before && !isQuestion(before) ? before : text;
}

function followsReminder({ journal: { state } }: Clone): boolean {
  return state.remindedAt === state.steps - 1;
}

/** Judges by the last paragraph of prose, which a list of choices may follow. */
function isQuestion(text: string): boolean {
  if (/^[[{].*[\]}]$/s.test(text)) return false;
  const paragraphs = text
    .replace(/```.*?```|`[^`\n]*`/gs, "")
    .trim()
    .split(/\n\s*\n/);
  const last = paragraphs.findLast((paragraph) => !/^\s*([-*•]|\w{1,2}[.)]) /.test(paragraph)) ?? "";
  return /[?？؟][*_)"”]*(\s|$)/.test(last);
}
