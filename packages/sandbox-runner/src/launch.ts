import { join, relative } from "node:path";
import { RoslinError } from "@roslin/base";
import { isolates, type SandboxConfig, type SandboxKindName } from "@roslin/protocol";
import { parentsOf } from "@roslin/workspace";
import { agentMounts } from "./agent/programs.ts";
import type { RunnerContext } from "./context.ts";
import type { CloneDirectory } from "./directory.ts";
import type { LaunchOptions } from "./kinds/kind.ts";
import { type Mask, type ProtectedPaths, planMasks } from "./masks.ts";
import type { Protection } from "./protect.ts";
import type { Attached } from "./workspaces/workspace.ts";

interface CloneSettings {
  directory: CloneDirectory;
  config: SandboxConfig;
  protectedPaths: ProtectedPaths;
  protection: Protection;
}

/** Works out what a clone's sandbox is made of. It starts nothing. */
export async function planLaunch(
  { runner, env, swarmFolders, bundles }: RunnerContext,
  { directory, config, protectedPaths, protection }: CloneSettings,
  kind: SandboxKindName,
  attached: Attached,
): Promise<LaunchOptions> {
  const { folder, files, path, readOnly = [] } = attached;
  const isShared = config.workspace.mode === "shared";
  if (isShared && !isolates(kind) && protection.typed.length > 0) {
    const fix = "Use docker or bwrap, or an isolated workspace.";
    throw new RoslinError("setup", `The host cannot honour "protect" in a shared workspace. ${fix}`);
  }
  const masks = (): Mask[] => {
    const guarded = { ...protectedPaths, readOnly: [...protectedPaths.readOnly, ...readOnly] };
    const own = planMasks(folder, guarded, join(directory.path, "masks"), env);
    return orderMasks([...own, ...protection.masks(files, folder, isShared), ...(isShared ? pinsFor(attached) : [])]);
  };
  const shared = await swarmFolders.prepare(directory.id.key, isolates(kind), config.workspace.path);
  await bundles.open(directory.id.key, config, isolates(kind));
  return {
    ...directory.id,
    runner,
    spec: { ...config.spec, kind },
    folders: directory.foldersFor(folder),
    workspacePath: isolates(kind) ? path : folder,
    launcher: attached.launcher ?? [],
    mounts: [
      ...shared.mounts,
      ...attached.mounts,
      ...(config.agent && isolates(kind) ? agentMounts(config.agent, env) : []),
    ],
    homeFiles: shared.homeFiles,
    registries: shared.registries,
    // The workspace is a mount of its own, and its repository may lie above it.
    env: { ...shared.env, ...(isolates(kind) && { GIT_DISCOVERY_ACROSS_FILESYSTEM: "1" }), ...config.env },
    hidden: protectedPaths.hidden,
    masks: isolates(kind) ? masks() : [],
    isProtected: protection.covers,
  };
}

/** The folders above each mount in the workspace. A clone could otherwise rename one, and what is covered with it. */
function pinsFor({ folder, path, mounts }: Attached): Mask[] {
  return mounts.flatMap(({ target }) => {
    const parents = target.startsWith(`${path}/`) ? parentsOf(relative(path, target)) : [];
    return parents.map((parent): Mask => ({ kind: "pinned", path: parent, source: join(folder, parent), inode: 0 }));
  });
}

/** Parents come first. A pin is left out where it would open up another mask, and any mask below a hidden folder. */
function orderMasks(masks: Mask[]): Mask[] {
  const placed = new Map<string, Mask>();
  const rank = ({ kind }: Mask) => ["hidden", "committed", "read-only", "protected", "pinned"].indexOf(kind);
  for (const mask of masks.toSorted((a, b) => a.path.length - b.path.length || rank(a) - rank(b))) {
    const above = [...parentsOf(mask.path), mask.path].flatMap((path) => placed.get(path) ?? []);
    const hidesContent = mask.kind === "hidden" || mask.kind === "committed";
    const isCovered = above.some(({ kind }) => kind === "hidden" || (kind !== "pinned" && !hidesContent));
    if (!isCovered && !placed.has(mask.path)) placed.set(mask.path, mask);
  }
  return [...placed.values()];
}
