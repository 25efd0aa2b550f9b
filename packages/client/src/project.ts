import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import type { Context } from "@roslin/daemon";
import type { Project } from "@roslin/protocol";
import { createOnce, keyFor, realPathOf } from "@roslin/system";
import { repositoryOf } from "@roslin/workspace";

/** The repository that tracks a folder, or else the folder itself. The default `./workspace` counts as the folder above it. */
export function projectOf({ env, home }: Context, path: string): Project {
  const own = (folder: string) => {
    const repository = repositoryOf(folder, env);
    // A repository of dotfiles is no project.
    return repository === realPathOf(env.HOME ?? homedir()) ? null : repository;
  };
  const real = realPathOf(path);
  const found = own(real) ?? real;
  const folder = basename(found) === "workspace" ? (own(dirname(found)) ?? dirname(found)) : found;
  return { machine: home.machineId(), folder };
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
