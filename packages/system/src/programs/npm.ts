import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { messageOf, RoslinError } from "@roslin/base";
import type { Env } from "../home.ts";
import { proxyVariables } from "../http/proxies.ts";
import { runProgram } from "../processes.ts";
import { which } from "../search-path.ts";
import type { Progress } from "../start-service.ts";
import { cacheFolder } from "./programs.ts";

const INSTALL_MS = 900_000;

/** Packages that are too large to install with Roslin. */
export interface OptionalPackages {
  title: string;
  size: string;
  /** Its folder in the cache, which changes with its versions. */
  folder: string;
  packages: string[];
}

/** Returns the `node_modules` folder in the cache that holds the packages. The first call installs them with npm. */
export async function obtainPackages(
  { title, size, folder: name, packages }: OptionalPackages,
  env: Env,
  progress: Progress,
) {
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
      env: { ...env, ...proxyVariables(env) },
      timeout: INSTALL_MS,
    });
    renameSync(scratch, folder);
  } catch (error) {
    // The rename fails if another command has just fetched them, which is fine.
    if (!existsSync(modules)) throw new RoslinError("setup", `npm could not fetch ${title}: ${messageOf(error)}`);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
  return modules;
}
