import { stringify } from "yaml";
import { Texts } from "./blobs.ts";
import { fromLoopGpt } from "./foreign/loopgpt.ts";
import { literal } from "./placeholders.ts";
import { type Goal, type GoalSource, readGoal } from "./read.ts";

type Source = Omit<GoalSource, "text">;

/** A goal whose keys are data already. Its texts are literal, except for the placeholders that `live` fits. */
export function readGoalData(keys: object, source: Source, live?: RegExp): Goal {
  const style = { defaultStringType: "QUOTE_DOUBLE", defaultKeyType: "PLAIN", doubleQuotedAsJSON: true } as const;
  const text = stringify(literal(keys, live), { ...style, lineWidth: 0, aliasDuplicateObjects: false });
  return readGoal({ ...source, text });
}

export function readLoopGpt(agent: unknown, source: Source): Goal {
  const { keys, briefing, memories, warnings } = fromLoopGpt(agent, source.file);
  const goal = readGoalData(keys, source);
  const texts = new Texts();
  for (const lead of briefing ? goal.spec.clones : []) lead.instructions = texts.add(briefing);
  return { ...goal, blobs: { ...goal.blobs, ...texts.byHash }, memories, warnings };
}
