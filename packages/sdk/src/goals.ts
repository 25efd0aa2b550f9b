import { constants, copyFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { digestOf, type Goal, type Overrides, readGoal } from "@roslin/goal-file";
import { errnoOf, installed, readTextFile } from "@roslin/machine";
import { messageOf, type Origin, RoslinError } from "@roslin/protocol";
import { isOnCluster } from "./cluster/hub.ts";
import type { Context } from "./context.ts";

export function loadGoalFile(context: Context, file: string, overrides?: Overrides, isChat = false): Goal {
  const { cwd, env } = context;
  const path = resolve(cwd, file);
  return readGoal({
    text: readTextFile(path),
    file,
    path,
    local: { folder: dirname(path), cwd, env },
    overrides,
    isChat,
    travels: isOnCluster(context),
  });
}

/** A lead with no goal of its own, which waits to be told things. */
export function chatGoal(context: Context, file: string | undefined, overrides?: Overrides): Goal {
  if (file !== undefined) return loadGoalFile(context, file, overrides, true);
  const { cwd, env } = context;
  return readGoal({ text: "", file: "chat", local: { folder: cwd, cwd, env }, overrides, isChat: true });
}

/** The goal file that a swarm came from, if it has been edited since. */
export function editedFile({ file, digest }: Origin): string | null {
  try {
    return file !== null && digestOf(readTextFile(file)) !== digest ? file : null;
  } catch {
    // One that has gone, or cannot be read, has nothing to adopt.
    return null;
  }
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
