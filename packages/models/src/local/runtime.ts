import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { cacheFolder, type Env, type Progress, runProgram, which } from "@roslin/machine";
import { messageOf, RoslinError } from "@roslin/protocol";

const VERSION = "3.21.1";
const INSTALL_MS = 900_000;

/** The prebuilt llama.cpp for each machine. Named here, because npm would also fetch a gigabyte of GPU builds. */
const BUILDS: Record<string, string> = {
  "linux x64": "linux-x64",
  "linux arm64": "linux-arm64",
  "darwin arm64": "mac-arm64-metal",
  "darwin x64": "mac-x64",
};

/** The entry file of node-llama-cpp, which is too large to install with Roslin, and is fetched into the cache. */
export async function obtainRuntime(env: Env, progress: Progress): Promise<string> {
  const folder = join(cacheFolder(env), `llama-${VERSION}`);
  const entry = join(folder, "node_modules", "node-llama-cpp", "dist", "index.js");
  if (existsSync(entry)) return entry;

  const machine = `${process.platform} ${process.arch}`;
  const npm = which("npm", env, [dirname(process.execPath)]);
  if (!BUILDS[machine])
    throw new RoslinError("setup", `There is no llama.cpp build for ${machine}. Use Ollama instead.`);
  if (!npm)
    throw new RoslinError("setup", "npm is needed once, to fetch llama.cpp. It comes with Node from nodejs.org.");
  progress("Fetching llama.cpp with npm (about 80 MB), which is needed only once…");
  mkdirSync(dirname(folder), { recursive: true });
  const scratch = mkdtempSync(`${folder}.fetching-`);
  const flags = ["--no-audit", "--no-fund", "--ignore-scripts", "--omit=optional", "--loglevel=error"];
  const packages = [`node-llama-cpp@${VERSION}`, `@node-llama-cpp/${BUILDS[machine]}@${VERSION}`];
  try {
    await runProgram(npm, ["install", "--prefix", scratch, ...flags, ...packages], { env, timeout: INSTALL_MS });
    renameSync(scratch, folder);
  } catch (error) {
    // Unless another command has just fetched it.
    if (!existsSync(entry)) throw new RoslinError("setup", `npm could not fetch llama.cpp: ${messageOf(error)}`);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
  return entry;
}
