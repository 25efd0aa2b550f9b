import { statSync } from "node:fs";
import { RoslinError } from "@roslin/base";
import { type CloneSpec, WORKSPACE_MODES, type Workspace } from "@roslin/protocol";
import type { ReadContext } from "./context.ts";
import type { GoalFile } from "./keys.ts";
import { defaultWorkspace, type Local, localPath } from "./paths.ts";

/** The folder that the file names, or else the default one. A goal that came over the API has none. */
export function workspaceOf(file: GoalFile, local: Local): string | undefined {
  const typed = file.workspace?.path;
  if (typed !== undefined && WORKSPACE_MODES.some((mode) => mode === typed) && !file.workspace?.mode)
    throw new RoslinError("bad_input", `Write {mode: ${typed}}, or for a folder of that name ./${typed}.`);
  if (typed === undefined) return local ? defaultWorkspace(local.cwd) : undefined;
  const path = localPath(typed, local);
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory() === false) {
    throw new RoslinError("bad_input", `${path} is a file. The workspace has to be a folder.`);
  }
  return path;
}

/** Whether the clones work in copies, and how their work is tested and handed back. `flag` is `--branch`. */
export function readWorkspaceMode(
  typed: NonNullable<GoalFile["workspace"]>,
  flag: string | undefined,
  clones: CloneSpec[],
  { isChat, error }: ReadContext,
): Pick<Workspace, "mode" | "branch" | "check"> {
  const branch = (flag ?? typed.branch)?.trim();
  const check = typed.check?.trim() || undefined;
  if (flag?.trim() === "") throw new RoslinError("bad_input", "--branch is empty. Name the branch.");
  if (branch === "") error(["workspace", "branch"], "This is empty. Name the branch.");
  const needsCopies = [
    clones.some(({ race }) => race !== null) && "The clones of a race need",
    branch !== undefined && "A branch needs",
    check !== undefined && "A check of merged trees needs",
  ].find(Boolean);
  // The flag overrides the file's mode, as it does the file's branch.
  const mode = (flag === undefined ? typed.mode : undefined) ?? (needsCopies ? "isolated" : "shared");
  if (needsCopies && mode === "shared")
    error(["workspace", "mode"], `${needsCopies} isolated workspaces. Remove this.`);
  if (mode === "isolated" && isChat) {
    const key = (["mode", "branch", "check"] as const).find((each) => typed[each] !== undefined) ?? "mode";
    error(["workspace", key], "A chat has no end at which to merge an isolated workspace. Remove this.");
  }
  return { mode, ...(branch && { branch }), ...(check && { check }) };
}
