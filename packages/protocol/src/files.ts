import type { ImageResult } from "./images.ts";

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
  /** That text, with line numbers, and with secrets masked. */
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
