import { constants, copyFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { type Goal, type Overrides, readGoal } from "@roslin/goal-file";
import { errnoOf, installed, readTextFile } from "@roslin/machine";
import { messageOf, RoslinError } from "@roslin/protocol";
import type { Context } from "./context.ts";

export function loadGoalFile({ cwd, env }: Context, file: string, overrides?: Overrides): Goal {
  const path = resolve(cwd, file);
  return readGoal({ text: readTextFile(path), file, local: { folder: dirname(path), cwd, env }, overrides });
}

/** A goal in words, which are taken as they are. */
export function goalFromWords({ cwd, env }: Context, words: string, overrides?: Overrides): Goal {
  if (words.trim() === "") throw new RoslinError("bad_input", "The goal is empty. Say what is to be done.");
  const text = `goal: ${JSON.stringify(words.replaceAll("${{", () => "$${{"))}\n`;
  return readGoal({ text, file: "goal", local: { folder: cwd, cwd, env }, overrides });
}

export function writeStarter({ cwd }: Context, file: string): void {
  try {
    copyFileSync(installed("configs", "goals", "starter.yaml"), resolve(cwd, file), constants.COPYFILE_EXCL);
  } catch (error) {
    const why = errnoOf(error) === "EEXIST" ? `${file} exists already` : `Cannot write ${file}: ${messageOf(error)}`;
    throw new RoslinError("bad_input", `${why}. Name another file.`, { cause: error });
  }
}
