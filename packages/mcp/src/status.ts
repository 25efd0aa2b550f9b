import {
  type CloneView,
  escapeInvisible,
  hasEnded,
  type QuestionView,
  type Redactor,
  type Status,
  type SwarmReport,
} from "@roslin/client";
import { fitting, PAGE_CHARS, pageOf, startOf } from "./page.ts";

const BRIEF = { reason: 300, result: 300, item: 100, question: 1500 };
/** The clones that matter most come first, since those at the end may be left out. */
const ORDER: Status[] = ["failed", "waiting", "paused", "running", "stopped", "skipped", "succeeded", "pending"];

interface Reader {
  redactor: Redactor;
  canApprove: boolean;
  /** Where to go on in the long text: the result, or the question of a single clone. */
  offset?: number;
}

/** A swarm or a clone as `ps` and `wait` return it. The fields have the names that they have in `--json`. */
export function describeStatus(report: SwarmReport, { redactor, canApprove, offset }: Reader): object {
  const { swarm, status, reason, finished, total, seconds, tokens, usd, workspace, failure, forecast, ...view } =
    redactor.deep(report.view);
  const isAlone = view.clones.length === 1;
  const result = view.clones.find(({ name }) => name === report.resultOwner)?.result ?? null;
  const ranked = view.clones.toSorted((a, b) => ORDER.indexOf(a.status) - ORDER.indexOf(b.status));
  const clones = fitting(
    ranked.map((clone) => describeClone(clone, clone.name === report.resultOwner)),
    PAGE_CHARS / 3,
  );
  const asked = view.questions.map((question) => describeQuestion(question, isAlone, offset));
  const questions = isAlone ? asked : fitting(asked, PAGE_CHARS / 3);
  const leftOut = [
    clones.length < ranked.length &&
      `${ranked.length - clones.length} more clones. \`results\` has a row for each item.`,
    questions.length < asked.length &&
      `${asked.length - questions.length} more questions, which show when these are answered.`,
    !isAlone &&
      JSON.stringify([clones, questions]).includes("are left out]") &&
      `The ends of long texts. \`ps\` of ${swarm}/CLONE has them.`,
  ].filter(Boolean);
  return withoutBlanks({
    swarm,
    status,
    reason,
    finished,
    total,
    seconds: Math.round(seconds),
    tokens,
    usd,
    workspace,
    failure,
    forecast,
    branch: report.branch,
    result: result && pageOf(result, offset, PAGE_CHARS / 2),
    questions,
    clones,
    left_out: leftOut,
    next: nextStep(report, canApprove),
  });
}

function describeClone({ name, parent, status, reason, item, result, checked, steps }: CloneView, ownsResult: boolean) {
  return withoutBlanks({
    ...{ name, parent, status, steps },
    reason: reason && startOf(reason, ownsResult ? BRIEF.question : BRIEF.reason),
    item: item && startOf(item, BRIEF.item),
    checked: status === "succeeded" ? checked : null,
    result: result && !ownsResult ? startOf(result, BRIEF.result) : null,
  });
}

function describeQuestion(question: QuestionView, isWhole: boolean, offset: number | undefined) {
  const { number, clone, kind } = question;
  const text = kind === "approval" ? escapeInvisible(question.text) : question.text;
  return {
    ...{ number, clone, kind },
    ...(question.kind === "approval" && { action: startOf(escapeInvisible(question.action), BRIEF.reason) }),
    text: isWhole ? pageOf(text, offset, PAGE_CHARS / 2) : startOf(text, BRIEF.question),
  };
}

function nextStep({ view, needsPull, branch, limit }: SwarmReport, canApprove: boolean): string {
  const { swarm, status, questions, forecast } = view;
  const approval = questions.find(({ kind }) => kind === "approval");
  if (questions.some(({ kind }) => kind === "question"))
    return "Call `answer`. If you do not know, ask the user first.";
  if (approval && canApprove) return "Call `approve` or `deny`.";
  if (approval)
    return `Only the user may approve this. Show it to them, with the command for their terminal: ${approval.commands[0]}. Then call \`wait\`. You can refuse it with \`deny\`.`;
  if (forecast) return "The sample is done. Check its `results` and the forecast. `resume` runs the rest.";
  if (limit) {
    const target = limit.owner === null ? swarm : `${swarm}/${limit.owner}`;
    return `It has reached a limit. If the user agrees, call \`resume\` with target "${target}" and limit {"${limit.key}": "${limit.suggested}"}.`;
  }
  if (status === "paused") return "`resume` goes on with it.";
  if (!hasEnded(status)) return "It has not ended. Call `wait`.";
  const read =
    status === "succeeded"
      ? "Read `results` and `diff`."
      : "`logs` says why. `tell` a clone what to do, or `resume` with failed: true.";
  return needsPull
    ? `${read} Its changes are not in the ${branch === null ? "folder" : "repository"} yet: \`pull\` brings them.`
    : read;
}

/** Fields with nothing in them would only cost tokens. */
function withoutBlanks(fields: Record<string, unknown>): object {
  const isBlank = (value: unknown) => value === null || (Array.isArray(value) && value.length === 0);
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => !isBlank(value)));
}
