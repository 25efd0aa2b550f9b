import { accessSync, chmodSync, constants, mkdirSync, mkdtempSync, renameSync, rmSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, isAbsolute, join, resolve } from "node:path";
import { messageOf, RoslinError } from "@roslin/protocol";
import type { Env } from "../home.ts";
import { runProgram } from "../processes.ts";
import type { Progress } from "../start-service.ts";
import { fromApt } from "./apt.ts";
import { fromNatsRelease } from "./nats-release.ts";
import type { Program, Source } from "./source.ts";

export const NATS_SERVER: Program = {
  name: "nats-server",
  package: "nats-server",
  sources: [fromApt, fromNatsRelease],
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

export function which(name: string, env: Env, alsoIn: string[] = []): string | undefined {
  const folders = [...(env.PATH ?? "").split(delimiter).filter(isAbsolute), ...alsoIn];
  return folders.map((folder) => join(folder, name)).find(isExecutable);
}

/** Where fetched programs are kept. Homes share it. */
export function cacheFolder(env: Env): string {
  return resolve(env.ROSLIN_CACHE || join(env.XDG_CACHE_HOME || join(env.HOME || homedir(), ".cache"), "roslin"));
}

/** The path of a program: the machine's own, or else a copy in the cache, which is fetched if need be. */
export async function obtain(program: Program, env: Env, progress: Progress): Promise<string> {
  const bin = join(cacheFolder(env), "bin");
  const found = which(program.name, env, [...SERVER_FOLDERS, bin]);
  if (found) return found;
  const failures: string[] = [];
  for (const source of program.sources) {
    try {
      return await fetchInto(bin, program, source, env, progress);
    } catch (error) {
      failures.push(`  ${source.name}: ${messageOf(error)}`);
    }
  }
  const lines = [`${program.name} is not installed, and could not be fetched.`, ...failures, "Install it with:"];
  throw new RoslinError("setup", [...lines, `  ${installCommand(program.package, env)}`].join("\n"));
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

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
