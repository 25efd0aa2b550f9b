import { clipMiddle, clipToTokens, oneLine, plural, tokensInText } from "@roslin/base";
import { goalOf, type JournalEvent, MAX_MEMORY_CHARS, type MemoryMatch, type Outcome } from "@roslin/protocol";
import type { Clone } from "./clone.ts";

const AT_START = { most: 5, tokens: 1000, shareOfRoom: 0.12, shareOfBest: 0.4 };
/** Below this, the start of a memory says nothing. */
const MIN_TOKENS = 40;
const GOAL_CHARS = 800;
const ACTION_CHARS = 1200;

/** Who gets the memory tools. A model with no tool calling does better without, and still recalls at the start. */
export const MEMORY_TOOL = {
  allowed: ({ assignment }: Clone) => assignment.spec.memory !== null,
  offered: ({ model }: Clone) => !model?.lacksToolCalling,
};

/** A note with the memories that best match the clone's goal, or a chat's first message. Null if none match. */
export async function recallAtStart(clone: Clone, query = subjectOf(clone)): Promise<string | null> {
  const { assignment, model } = clone;
  if (!assignment.spec.memory || !model || query.trim() === "") return null;
  const found = await clone.worker("recall", { query, limit: AT_START.most, goal: subjectOf(clone) });
  const fitting = found.filter(({ score }) => score >= (found[0]?.score ?? 0) * AT_START.shareOfBest);
  const memories = fitMemories(fitting, Math.min(AT_START.tokens, model.room * AT_START.shareOfRoom));
  if (memories.length === 0) return null;
  const msg = `recalled ${plural(memories.length, "memory", "memories")}: ${oneLine(memories[0]?.text ?? "", 120)}`;
  clone.log({ type: "notice", msg, fields: { memories: memories.map(({ id }) => id) } });
  return clone.prompts.render("memory#at-start", { memories });
}

/** As many memories as fit in `tokens`. The last may be clipped. */
export function fitMemories(memories: MemoryMatch[], tokens: number): MemoryMatch[] {
  let left = tokens;
  return memories.flatMap((memory) => {
    if (left < MIN_TOKENS) return [];
    const text = clipToTokens(memory.text, left - tokensInText(memory.id));
    left -= tokensInText(memory.id + text);
    return [{ ...memory, text }];
  });
}

/** Describes an action that worked, for `rememberSolution`. It goes in the journal, so it is made only if needed. */
export function describeAction({ assignment, prompts }: Clone, kind: string, view: object): string | undefined {
  return assignment.spec.memory && assignment.spec.check !== null
    ? clipMiddle(prompts.render(`memory#${kind}`, view), ACTION_CHARS)
    : undefined;
}

/** Stores the goal with the actions that solved it. If not all fit, the early ones go, since they mostly explore. */
export async function rememberSolution(clone: Clone): Promise<Outcome["solution"]> {
  const { actions, steps } = clone.journal.state;
  if (!clone.assignment.spec.memory || steps === 0 || !actions?.length) return undefined;
  const goal = subjectOf(clone);
  const all = actions.filter((action, at) => action !== actions[at - 1]);
  const render = (from: number) =>
    clone.prompts.render("memory#solution", {
      goal: clipMiddle(goal, GOAL_CHARS),
      deeds: all.slice(from),
      omitted: from,
    });
  let from = Math.max(0, all.length - 100);
  while (from < all.length - 1 && render(from).length > MAX_MEMORY_CHARS) from++;
  const solution = await clone.worker("rememberSolution", { goal, text: render(from) });
  clone.log({ type: "notice", msg: `remembered its solution, in ${plural(all.length - from, "step")}` });
  return solution;
}

/** The work that a lead fails on has not worked after all. */
export async function retractIfFailed(clone: Clone, next: JournalEvent): Promise<JournalEvent> {
  const { spec, predecessors } = clone.assignment;
  const hasFailed =
    next.type === "left" && next.departure.type === "ended" && next.departure.outcome.status === "failed";
  if (hasFailed && spec.last && spec.race === null && predecessors.some(({ outcome }) => outcome.solution))
    await clone.worker("retractSolutions", null);
  return next;
}

function subjectOf({ assignment: { spec } }: Clone): string {
  return [goalOf(spec), spec.item].filter(Boolean).join("\n");
}
