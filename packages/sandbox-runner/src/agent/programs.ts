import { copyFileSync, mkdirSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { join, relative } from "node:path";
import { type Env, installed, which } from "@roslin/system";
import type { Mount } from "../kinds/kind.ts";

/** Where a sandbox has the programs that it is lent. */
const LENT = "/run/roslin-agent";

/** A program of this machine, and what has to be mounted for it to run: itself, or the packages that it lies among. */
interface Loan {
  name: string;
  path: string;
  root: string;
}

/** Node, and the agent's program if that is named without a path and is on this machine's PATH. */
function loansFor(command: string, env: Env): Loan[] {
  const found = command.includes("/") || command === "node" ? undefined : which(command, env);
  return Object.entries({ node: process.execPath, ...(found && { [command]: found }) }).map(([name, link]) => {
    const path = realpathSync(link);
    return { name, path, root: /^.*?\/node_modules(?=\/)/.exec(path)?.[0] ?? path };
  });
}

/** A container's system is Linux, so the programs of any other would not run in it. */
function canLend(hasMounts: boolean): boolean {
  return !hasMounts || process.platform === "linux";
}

/** `node_modules` keeps its name, by which Node finds the packages in it. */
function mountPointOf({ name, root }: Loan): string {
  return join(LENT, name, root.slice(root.lastIndexOf("/")));
}

export function agentMounts(command: string, env: Env): Mount[] {
  const loans = canLend(true) ? loansFor(command, env) : [];
  return loans.map((loan) => ({ source: loan.root, target: mountPointOf(loan), isReadOnly: true }));
}

/** Puts the bridge in `folder`, and in its `bin` a link to each program that is lent. */
export function furnishAgentFolder(folder: string, command: string, env: Env, hasMounts: boolean): void {
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(join(folder, "bin"), { recursive: true });
  copyFileSync(installed("dist", "bridge.js"), join(folder, "bridge.cjs"));
  for (const loan of canLend(hasMounts) ? loansFor(command, env) : []) {
    const target = hasMounts ? join(mountPointOf(loan), relative(loan.root, loan.path)) : loan.path;
    symlinkSync(target, join(folder, "bin", loan.name));
  }
}
