import { chmodSync, mkdirSync, mkdtempSync, renameSync, rmSync, statSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { messageOf, RoslinError } from "@roslin/base";
import type { Env } from "../home.ts";
import { runProgram } from "../processes.ts";
import { which, whichAll } from "../search-path.ts";
import type { Progress } from "../start-service.ts";
import { fromApt } from "./apt.ts";
import { fromNatsRelease } from "./nats-release.ts";
import type { Program, Source } from "./source.ts";

export const NATS_SERVER: Program = {
  name: "nats-server",
  package: "nats-server",
  // The first version that can flush each record to the disk.
  currentFrom: [2, 10],
  sources: [fromNatsRelease, fromApt],
};
export const BWRAP: Program = { name: "bwrap", package: "bubblewrap", sources: [fromApt] };

/** Debian puts servers in `sbin`, which an ordinary user's PATH leaves out. */
const SERVER_FOLDERS = ["/usr/local/sbin", "/usr/sbin"];

const INSTALLERS = {
  brew: "brew install",
  "apt-get": "sudo apt-get update && sudo apt-get install",
  dnf: "sudo dnf install",
  pacman: "sudo pacman -S",
  zypper: "sudo zypper install",
  apk: "sudo apk add",
};

/** How long a machine that could not get a current copy uses its old one before it tries again. */
const RETRY_MS = 7 * 86_400_000;

/** Where fetched programs are kept. Homes share it. */
export function cacheFolder(env: Env): string {
  return resolve(env.ROSLIN_CACHE || join(env.XDG_CACHE_HOME || join(env.HOME || homedir(), ".cache"), "roslin"));
}

/** The path of a program, on the machine or in the cache. It prefers a current version, and fetches one if needed. */
export async function obtain(program: Program, env: Env, progress: Progress): Promise<string> {
  const bin = join(cacheFolder(env), "bin");
  const found = whichAll(program.name, env, [...SERVER_FOLDERS, bin]);
  for (const path of found) if (await isCurrent(program, path)) return path;

  const [old] = found;
  const tried = join(bin, `.${program.name}-tried`);
  if (old && Date.now() - (statSync(tried, { throwIfNoEntry: false })?.mtimeMs ?? 0) < RETRY_MS) return old;
  const failures: string[] = [];
  for (const source of program.sources.filter((each) => !old || each.isCurrent)) {
    try {
      return await fetchInto(bin, program, source, env, progress);
    } catch (error) {
      failures.push(`  ${source.name}: ${messageOf(error)}`);
      if (source.isCurrent) await writeFile(tried, "").catch(() => {});
    }
  }
  if (old) return old;
  const lines = [`${program.name} is not installed, and could not be fetched.`, ...failures, "Install it with:"];
  throw new RoslinError("setup", [...lines, `  ${installCommand(program.package, env)}`].join("\n"));
}

export async function isCurrent({ currentFrom }: Program, path: string): Promise<boolean> {
  if (!currentFrom) return true;
  const output = await runProgram(path, ["--version"]).catch(() => "");
  const [major = 0, minor = 0] = /(\d+)\.(\d+)/.exec(output)?.slice(1).map(Number) ?? [];
  return major > currentFrom[0] || (major === currentFrom[0] && minor >= currentFrom[1]);
}

export function installCommand(packageName: string, env: Env): string {
  const [, command = INSTALLERS.brew] = Object.entries(INSTALLERS).find(([manager]) => which(manager, env)) ?? [];
  return `${command} ${packageName}`;
}

/** The program enters the cache by one rename, so that two commands may fetch it at once. */
async function fetchInto(bin: string, program: Program, source: Source, env: Env, progress: Progress) {
  mkdirSync(bin, { recursive: true });
  const scratch = mkdtempSync(join(bin, ".fetching-"));
  try {
    const fetched = await source.fetch(program, scratch, env, progress);
    chmodSync(fetched, 0o755);
    await runProgram(fetched, ["--version"]);
    const path = join(bin, program.name);
    renameSync(fetched, path);
    progress(`${program.name} is now in ${bin}`);
    return path;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
