import { copyFileSync, mkdirSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { join, relative } from "node:path";
import { type Env, installed, which } from "@roslin/system";
import type { Mount } from "../kinds/kind.ts";

/** Where a sandbox has the programs that it gets from this machine. */
const PROGRAMS_FOLDER = "/run/roslin-agent";

/** A program of this machine, and what has to be mounted for it to run: itself, or the packages that it lies among. */
interface HostProgram {
  name: string;
  path: string;
  root: string;
}

/** Node, and the agent's program if that is named without a path and is on this machine's PATH. */
function hostProgramsFor(command: string, env: Env): HostProgram[] {
  const found = command.includes("/") || command === "node" ? undefined : which(command, env);
  return Object.entries({ node: process.execPath, ...(found && { [command]: found }) }).map(([name, link]) => {
    const path = realpathSync(link);
    return { name, path, root: /^.*?\/node_modules(?=\/)/.exec(path)?.[0] ?? path };
  });
}

/** A container's system is Linux, so the programs of any other would not run in it. */
function canUseHostPrograms(hasMounts: boolean): boolean {
  return !hasMounts || process.platform === "linux";
}

/** `node_modules` keeps its name, by which Node finds the packages in it. */
function mountPointOf({ name, root }: HostProgram): string {
  return join(PROGRAMS_FOLDER, name, root.slice(root.lastIndexOf("/")));
}

export function agentMounts(command: string, env: Env): Mount[] {
  const programs = canUseHostPrograms(true) ? hostProgramsFor(command, env) : [];
  return programs.map((program) => ({ source: program.root, target: mountPointOf(program), isReadOnly: true }));
}

/** Puts the bridge in `folder`, and in its `bin` a link to each program that it gets from this machine. */
export function prepareAgentFolder(folder: string, command: string, env: Env, hasMounts: boolean): void {
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(join(folder, "bin"), { recursive: true });
  copyFileSync(installed("dist", "bridge.js"), join(folder, "bridge.cjs"));
  for (const program of canUseHostPrograms(hasMounts) ? hostProgramsFor(command, env) : []) {
    const target = hasMounts ? join(mountPointOf(program), relative(program.root, program.path)) : program.path;
    symlinkSync(target, join(folder, "bin", program.name));
  }
}
