import type { z } from "@roslin/extensions/toolkit";
import type { Overrides } from "@roslin/goal-file/overrides";
import type {
  Delivery,
  FileStat,
  LogLine,
  LogType,
  Memory,
  NodeView,
  Outcome,
  Permission,
  Results,
  ScheduleView,
  SwarmSummary,
  SwarmView,
} from "@roslin/protocol";
import type { FunctionTool, GoalInput, LimitsDefinition } from "./definition.ts";
import type { Bisected, BisectOptions, ForkOptions } from "./history.ts";
import type { Trajectory } from "./trajectory.ts";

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

export interface StartOptions extends Omit<Overrides, "limits"> {
  name?: string;
  limits?: LimitsDefinition;
  /** The swarm runs in the background, and does not keep this process alive. */
  detach?: boolean;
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

export interface ChatOptions extends Omit<StartOptions, "detach" | "branch" | "check" | "sample"> {
  /** A goal file, for the lead's role and settings. */
  file?: string;
  /** Start afresh, even if there is a chat to go on with. */
  new?: boolean;
}

export interface OpenOptions {
  /** The functions that its goal was given. It cannot go on without them. */
  tools?: readonly FunctionTool[];
  /** The goal's Zod schemas that have refinements, in the goal's order. The swarm cannot go on without them either. */
  schemas?: readonly z.ZodType[];
}

export type LoadOptions = Pick<StartOptions, "name" | "workspace" | "sandbox"> & OpenOptions;

export interface ResumeOptions
  extends Pick<
    StartOptions,
    "model" | "baseUrl" | "effort" | "limits" | "vars" | "debug" | "detach" | "sample" | "notify"
  > {
  /** Retry the clones that failed, were skipped or were stopped. */
  failed?: boolean;
  /** A changed goal file to adopt, or a new goal in words with its check. */
  file?: string;
  goal?: string;
  check?: string;
}

export interface SaveOptions {
  /** Also write it to this file. */
  out?: string;
  /** Leave out all that it has done and remembers. */
  configOnly?: boolean;
  /** Add its files. */
  workspace?: boolean;
}

export type ResultsFormat = "csv" | "jsonl" | "markdown";

export interface ResultsOptions {
  /** Also write the table to this file. */
  out?: string;
  /** Default: the one that the file's extension names, or else `csv`. */
  format?: ResultsFormat;
}

/** Plain JSON. Only `load` should look further into it. */
export interface Saved {
  roslin: "export";
  format: number;
}

/** A swarm's state once it has ended or paused. */
export interface Ending<Data = unknown> extends SwarmView, Delivered {
  /**
   * `result` and `data` are those of the lead, or of the only clone. `data` is set if it has a `result` schema and has
   * succeeded.
   */
  result: string | null;
  data: Data | null;
}

/** What has become of a swarm's files on this machine. */
export interface Delivered extends Pick<Pulled, "branches" | "outputs"> {
  unapplied: Pulled["kept"];
  /** What it has made or changed in the workspace on this machine. */
  files: string[];
  /** Its changes to files that git does not ignore. Null if they could not be recorded. */
  changes: FileStat[] | null;
  /** The `workspace.check` that those changes have passed, if there is one. */
  passed: string | null;
  /** Why its results have not been pulled, if there are any. */
  withheld: string | null;
}

/** One line of a clone's log. */
export type SwarmEvent = LogLine &
  (
    | { type: "question"; kind: "approval"; number: number; action: string }
    | { type: "question"; kind: "question"; number: number; to: string | null }
    | ({ type: "outcome" } & Pick<Outcome, "status" | "reason" | "checked" | "result">)
    | { type: Exclude<LogType, "question" | "outcome"> }
  );

/** With `question`, a reply is refused unless the question of that number is the one that is open. */
export interface ReplyOptions {
  question?: number;
}

export type Replied = Delivery & { clone: string; question: number };

export interface Pulled {
  swarm: string;
  folder: string;
  written: string[];
  deleted: string[];
  /** The changes that could not be applied. `beside` is the whole path of the swarm's version, unless it is a deletion. */
  kept: { path: string; beside: string | null }[];
  branches: Branch[];
  /** The folder of the ignored files that were not put in yours, if there are any. */
  outputs: string | null;
}

export interface Branch {
  name: string;
  commit: string;
  /** Your commit that it starts from. */
  base: string;
  commits: number;
  /** The remote that it would be pushed to. */
  remote: string | null;
}

export interface PullOptions {
  /** The folder, or with `branch` the repository. Default: the swarm's workspace. */
  to?: string;
  /** Make commits on this new branch, and change no file. */
  branch?: string;
  /** Keep your version of each file that conflicts, and apply the rest. By default a conflict lets nothing be applied. */
  keepMine?: boolean;
}

export interface UndoOptions extends Pick<PullOptions, "keepMine"> {
  /** Undo only the last turn, run or merge that changed a file. */
  last?: boolean;
}

export interface Undone extends Omit<Pulled, "branches" | "outputs"> {
  /** The folder that holds each file that was replaced or deleted, if any was. */
  saved: string | null;
}

export interface Terminal {
  /** What it shows, beginning with the latest, until the clone ends or pauses. */
  output(signal?: AbortSignal): AsyncIterable<string>;
  /** False if no command is running to take the keys. */
  press(keys: string): Promise<boolean>;
  /** What its commands have shown so far, escape codes and all. It outlasts the clone. */
  recording(): Promise<{ terminal: number; command: string; text: string }[]>;
}

/** A swarm, or one clone of it. It holds no connection between calls. */
export interface Swarm<Data = unknown> extends AsyncIterable<SwarmEvent> {
  readonly name: string;
  clone(name: string): Swarm;
  status(): Promise<SwarmView>;
  /** Its log, until it ends or pauses. A later loop goes on where the last left off. */
  events(): AsyncGenerator<SwarmEvent, void>;
  /** Its log so far, without the `words` events that only stream a reply. */
  log(): AsyncGenerator<SwarmEvent, void>;
  /** Resolves when it has ended or paused, whether or not it has succeeded. */
  wait(): Promise<Ending<Data>>;

  /** `now` cuts the reply under way. `wait` waits until the models have it, and names those that cannot. */
  tell(
    text: string,
    options?: { now?: boolean; wait?: boolean },
  ): Promise<Delivery & { clones: string[]; unheard?: string[] }>;
  approve(options?: ReplyOptions & { next?: number; always?: boolean }): Promise<Replied>;
  deny(feedback?: string, options?: ReplyOptions): Promise<Replied>;
  answer(text: string, options?: ReplyOptions): Promise<Replied>;
  spawn(
    name: string,
    clone: { goal: string; check?: string; role?: string; model?: string },
  ): Promise<Delivery & { clone: string }>;
  attach(): Terminal;

  pause(): Promise<SwarmView>;
  /** Resolves when it is under way again. */
  resume(options?: ResumeOptions): Promise<this>;
  stop(): Promise<{ swarm: string; clones: string[] }>;
  /** Deletes all that is stored of the swarm, except its workspace, and returns its name. */
  remove(options?: { force?: boolean }): Promise<string>;

  /** A row for each item, so far. Open `SWARM/GROUP` for one list or stage. */
  results(options?: ResultsOptions): Promise<Results>;
  save(options?: SaveOptions): Promise<Saved>;
  /** What it has done, in the Agent Trajectory Interchange Format. With `out`, it is also written to that file. */
  trajectory(options?: { out?: string }): Promise<Trajectory>;
  /** The text of a goal file that repeats what worked. */
  distill(options?: { out?: string }): Promise<string>;
  pull(options?: PullOptions): Promise<Pulled>;
  /** What it has changed, or with `at` what one step has, as a list and as a patch for `git apply`. */
  diff(options?: { at?: number }): Promise<{ swarm: string; files: FileStat[]; patch: string }>;
  /** Finds the step that broke a check. It asks no model. */
  bisect(options: BisectOptions): Promise<Bisected>;
  /** Starts a new swarm from this clone's conversation and files, as they were after one of its steps. */
  fork(options: ForkOptions): Promise<Swarm>;
  /** Takes the swarm's changes out of its folder, and keeps what you have done there since. */
  undo(options?: UndoOptions): Promise<Undone>;
  /** Writes its HTML report, and returns the path. */
  report(options?: { out?: string }): Promise<string>;
}

/** A chat's state when its work is over, or when it waits for the `questions` to be answered. */
export interface Said extends SwarmView {
  /** What the lead has said since the last such answer. */
  text: string;
}

export interface Conversation {
  /** The chat's swarm, for reading its events and answering its questions. */
  readonly swarm: Swarm;
  /** Tells the lead at once, even while it works, and then listens. */
  say(text: string): Promise<Said>;
  listen(): Promise<Said>;
  /** Stops the lead's turn, and keeps the conversation. */
  hush(): Promise<void>;
  /** Runs a command in your own shell, in the workspace. The lead reads its output with your next message. */
  shell(
    command: string,
    options?: { onOutput?(text: string): void; signal?: AbortSignal },
  ): Promise<{ exitCode: number | null; output: string }>;
  /** Takes back the last turn that changed files. */
  undo(): Promise<Undone>;
  /** Summarises the conversation, or with `clear` forgets it. */
  compact(options?: { clear?: boolean }): Promise<void>;
  switchModel(name: string): Promise<unknown>;
  /** Pauses its swarm. */
  close(): Promise<void>;
}

export interface MemoryNamespace {
  list(): Promise<Memory[]>;
  search(query: string, options?: { limit?: number; embeddings?: string }): Promise<(Memory & { score: number })[]>;
  add(
    what: string | { path: string },
    options?: { embeddings?: string },
  ): Promise<{ added: number; replaced: number; skipped: string[] }>;
  forget(id: string): Promise<boolean>;
  clear(): Promise<number>;
  /** Copies in the memories of this name that belong to no project, or to the one in the folder `from`. */
  copy(options?: { from?: string }): Promise<number>;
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

export interface NamespaceSummary {
  namespace: string;
  memories: number;
  /** Set in a list of every project's namespaces: the project's folder, or null if it belongs to none. */
  project?: string | null;
}
