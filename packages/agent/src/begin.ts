import { listNames } from "@roslin/base";
import { callsOf, type ForkedHistory, type JournalEvent, type Task, toolMessage, unsuccessful } from "@roslin/protocol";
import type { JournalState } from "@roslin/state";
import { needsConsent } from "./approval/patterns.ts";
import { type Clone, end, hasSmallModel, warn } from "./clone.ts";
import { isIsolated, upstreamOf } from "./isolation/copy.ts";
import { recallAtStart } from "./memories.ts";
import { receiveOutputs } from "./outcomes.ts";
import { describeReports } from "./reports.ts";
import { identityOf, systemPrompt } from "./system-prompt.ts";

export const NO_MODEL =
  "it needs a model. Set ANTHROPIC_API_KEY or OPENAI_API_KEY (a .env file will do), or pass --model local";

/** Opens a round: the first, a retry, one with a changed goal, or one that new mail has asked for. */
export async function begin(clone: Clone): Promise<JournalEvent> {
  const { assignment, prompts } = clone;
  const { state } = clone.journal;
  const { spec } = assignment;
  const hasPlan = spec.commands.length > 0 || (spec.goals.length === 0 && !spec.isChat);
  if (!clone.model && !hasPlan) return end(clone, unsuccessful(spec.optional ? "skipped" : "failed", NO_MODEL));

  const facts = await clone.sandbox("describe", {});
  for (const msg of facts.warnings) warn(clone, msg);

  const isFirst = state.round === 0;
  const isRevised = state.revision < assignment.revision;
  const fromTheTop = isFirst || isRevised || assignment.reopening === "retry";
  if (isRevised && state.intent) await clone.sandbox("interrupt", { id: state.intent.id, kill: true });
  const tasks: Task[] = [];
  if (spec.setup.length > 0 && spec.setup.join("\0") !== state.completedSetup.join("\0")) tasks.push({ type: "setup" });
  if (assignment.checksBase) tasks.push({ type: "checkBase" });
  if ((isFirst || isRevised) && hasCheckToTry(clone)) tasks.push({ type: "precheck" });
  if (hasPlan && fromTheTop) tasks.push({ type: "plan" });

  const notes: string[] = [];
  if (isFirst && spec.inherits === null && facts.files.length > 0)
    notes.push(prompts.render("turns#workspace", { files: facts.files.join("  "), small: hasSmallModel(clone) }));
  const [hidden, readOnly] = [listNames(facts.hidden), listNames(facts.readOnly)];
  if (isFirst && (hidden || readOnly)) notes.push(prompts.render("turns#guarded", { hidden, readOnly }));
  if ((isFirst || isRevised) && spec.protect?.length)
    notes.push(prompts.render("turns#protected", { patterns: spec.protect.join("  ") }));
  const recalled = (isFirst || isRevised) && spec.inherits === null && (await recallAtStart(clone));
  if (recalled) notes.push(recalled);
  if (isFirst) notes.push(describeTask(clone));
  else if (isRevised) notes.push(prompts.render("turns#revised", { task: describeTask(clone) }));
  else if (fromTheTop) notes.push(prompts.render("turns#retry", { reason: state.outcome?.reason }));
  else if (spec.feeds) notes.push(prompts.render("turns#feeds-again"));
  for (const { name, outcome } of clone.model ? [] : assignment.predecessors)
    await receiveOutputs(clone, name, outcome);
  if (fromTheTop && assignment.predecessors.length > 0 && clone.model)
    notes.push(
      prompts.render("turns#predecessors", { outcomes: await describeReports(clone, assignment.predecessors) }),
    );

  const { round, revision } = assignment;
  const awaitsMail = spec.isChat && spec.goals.length === 0 && !hasPlan;
  const endedChildren = assignment.predecessors.map(({ name }) => name).filter((name) => state.children.has(name));
  const opening = {
    type: "began" as const,
    round,
    revision,
    notes,
    tasks,
    awaitsMail,
    endedChildren,
    inbound: isIsolated(clone) && !isFirst ? await upstreamOf(clone, assignment.head) : undefined,
    skipText: prompts.render("turns#closed"),
  };
  if (isFirst && spec.inherits !== null && assignment.superior !== null) {
    const original = await clone.journalOf(assignment.superior, spec.inherits);
    return {
      ...opening,
      system: original.system,
      sharedLength: original.sharedLength,
      forkedHistory: forkHistory(clone, original),
    };
  }
  const { system, sharedLength } = !isRevised && state.system ? state : await systemPrompt(clone, facts);
  return { ...opening, system, sharedLength };
}

/** A check is tried before the work only if the user wrote it, there is work to do, and it needs no consent. */
function hasCheckToTry({ assignment: { spec, superior } }: Clone): boolean {
  const hasWork = spec.goals.length > 0 || spec.commands.length > 0;
  return superior === null && hasWork && spec.check !== null && !needsConsent(spec.approve, spec.check);
}

/** The task as the model reads it. A clone that inherits has its superior's system prompt, so this also names it. */
export function describeTask(clone: Clone): string {
  const { spec, superior } = clone.assignment;
  // A model with no tool calling would run the check instead of doing the work, so it sees it only after a failure.
  const check = clone.model?.lacksToolCalling && spec.goals.length > 0 ? null : spec.check;
  const task = clone.prompts.render("task", {
    ...spec,
    stays: spec.isChat,
    check,
    guard: superior === null && !clone.model?.lacksToolCalling && clone.assignment.sandbox.workspace.check,
    schema: spec.result && JSON.stringify(spec.result),
    hasGoals: spec.goals.length > 0,
    several: spec.goals.length > 1,
  });
  if (spec.inherits !== null)
    return clone.prompts.render("turns#inherited", { superior, identity: identityOf(clone), task });
  const fields = [...new Set(spec.feeds?.flatMap(({ key, fields }) => [key ?? [], fields].flat()))].join(", ");
  return spec.feeds ? `${clone.prompts.render("turns#feeds", { fields })}\n\n${task}` : task;
}

/** The superior's last request and its reply, unchanged. A note answers each call, since those were the superior's. */
function forkHistory({ prompts }: Clone, { messages, instructions, guides }: JournalState): ForkedHistory {
  const shared = messages.slice(0, messages.findLastIndex(({ role }) => role === "assistant") + 1);
  const reply = shared.at(-1);
  const text = prompts.render("turns#inherited-call");
  const calls = reply ? callsOf(reply) : [];
  return {
    messages: [...shared, ...calls.map(({ id }) => toolMessage(id, text))],
    instructions,
    guides: [...guides],
  };
}
