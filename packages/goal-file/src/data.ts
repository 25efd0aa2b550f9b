import { stringify } from "yaml";
import { Blobs } from "./blobs.ts";
import { fromLoopGpt } from "./foreign/loopgpt.ts";
import { escapePlaceholders } from "./placeholders.ts";
import { type Goal, type GoalSource, readGoal } from "./read.ts";

type Source = Omit<GoalSource, "text">;

/** Reads a goal that is given as an object. Its strings are literal, except for placeholders that match `live`. */
export function readGoalData(keys: object, source: Source, live?: RegExp): Goal {
  const style = { defaultStringType: "QUOTE_DOUBLE", defaultKeyType: "PLAIN", doubleQuotedAsJSON: true } as const;
  const text = stringify(escapePlaceholders(keys, live), { ...style, lineWidth: 0, aliasDuplicateObjects: false });
  return readGoal({ ...source, text });
}

export function readLoopGpt(agent: unknown, source: Source): Goal {
  const { keys, instructions, memories, warnings } = fromLoopGpt(agent, source.file);
  const goal = readGoalData(keys, source);
  const blobs = new Blobs();
  for (const lead of instructions ? goal.spec.clones : []) lead.instructions = blobs.add(instructions);
  return { ...goal, blobs: { ...goal.blobs, ...blobs.byHash }, memories, warnings };
}
