import type { Delivery, FileStat, LogLine, LogType, Outcome, Results, SwarmView } from "@roslin/protocol";
import type { Delivered, Pulled, PullOptions, Undone, UndoOptions } from "./files.ts";
import type { Bisected, BisectOptions, ForkOptions } from "./history.ts";
import type { ResumeOptions } from "./options.ts";
import type { Trajectory } from "./trajectory.ts";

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

/** A swarm's state once it has ended or paused. */
export interface Ending<Data = unknown> extends SwarmView, Delivered {
  /**
   * `result` and `data` are those of the lead, or of the only clone. `data` is set if it has a `result` schema and has
   * succeeded.
   */
  result: string | null;
  data: Data | null;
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

export interface Terminal {
  /** What it shows, beginning with the latest, until the clone ends or pauses. */
  output(signal?: AbortSignal): AsyncIterable<string>;
  /** False if no command is running to take the keys. */
  press(keys: string): Promise<boolean>;
  /** What its commands have shown so far, escape codes and all. It outlasts the clone. */
  recording(): Promise<{ terminal: number; command: string; text: string }[]>;
}

export interface SaveOptions {
  /** Also write it to this file. */
  out?: string;
  /** Leave out all that it has done and remembers. */
  configOnly?: boolean;
  /** Add its files. */
  workspace?: boolean;
}

/** Plain JSON. Only `load` should look further into it. */
export interface Saved {
  roslin: "export";
  format: number;
}

export type ResultsFormat = "csv" | "jsonl" | "markdown";

export interface ResultsOptions {
  /** Also write the table to this file. */
  out?: string;
  /** Default: the one that the file's extension names, or else `csv`. */
  format?: ResultsFormat;
}
