import { chmodSync, mkdirSync, mkdtempSync, renameSync, rmSync, statSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { messageOf, RoslinError } from "@roslin/base";
import type { Env } from "../home.ts";
import { proxyVariables } from "../http/proxies.ts";
import { keyFor } from "../ids.ts";
import { runProgram } from "../processes.ts";
import { which, whichAll } from "../search-path.ts";
import type { Progress } from "../start-service.ts";
import { fromApt } from "./apt.ts";
import { fromNatsRelease } from "./nats-release.ts";
import type { Program, Source } from "./source.ts";
import { isAtLeast, NATS_VERSIONS, type Version, versionOf } from "./versions.ts";

export const NATS_SERVER: Program = {
  name: "nats-server",
  package: "nats-server",
  versions: NATS_VERSIONS,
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
  const { versions } = program;
  const failures: string[] = [];
  let old: { path: string; version: Version } | undefined;
  for (const path of whichAll(program.name, env, [...SERVER_FOLDERS, bin])) {
    if (!versions) return path;
    const version = await versionOf(path);
    if (isAtLeast(version, versions.current)) return path;
    if (!isAtLeast(version, versions.oldest)) failures.push(`${path}: ${tooOld(versions.oldest)}`);
    else if (!old || !isAtLeast(old.version, version)) old = { path, version };
  }

  // A change of mirror or proxy is how a user fixes a failed download, so it is tried again at once.
  const route = keyFor(JSON.stringify([env.ROSLIN_NATS_MIRROR, proxyVariables(env)])).slice(0, 4);
  const tried = join(bin, `.${program.name}-tried-${route}`);
  if (old && Date.now() - (statSync(tried, { throwIfNoEntry: false })?.mtimeMs ?? 0) < RETRY_MS) return old.path;
  for (const source of program.sources.filter((each) => !old || each.isCurrent)) {
    try {
      return await fetchInto(bin, program, source, env, progress);
    } catch (error) {
      failures.push(`${source.name}: ${messageOf(error)}`);
      if (source.isCurrent) await writeFile(tried, "").catch(() => {});
    }
  }
  if (old) {
    progress(`Using ${program.name} ${old.version.join(".")}, as no newer one could be fetched. (${failures.at(-1)})`);
    return old.path;
  }
  const lines = [`${program.name} is not installed, and could not be fetched.`, ...failures.map((why) => `  ${why}`)];
  throw new RoslinError(
    "setup",
    [...lines, "Install it with:", `  ${installCommand(program.package, env)}`].join("\n"),
  );
}

export async function isCurrent({ versions }: Program, path: string): Promise<boolean> {
  return !versions || isAtLeast(await versionOf(path), versions.current);
}

function tooOld(oldest: Version): string {
  return `it does not run, or is older than ${oldest.join(".")}`;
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
    const oldest = program.versions?.oldest;
    if (oldest && !isAtLeast(await versionOf(fetched), oldest)) throw new Error(tooOld(oldest));
    const path = join(bin, program.name);
    renameSync(fetched, path);
    progress(`${program.name} is now in ${bin}`);
    return path;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
