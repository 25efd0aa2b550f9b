import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import type { Context } from "@roslin/daemon";
import type { Project } from "@roslin/protocol";
import { createOnce, type Env, keyFor, realPathOf } from "@roslin/system";
import { repositoryOf } from "@roslin/workspace";

/** The repository that tracks a folder, or else the folder itself. The default `./workspace` counts as the folder above it. */
export function projectOf({ env, home }: Context, path: string): Project {
  const real = realPathOf(path);
  const found = projectRepositoryOf(real, env) ?? real;
  const folder = basename(found) === "workspace" ? (projectRepositoryOf(dirname(found), env) ?? dirname(found)) : found;
  return { machine: home.machineId(), folder };
}

/** The root of the repository that tracks a folder. One of dotfiles, whose root is the user's home folder, does not count. */
export function projectRepositoryOf(folder: string, env: Env): string | null {
  const root = repositoryOf(folder, env);
  return root === realPathOf(env.HOME ?? homedir()) ? null : root;
}

/** A goal that is run from one folder may work in another. Its memories can then be named from both. */
export function noteRunFromHere(context: Context, project: Project): void {
  context.home.folder("projects");
  createOnce(markerPath(context, project), "");
}

export function wasRunFromHere(context: Context, project: Project): boolean {
  return existsSync(markerPath(context, project));
}

function markerPath({ home, cwd }: Context, { folder }: Project): string {
  return join(home.path, "projects", keyFor(`${realPathOf(cwd)}\0${folder}`));
}
