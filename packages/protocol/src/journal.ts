import type { CommandResult, Effect } from "./commands.ts";
import type { AssistantMessage, Message, ToolCall } from "./conversation.ts";
import type { Mail } from "./mail.ts";
import type { Outcome, Pause } from "./outcome.ts";
import type { Answer } from "./question.ts";
import type { Merge, Snapshot } from "./workspace.ts";

/** Something that a clone has to do before it next asks its model. */
export type Task =
  | { type: "setup" }
  | { type: "precheck" }
  | { type: "plan" }
  | { type: "call"; call: ToolCall }
  | { type: "finish"; result: string; by: "plan" | "model" }
  /** It has succeeded, and its files are still to be merged. */
  | { type: "merge"; outcome: Outcome };

/** Why a clone gave up its process. */
export type ExitReason =
  { type: "ended"; outcome: Outcome } | { type: "parked"; wakeAtMs: number | null } | { type: "paused"; pause: Pause };

/** Words for the model that it has not seen yet. A remark is the clone's own; the other kinds come from mail. */
export interface Note {
  text: string;
  kind: "remark" | Mail["type"];
  /** Who sent the mail. Null is a person. */
  from?: string | null;
  /** It is an instruction, which every compaction keeps. */
  keep?: boolean;
  /** The sender's work, which has been merged into the receiver's. */
  snapshot?: Snapshot;
}

/** What a true clone takes from its superior. */
export interface ForkedHistory {
  messages: Message[];
  instructions: string[];
}

export type JournalEvent =
  | { type: "claimed"; epoch: number }
  /** The records before this were made in another home. */
  | { type: "imported" }
  /** It goes on in the same files, but in a new sandbox. */
  | { type: "moved"; setup: boolean; note: string | null }
  /** A round begins. `closing` answers any call that the last round left open. */
  | {
      type: "began";
      round: number;
      revision: number;
      system: string;
      notes: string[];
      tasks: Task[];
      closing: string;
      heritage?: ForkedHistory;
      /** Clones that it had sent back to work, and that ended between its rounds. */
      settled?: string[];
      /** It has nothing to do until it is told something. */
      listens?: boolean;
      /** What others have merged since its last round. */
      inbound?: Snapshot[];
    }
  /** Its isolated workspace is ready. If `copy` is another than before, `setup` says whether that has to be run. */
  | { type: "arrived"; copy: string; snapshot: Snapshot; setup: boolean; note: string | null }
  /** A checkpoint, or why there is none. */
  | { type: "saved"; snapshot: Snapshot }
  | { type: "unsaved"; why: string; note: string }
  /** It has taken all that was inbound. */
  | { type: "merged"; merge: Merge; note: string | null }
  /** `answer` closes its open question. */
  | { type: "read"; cursor: number; notes: Note[]; answer?: Answer }
  | { type: "replied"; message: AssistantMessage; tasks: Task[]; notes: string[] }
  /** `limits` are those that `text` warns of. */
  | { type: "ran_low"; limits: string[]; text: string }
  | { type: "warned"; rut: string; text: string }
  /** `messages` replace the conversation so far, and the notes that were waiting. */
  | { type: "compacted"; messages: Message[] }
  /** Written before a question is put, to give it a ticket. */
  | { type: "asked" }
  /** Written before an effect. `resumes` is how often the clone had been resumed by then. */
  | { type: "intended"; command: string | null; resumes: number; id?: string }
  /** The runner has begun effects that this journal has lost. An intent that is one of them takes its `id`. */
  | { type: "fell_behind"; effects: Effect[] }
  /** Tells the model of those that no intent has taken. */
  | { type: "caught_up"; note: string }
  /** Drops an intent whose effect was lost, so that it is made again under a new id. */
  | { type: "abandoned" }
  /** One command of several, which succeeded. */
  | { type: "ran"; result: CommandResult; deed?: string; child?: string }
  | ({ type: "done" } & TaskResult)
  | { type: "left"; epoch: number; round: number; cursor: number; departure: ExitReason };

export interface TaskResult {
  /** The answer to a call, or else a note for the model. */
  text: string | null;
  next?: Task;
  /** A child that the task put to work. */
  child?: string;
  /** `text` holds the waiting notes, so they are not shown again. */
  tookNotes?: boolean;
  failedCheck?: boolean;
  /** `text` tells the model that a reply with no call has not finished its work. */
  reminded?: boolean;
  /** A merge that ended in a conflict. */
  merge?: Merge;
  /** It spent time waiting for something to happen. */
  waited?: boolean;
  sentTo?: string;
  /** These `setup` commands have all succeeded. */
  setUp?: string[];
  /** The answer to each of the turn's other calls, which are not made. */
  instead?: string;
  /** What a person has said in reply to it, which every compaction keeps. */
  instruction?: string;
  /** A command or change that worked, for the memory of a solution. */
  deed?: string;
  /** Its last command or change succeeded. */
  worked?: boolean;
  /** What became of a command that outlasted its wait. */
  job?: { id: number; state: "started" | "typed" | "succeeded" | "failed" };
  /** The check passed before any work, so what follows solves nothing. */
  passedEarly?: boolean;
  toolState?: { name: string; state: unknown };
  /** A chat's turn is over. */
  listens?: boolean;
}

export type JournalRecord = JournalEvent & { atMs: number };
