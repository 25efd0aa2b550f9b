import { homedir } from "node:os";
import { basename, dirname } from "node:path";
import { realPathOf } from "@roslin/machine";
import type { Project } from "@roslin/protocol";
import { repositoryOf } from "@roslin/workspace";
import type { Context } from "./context.ts";

/** The repository that tracks a folder, or else the folder itself. The default `./workspace` counts as the folder above it. */
export function projectOf({ env, home }: Context, path: string): Project {
  const own = (folder: string) => {
    const repository = repositoryOf(folder, env);
    // A repository of dotfiles is no project.
    return repository === realPathOf(env.HOME ?? homedir()) ? null : repository;
  };
  const real = realPathOf(path);
  const folder = own(real) ?? (basename(real) === "workspace" ? (own(dirname(real)) ?? dirname(real)) : real);
  return { machine: home.machineId(), folder };
}
