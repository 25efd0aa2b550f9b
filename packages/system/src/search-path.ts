import { accessSync, constants, statSync } from "node:fs";
import { delimiter, isAbsolute, join, resolve } from "node:path";
import { type Env, Home } from "./home.ts";
import { isWithin, realPathOf } from "./paths.ts";

/**
 * The folders of PATH in which Roslin looks for its own helpers. An active virtual environment, or `npx`, puts a folder
 * of the workspace first, and a clone could leave a `git` or a `bwrap` there.
 */
export function searchPath(env: Env): string[] {
  const workspaces = Home.from(env).workspaces();
  const isWritable = (folder: string) =>
    workspaces.length > 0 &&
    [resolve(folder), realPathOf(folder)].some((path) => workspaces.some((each) => isWithin(path, each)));
  return (env.PATH ?? "").split(delimiter).filter((folder) => isAbsolute(folder) && !isWritable(folder));
}

export function which(name: string, env: Env, alsoIn: string[] = []): string | undefined {
  return whichAll(name, env, alsoIn)[0];
}

export function whichAll(name: string, env: Env, alsoIn: string[]): string[] {
  return [...new Set([...searchPath(env), ...alsoIn])].map((folder) => join(folder, name)).filter(isExecutable);
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
