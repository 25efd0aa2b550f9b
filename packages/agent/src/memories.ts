import { clipMiddle, clipToTokens, oneLine, plural, tokensInText } from "@roslin/base";
import { goalOf, MAX_MEMORY_CHARS, type MemoryMatch } from "@roslin/protocol";
import type { Clone } from "./clone.ts";

const AT_START = { most: 5, tokens: 1000, shareOfRoom: 0.12, shareOfBest: 0.4 };
/** Below this, the start of a memory says nothing. */
const LEAST_TOKENS = 40;
const GOAL_CHARS = 800;
const DEED_CHARS = 1200;

/** The few memories that fit a clone's goal, or for a chat the first thing that it is told, as a note. Null if none do. */
export async function recallAtStart(clone: Clone, query = subjectOf(clone)): Promise<string | null> {
  const { assignment, model } = clone;
  if (!assignment.spec.memory || !model || query.trim() === "") return null;
  const found = await clone.equipment("recall", { query, limit: AT_START.most, goal: subjectOf(clone) });
  const fitting = found.filter(({ score }) => score >= (found[0]?.score ?? 0) * AT_START.shareOfBest);
  const memories = within(fitting, Math.min(AT_START.tokens, model.room * AT_START.shareOfRoom));
  if (memories.length === 0) return null;
  const msg = `recalled ${plural(memories.length, "memory", "memories")}: ${oneLine(memories[0]?.text ?? "", 120)}`;
  clone.log({ type: "notice", msg, fields: { memories: memories.map(({ id }) => id) } });
  return clone.prompts.render("memory#at-start", { memories });
}

/** As many as fit in `tokens`, the last of them cut if need be. */
export function within(memories: MemoryMatch[], tokens: number): MemoryMatch[] {
  let left = tokens;
  return memories.flatMap((memory) => {
    if (left < LEAST_TOKENS) return [];
    const text = clipToTokens(memory.text, left - tokensInText(memory.id));
    left -= tokensInText(memory.id + text);
    return [{ ...memory, text }];
  });
}

/** Something that worked, as a solution will tell of it. It is journalled, so it is short, and only made if it will be used. */
export function describeAction({ assignment, prompts }: Clone, kind: string, view: object): string | undefined {
  return assignment.spec.memory && assignment.spec.check !== null
    ? clipMiddle(prompts.render(`memory#${kind}`, view), DEED_CHARS)
    : undefined;
}

/** Stores the goal with what solved it. The latest deeds are kept if not all fit, since the early ones mostly look around. */
export async function rememberSolution(clone: Clone): Promise<void> {
  const { actions: deeds, steps } = clone.journal.state;
  if (!clone.assignment.spec.memory || steps === 0 || !deeds?.length) return;
  const goal = subjectOf(clone);
  const all = deeds.filter((deed, at) => deed !== deeds[at - 1]);
  const say = (from: number) =>
    clone.prompts.render("memory#solution", {
      goal: clipMiddle(goal, GOAL_CHARS),
      deeds: all.slice(from),
      omitted: from,
    });
  let from = Math.max(0, all.length - 100);
  while (from < all.length - 1 && say(from).length > MAX_MEMORY_CHARS) from++;
  await clone.equipment("rememberSolution", { goal, text: say(from) });
  clone.log({ type: "notice", msg: `remembered its solution, in ${plural(all.length - from, "step")}` });
}

function subjectOf({ assignment: { spec } }: Clone): string {
  return [goalOf(spec), spec.item].filter(Boolean).join("\n");
}
