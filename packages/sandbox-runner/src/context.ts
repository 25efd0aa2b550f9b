import type { Redactor } from "@roslin/base";
import type { Bus } from "@roslin/bus";
import type { Siblings } from "@roslin/network/sandbox";
import type { NodePolicy } from "@roslin/protocol";
import type { Env, Home, Logger } from "@roslin/system";
import type { WorkspaceLocks } from "./files/locks.ts";
import type { Bundles } from "./guidance/bundles.ts";
import type { SandboxKinds } from "./kinds/index.ts";
import type { ProtectedPaths } from "./masks.ts";
import type { SwarmFolders } from "./swarm-folders.ts";
import type { SystemInfoCache } from "./system-info.ts";
import type { Watchdog } from "./watchdog.ts";
import type { Workspaces } from "./workspaces/workspaces.ts";

/** What all the clones on one runner share. */
export interface RunnerContext {
  /** The runner's node name. */
  runner: string;
  policy: NodePolicy;
  bus: Bus;
  log: Logger;
  home: Home;
  env: Env;
  kinds: SandboxKinds;
  locks: WorkspaceLocks;
  redactor: Redactor;
  protectedPaths: ProtectedPaths;
  swarmFolders: SwarmFolders;
  /** By the key of their swarm. */
  siblings: Map<string, Siblings>;
  bundles: Bundles;
  /** The warnings about instructions and skills that each swarm has been given. */
  warned: Set<string>;
  systems: SystemInfoCache;
  watchdog: Watchdog;
  workspaces: Workspaces;
}
