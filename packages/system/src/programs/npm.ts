import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { messageOf, RoslinError } from "@roslin/base";
import type { Env } from "../home.ts";
import { runProgram } from "../processes.ts";
import { which } from "../search-path.ts";
import type { Progress } from "../start-service.ts";
import { cacheFolder } from "./programs.ts";

const INSTALL_MS = 900_000;

/** Packages that are too large to install with Roslin. */
export interface Extra {
  title: string;
  size: string;
  /** Its folder in the cache, which changes with its versions. */
  folder: string;
  packages: string[];
}

/** The `node_modules` folder that holds them, in the cache. They are fetched with npm the first time. */
export async function obtainPackages({ title, size, folder: name, packages }: Extra, env: Env, progress: Progress) {
  const folder = join(cacheFolder(env), name);
  const modules = join(folder, "node_modules");
  if (existsSync(modules)) return modules;

  const npm = which("npm", env, [dirname(process.execPath)]);
  if (!npm)
    throw new RoslinError("setup", `npm is needed once, to fetch ${title}. It comes with Node from nodejs.org.`);
  progress(`Fetching ${title} with npm (about ${size}), which is needed only once…`);
  mkdirSync(dirname(folder), { recursive: true });
  const scratch = mkdtempSync(`${folder}.fetching-`);
  const flags = ["--no-audit", "--no-fund", "--ignore-scripts", "--omit=optional", "--loglevel=error"];
  try {
    await runProgram(npm, ["install", "--prefix", scratch, ...flags, ...packages], {
      cwd: scratch,
      env,
      timeout: INSTALL_MS,
    });
    renameSync(scratch, folder);
  } catch (error) {
    // Unless another command has just fetched it.
    if (!existsSync(modules)) throw new RoslinError("setup", `npm could not fetch ${title}: ${messageOf(error)}`);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
  return modules;
}
