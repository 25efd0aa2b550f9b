import type { Outage } from "./admission.ts";
import type { Drawn } from "./allowance.ts";
import type { CommandResult, Effect } from "./commands.ts";
import type { AssistantMessage, ImagePart, Message, ToolCall } from "./conversation.ts";
import type { Mail } from "./mail.ts";
import type { Outcome, Pause } from "./outcome.ts";
import type { Answer, PermissionRequest } from "./question.ts";
import type { Commit, Merge, Snapshot } from "./workspace.ts";

/** Something that a clone has to do before it next asks its model. */
export type Task =
  | { type: "setup" }
  /** Try the workspace's check on the files that all clones start from. */
  | { type: "checkBase" }
  | { type: "precheck" }
  /** Run the goal file's `commands`. */
  | { type: "plan" }
  | { type: "call"; call: ToolCall }
  | { type: "finish"; result: string; by: "plan" | "model" }
  /** The clone has succeeded, and its files are still to be merged. */
  | { type: "merge"; outcome: Outcome };

/** Why a clone gave up its process. */
export type ExitReason =
  | { type: "ended"; outcome: Outcome }
  | { type: "parked"; wakeAtMs: number | null }
  | { type: "paused"; pause: Pause }
  | { type: "outage"; outages: Outage[] };

/** Text that the model has not seen yet. A remark comes from the clone itself, and the other kinds come from mail. */
export interface Note {
  text: string;
  kind: "remark" | Mail["type"];
  /** The sender of the mail. Null is the user. */
  from?: string | null;
  /** The note is an instruction, which every compaction keeps. */
  keep?: boolean;
  /** The source of the file of standing instructions that the note shows. */
  guide?: string;
  /** The sender's work, which has been merged into the receiver's. */
  snapshot?: Snapshot;
  commits?: Commit[];
}

/** The part of its superior's conversation that a true clone starts from. */
export interface ForkedHistory {
  messages: Message[];
  instructions: string[];
  /** The notes that showed the superior a folder's instructions, by their source. */
  guides?: [source: string, note: string][];
}

export type Compaction = "summary" | "clear";

export type JournalEvent =
  | { type: "claimed"; epoch: number }
  /** The records before this one were made in another home. If it `lacksCheckpoints`, they all name the files that it was imported into. */
  | { type: "imported"; lacksCheckpoints?: boolean }
  /** The records before this one are those of another swarm's clone. `commits` had landed before it, and are in its files. */
  | { type: "forked"; commits: Commit[] }
  /** The clone goes on with the same files in a new sandbox. `setup` says whether that has to be run again. */
  | { type: "sandbox_replaced"; setup: boolean; note: string | null }
  /** A round begins. */
  | {
      type: "began";
      round: number;
      revision: number;
      system: string;
      /** As in `ModelRequest`. */
      sharedLength?: number;
      notes: string[];
      tasks: Task[];
      /** The result of each call that the last round left open. */
      skipText: string;
      forkedHistory?: ForkedHistory;
      /** Clones that it had sent back to work, and that ended between its rounds. */
      endedChildren?: string[];
      /** The clone has nothing to do until it gets mail. */
      awaitsMail?: boolean;
      /** What other clones have merged since its last round. */
      inbound?: Snapshot[];
    }
  /** The isolated workspace is ready. If `copy` is a new one, `setup` says whether that has to be run in it. */
  | { type: "copy_opened"; copy: string; snapshot: Snapshot; setup: boolean; note: string | null }
  /** A checkpoint was taken. `note` tells the model of changes to protected files, which were taken back. */
  | { type: "saved"; snapshot: Snapshot; note?: string }
  /** A check has run on a merged tree. `key` names the two. */
  | { type: "tested"; key: string; failure: CommandResult | null }
  /** A checkpoint failed. */
  | { type: "unsaved"; why: string; note: string }
  /** All inbound snapshots have been merged into the clone's copy. */
  | { type: "merged"; merge: Merge; note: string | null }
  /** Mail has been read up to `cursor`. `answer` closes the open question. `compaction` is one that the user asks for. */
  | { type: "read"; cursor: number; notes: Note[]; answer?: Answer; compaction?: Compaction }
  | { type: "replied"; message: AssistantMessage; tasks: Task[]; notes: string[] }
  /** `text` warns the model that `limits` are nearly used up. */
  | { type: "ran_low"; limits: string[]; text: string }
  /** `text` warns the model that it is in this kind of loop. */
  | { type: "warned"; loop: string; text: string }
  /** `messages` replace the conversation so far, and the notes that were waiting. */
  | { type: "compacted"; messages: Message[] }
  /** The conversation so far is forgotten. */
  | { type: "cleared" }
  /** The clone's agent has opened a session, under which it keeps its own state. */
  | { type: "agent_opened"; session: string }
  /** The agent has begun a call of one of its own tools. The reply that holds the call is recorded when it ends. */
  | { type: "agent_began"; id: string; what: string }
  /** The agent needs the user's consent. The next `done` that ends no task records the answer. */
  | { type: "agent_asked"; request: PermissionRequest }
  /** Written before a question is asked. The record's position is the question's ticket. */
  | { type: "asked" }
  /** Written before an effect. `resumes` is how often the clone had been resumed by then. */
  | { type: "intended"; command: string | null; resumes: number; id?: string }
  /** The runner's log has effects that this journal has lost. A later intent for one of them reuses its `id`. */
  | { type: "effects_found"; effects: Effect[] }
  /** `note` tells the model of the found effects that no intent has reused. */
  | { type: "effects_reported"; note: string }
  /** Drops an intent whose effect was lost, so that it is made again under a new id. */
  | { type: "abandoned" }
  /** One step of a plan succeeded, and the task goes on. `action` and `wrote` are as in `TaskResult`. */
  | { type: "ran"; result: CommandResult; action?: string; child?: string; wrote?: string }
  /** The first task is complete. `text` is the result of a call, or for any other task a note for the model. */
  | ({ type: "done"; text: string | null; images?: ImagePart[] } & TaskResult)
  | { type: "left"; epoch: number; round: number; cursor: number; departure: ExitReason };

/**
 * How a task ended. Some fields recur:
 * - `action` describes something that worked, for the memory of a solution.
 * - `wrote` is the path of a file that was written or edited.
 * - `waited` says that real time passed, so a repeat of the same call is polling and not a loop.
 * - `skipText` is the result of each remaining call of the turn. Those calls are not made.
 */
export type TaskResult =
  /** The text is all that there is to record. If it shows numbered lines of a file, `lines` says which. */
  | { kind: "plain"; lines?: { first: number; next: number | null } }
  /** These `setup` commands have all succeeded. */
  | { kind: "set_up"; completed: string[] }
  /** The check passed before any work, so what follows is not remembered as a solution. */
  | { kind: "passed_early" }
  /** The task's last command or file change has ended. */
  | { kind: "executed"; succeeded: boolean; action?: string; waited: boolean; wrote?: string }
  /** The task's last command outlasted its wait, and runs on as a job. */
  | { kind: "job_started"; job: number; action?: string; waited: boolean }
  | { kind: "job_changed"; job: number; state: "typed" | "succeeded" | "failed" }
  /** The clone waited for a job that is still running. */
  | { kind: "waited" }
  /** A `wait` is over. Its text holds the waiting notes, so they are not shown again. */
  | { kind: "woke"; waited: boolean }
  | { kind: "extension_returned"; action?: string; toolState?: { name: string; state: unknown } }
  | { kind: "spawned"; child: string }
  /** A child has started for each item of a list. */
  | { kind: "fanned_out"; children: string[] }
  /** A message or question reached another clone. With `isAwaited`, that clone owes an outcome, as a child does. */
  | { kind: "sent"; to: string; isAwaited: boolean }
  /** The user answered a question. Every compaction keeps `instruction`. */
  | { kind: "instructed"; instruction: string }
  /** The user denied the task, which gives an `instruction`, or a newer message superseded it. */
  | { kind: "withheld"; skipText: string; instruction?: string }
  /** The goal file's `commands` have all succeeded, so the clone tries to finish with `result`. */
  | { kind: "plan_succeeded"; result: string }
  /** A claim of success was rejected, which uses up one attempt. */
  | { kind: "rejected" }
  /** The model was told that a reply with no call does not finish its work. */
  | { kind: "reminded" }
  /** A claim of success was accepted, and the clone's files are merged next. */
  | { kind: "accepted"; outcome: Outcome; skipText: string }
  /** The merged tree failed a check, and is now the clone's copy. That uses up one attempt. */
  | { kind: "merge_failed"; merge: Merge }
  /** The merge is made again. */
  | { kind: "merge_superseded"; outcome: Outcome }
  /** The merge has conflicts. A clone with no model tries to finish again, with `recheck` as its result. */
  | { kind: "conflict"; merge: Merge; recheck?: string }
  /** A chat's turn is over, and the clone waits for mail. */
  | { kind: "turn_ended" };

/** A worker adds `drawn` to the first record after a draw, so that what was spent is known if the worker is lost. */
export type JournalRecord = JournalEvent & { atMs: number; drawn?: Drawn };
