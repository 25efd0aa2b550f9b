import { clipMiddle } from "@roslin/base";
import type { FileChange, FileResult } from "./files.ts";
import type { Snapshot } from "./workspace.ts";

/** What a command printed, as a terminal shows it. If it was too long, `omitted` bytes lie between the two parts. */
export interface Output {
  head: string;
  omitted: number;
  tail: string;
  /** The file in the sandbox that holds more of the output. */
  file: string | null;
}

export const NO_OUTPUT: Output = { head: "", omitted: 0, tail: "", file: null };

/** `notices` say what Roslin did or refused during the command. An exited one has a `job` if it left processes running. */
export type CommandResult = { notices?: string[] } & (
  | { state: "exited"; exitCode: number; output: Output; job: number | null; stdout?: string }
  /** `waiting` means that it seems to want input. */
  | { state: "running"; job: number; output: Output; waiting: boolean }
  | { state: "killed"; output: Output }
  /** The command began, and its sandbox went away before it ended. */
  | { state: "lost"; output: Output }
);

export interface CommandRequest {
  /** A repeat of an id is answered with the first one's result, and runs nothing. */
  id: string;
  command: string;
  waitMs: number;
  /** What becomes of a command that outlasts `waitMs`. */
  overdue: "job" | "kill";
  /** Whether someone will answer a prompt. If not, the command is sent an end of input. */
  attended: boolean;
  /** Run at the workspace root with the starting environment, and leave no change to either. */
  fresh: boolean;
  /** In an isolated workspace, run on these files, and leave the clone's own as they were. */
  snapshot?: Snapshot;
  /** Its standard output is data. That goes to a file and not to the terminal, and comes back whole, as `stdout`. */
  capturesStdout?: boolean;
  maxChars: number;
}

export interface JobRequest {
  id: string;
  /** Null means the newest. */
  job: number | null;
  input: string | null;
  kill: boolean;
  waitMs: number;
  maxChars: number;
}

export type JobResult = (CommandResult & { job: number }) | { state: "unknown"; jobs: number[] };

/** An effect that a runner has begun. `what` is its command or call, and `result` is null if it left none. */
export interface Effect {
  id: string;
  what: string | null;
  result: CommandResult | FileResult | null;
}

/** How an effect is described in the runner's log, and how a clone recognises it there. */
export function describeEffect(effect: string | FileChange): string {
  return clipMiddle(typeof effect === "string" ? effect : `${effect.action} ${effect.path}`, 2000);
}

/** A chunk of one command's raw terminal output. */
export interface TerminalFrame {
  /** Tells the clone's commands apart. */
  terminal: number;
  command: string;
  text: string;
}

/** A stored frame, without what the user typed. Its `terminal` is also in the command's log lines. */
export interface RecordedFrame extends TerminalFrame {
  clone: string;
  atMs: number;
}

/** What a clone's terminals have shown. `position` is where to go on from. */
export interface FrameBatch {
  frames: TerminalFrame[];
  position: { buffer: string; frame: number };
}
