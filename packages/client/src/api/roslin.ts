import type { NodeView, Permission, ScheduleView, SwarmSummary } from "@roslin/protocol";
import type { ChatOptions, Conversation } from "./chat.ts";
import type { GoalInput } from "./definition.ts";
import type { MemoryNamespace, NamespaceSummary } from "./memory.ts";
import type { LoadOptions, OpenOptions, StartOptions } from "./options.ts";
import type { Ending, Saved, Swarm } from "./swarm.ts";

/** One home, or the cluster that the environment names. Making one starts nothing, and it need not be closed. */
export interface Roslin {
  /** Runs a goal until it ends or pauses. */
  run<Data = unknown>(goal: GoalInput<Data>, options?: StartOptions): Promise<Ending<Data>>;
  /** Resolves when the swarm is under way. It keeps this process alive until it rests, and pauses if the process exits. */
  start<Data = unknown>(goal: GoalInput<Data>, options?: StartOptions): Promise<Swarm<Data>>;
  /** `target` is SWARM or SWARM/CLONE. It is not looked up until it is used. */
  open<Data = unknown>(target: string, options?: OpenOptions): Swarm<Data>;
  /** Stores what `save` gave, or the file that it wrote. The swarm is then paused, unless it had ended. */
  load<Data = unknown>(saved: Saved | string, options?: LoadOptions): Promise<Swarm<Data>>;
  /** Reopens the chat of that name, or else the last in its workspace, or starts one. It keeps this process alive. */
  chat(options?: ChatOptions): Promise<Conversation>;
  /** Writes a goal file to start from. It never overwrites a file. */
  init(file?: string): void;
  /** Throws what `start` would for a fault in the goal, and starts nothing. */
  validate(goal: GoalInput, options?: StartOptions): { clones: string[]; warnings: string[] };
  /** Lists the swarms, newest first. */
  list(): Promise<SwarmSummary[]>;
  /** The bytes that each swarm takes, by its name. One that could not be measured in time is left out. */
  diskUse(swarm?: string): Promise<Map<string, number>>;
  /** Removes the swarms that ended before some time, except those whose results have not been pulled. */
  prune(options: PruneOptions): Promise<Pruned>;
  /** Has a goal file run by the clock, for as long as `join` or `roslin up` runs. */
  schedule(file: string, options: ScheduleOptions): Promise<ScheduleView>;
  schedules(): Promise<ScheduleView[]>;
  unschedule(name: string): Promise<void>;
  nodes(): Promise<NodeView[]>;
  doctor(): Promise<Finding[]>;
  /** Lists the namespaces that can be named from this project, or with `all` those of every project. */
  namespaces(options?: { all?: boolean; project?: string }): Promise<NamespaceSummary[]>;
  /** `project` is a folder of the project whose namespace is meant. Default: `cwd`. */
  memory(name: string, options?: { project?: string }): MemoryNamespace;
  /** Serves the dashboard. Its URL holds the token. */
  dashboard(options?: { port?: number }): Promise<Service>;
  /** Lends this machine to the cluster, as `worker` and `up` do. The URL connects any NATS client. */
  join(options?: JoinOptions): Promise<Service>;
  /** Resolves when an idle connection has closed, and a local stack that nobody else uses has stopped. */
  close(): Promise<void>;
}

export interface Settings {
  /** Where `.env` and relative paths are looked for. Default: the process's. */
  cwd?: string;
  /** The environment to use instead of `process.env`. */
  env?: Record<string, string | undefined>;
  /** A `.env` of your own, which may set any variable. It is read in place of the one in `cwd`. */
  envFile?: string;
  /** For news of anything slow, such as a download. Default: nothing is said. */
  onProgress?(text: string): void;
  /** Default: `process.emitWarning`. */
  onWarning?(text: string): void;
}

export interface ScheduleOptions extends Omit<StartOptions, "detach"> {
  cron: string;
  /** Default: this machine's. */
  timezone?: string;
}

export interface PruneOptions {
  /** A time such as 7d. */
  olderThan: string;
  /** Only say what would be removed. */
  dryRun?: boolean;
}

export interface Pruned {
  removed: string[];
  /** The swarms that are old enough, and were not removed. */
  kept: { swarm: string; reason: string }[];
}

export interface JoinOptions {
  /** Default: a worker and a runner. */
  roles?: ("worker" | "runner" | "supervisor")[];
  name?: string;
  slots?: number;
  label?: string[];
  accept?: (Permission | "all")[];
  /** Makes this machine a hub, at [ADDRESS][:PORT]. */
  listen?: string;
}

/** It keeps the process alive until it is closed. */
export interface Service {
  url: string;
  close(): Promise<void>;
}

export interface Finding {
  name: string;
  /** `absent` is something that Roslin can do without. */
  status: "ok" | "absent" | "broken";
  detail: string;
}
