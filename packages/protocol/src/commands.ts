import { clipMiddle } from "@roslin/base";
import type { ImageResult } from "./images.ts";
import type { HostLists } from "./network.ts";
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

/** Without `all`, the old text has to occur exactly once. */
export interface Replacement {
  old: string;
  new: string;
  all?: boolean;
}

/** A change that can be a step of a goal file. */
export type FileStep =
  /** With `outright`, the file is replaced even if the clone has not read it, as in a goal file's step. */
  | { action: "write"; path: string; content: string; outright?: boolean }
  /** With `unlessMade`, a file that already has the edit is left as it is. */
  | ({ action: "edit"; path: string; unlessMade?: boolean } & Replacement);

/** The `edits` are made in order, all or none. `detailed` is for a model whose reads are detailed too. */
export type FileChange = (FileStep | { action: "edit"; path: string; edits: Replacement[] }) & { detailed?: boolean };

export type FileEdit = Extract<FileChange, { action: "edit" }>;

export function replacementsOf(edit: FileEdit): Replacement[] {
  return "edits" in edit ? edit.edits : [edit];
}

/** Why one replacement of a detailed edit could not be made. Lines are those of the unchanged file. */
export interface Miss {
  /** Its place in the list, from 1. */
  edit: number;
  matches: number;
  /** The first lines that have a match. */
  lines?: number[];
  hasMoreLines?: boolean;
  nearest?: Nearest;
  /** With `hint-` before it, each is a section of the prompt `files`. */
  hint?: "earlier_edit" | "numbers" | "made";
}

/** The text of a file that is most like an old text which it does not hold. */
export interface Nearest {
  /** Numbered and masked. */
  lines: string;
  differences: Difference[];
}

export interface Difference {
  line: number;
  /** With `differs-` before it, each is a section of the prompt `files`. */
  kind:
    | "line_ends"
    | "trailing_space"
    | "tabs"
    | "indentation"
    | "spacing"
    | "invisible"
    | "quotes"
    | "escapes"
    | "case"
    | "text"
    | "file_end";
  /** The line as the file has it and as the old text has it, both quoted. */
  file: string;
  given: string;
}

export interface FileRead {
  action: "read";
  path: string;
  firstLine: number;
  /** The byte of the first line to start at, from 1. */
  column?: number;
  /** Default: as many as fit in `maxChars`. */
  lineCount?: number;
  maxChars: number;
  /** Lines are shown with their numbers, and the result says more. A small model does better without. */
  detailed?: boolean;
}

export type FileAction = FileChange | FileRead;

export interface FilePage {
  text: string;
  /** Where to go on reading, if the file goes on. */
  nextLine: number | null;
  /** Where the page's only line goes on, if it was too long to show. */
  nextColumn?: number;
  /** Known only for a detailed read of a file that is small enough to edit. */
  totalLines?: number;
}

/** Each is a section of the prompt `files`. */
export type FileRefusal =
  | "missing"
  | "not_a_file"
  | "binary"
  | "too_large"
  /** The line ends before the column. */
  | "short_line"
  | "no_match"
  | "lost"
  /** It has changed since the clone read it, or the clone has read only part of it. */
  | "stale"
  | "partly_read"
  /** The change would put a mask in the place of a secret. */
  | "masked"
  /** The edit would change a part of a secret. */
  | "in_secret"
  /** The new text holds the numbers that `read` puts before lines. */
  | "numbered"
  | "hidden"
  | "protected"
  | "read_only";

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

/** What a detailed change adds to its result. */
export interface ChangeDetails {
  /** An edit's new lines, numbered and masked. `more` counts the changed places that they leave out. */
  changed?: { lines: string; more: number };
  /** How many matches were replaced, if `all` was asked for. */
  replaced?: number;
  /** The edit left the file as it was. */
  isSame?: true;
  /** What was written looks like the output of `read`, though nothing proves it. */
  hasNumbers?: true;
}

export type FileResult =
  | ({ state: "read" } & FilePage)
  | { state: "image"; image: ImageResult }
  /**
   * `kept`: the file's line endings or byte-order mark were preserved. `hasMask`: the new text holds a mask.
   * `diff`: the change as the hunks of a unified diff, masked and bounded, for the log and not for the model.
   */
  | ({ state: "written"; bytes: number; kept?: true; hasMask?: true; diff?: string } & ChangeDetails)
  | { state: "refused"; why: FileRefusal; misses?: Miss[] }
  | { state: "ambiguous"; matches: number; misses?: Miss[] }
  /** `message` is the operating system's error. */
  | { state: "failed"; message: string };

/** What a clone is told about the computer that it works on. */
export interface SandboxFacts {
  kind: string;
  system: string;
  shell: string;
  workspace: string;
  /** The first few names in the workspace. A folder's ends in "/". */
  files: string[];
  /** The files of the workspace that are masked in the sandbox, and those that it cannot change. */
  hidden: string[];
  readOnly: string[];
  /** The workspace is in a git repository. */
  hasGit: boolean;
  /** There may be standing instructions or skills for the system prompt. */
  hasGuide: boolean;
  network: boolean;
  /** Set if the sandbox's network is guarded. */
  guard?: HostLists;
  /** The system package manager, if the clone can use one. */
  installer: string | null;
  /** Settings that this kind could not honour in full, for the user to read. */
  warnings: string[];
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
