import type {
  Answer,
  CommandResult,
  Compaction,
  Effect,
  Message,
  Note,
  Outcome,
  PermissionRequest,
  Task,
} from "@roslin/protocol";
import { type CopyState, noCopy } from "./copy.ts";
import { LoopDetector } from "./loop-detector.ts";

export interface JournalState {
  /** The number of records so far. Ids derive from it, so they are the same after a restart or an import. */
  count: number;
  epoch: number;
  /** 0 until the first round begins. */
  round: number;
  revision: number;
  /** The number of the last letter that the clone has read. */
  cursor: number;
  /** Where the cursor stood at the model's last reply. */
  seen: number;
  steps: number;
  failedChecks: number;
  /** The step of this round at which the model was last reminded to call `finish`. */
  remindedAt: number | null;
  /** The highest effect id that the journal knows. */
  lastEffect: number;
  /**
   * Effects whose records were lost in a power cut, and that the model has not been told of. `isUndone` says that the
   * copy in which one happened is gone too.
   */
  unrecorded: (Effect & { isUndone?: boolean })[];
  /** The `setup` commands that have succeeded in the present sandbox. */
  completedSetup: string[];
  /** Whose mail the clone needs before it next asks its model. */
  awaitsMailFrom: "anyone" | "user" | null;
  /** Another clone has asked this one a question, and may still be waiting. */
  wasAsked: boolean;
  system: string;
  /** As in `ModelRequest`. */
  sharedLength: number | undefined;
  repliedAtMs: number | null;
  /** Two of its steps have been so far apart that only the provider's longer cache would have bridged them. */
  hasIdled: boolean;
  messages: Message[];
  notes: Note[];
  /** What the user has asked to be done with the conversation. */
  compaction: Compaction | null;
  /** Everything that the user and the superior have told the clone. */
  instructions: string[];
  /** The note for each file of a folder's instructions that the model has before it, by the file's source. */
  guides: Map<string, string>;
  /** The limits that the model has been told are nearly used up. */
  low: Set<string>;
  /** The commands and changes that have worked towards the present goal. Null if the goal was met before any work. */
  actions: string[] | null;
  /** The paths that it has written or edited, other than by a command. */
  written: Set<string>;
  /** What each extension has saved, by its name. */
  toolStates: Map<string, unknown>;
  /** The session of the clone's agent, the calls that it has begun and not ended, and what it waits to be allowed. */
  agent: { session: string | null; unfinished: { id: string; what: string }[]; request: PermissionRequest | null };
  loops: LoopDetector;
  tasks: Task[];
  /** The results of the first task's steps so far. */
  progress: CommandResult[];
  /** The effect that the first task has begun. */
  intent: { id: string; resumes: number; atMs: number } | null;
  /** The question that the first task has asked about its present step. */
  question: { ticket: string; answer: Answer | null } | null;
  /** How far a task had come when it had to make way for the `setup` of a new sandbox. */
  suspended: Pick<JournalState, "progress" | "intent" | "question"> | null;
  copy: CopyState;
  /** The clone was imported, and has not run in this home yet. */
  isImported: boolean;
  /** The clone is a fork, and has not run as one yet. */
  isForked: boolean;
  /** Each child, with the start of its outcome, or null while that is still to come. */
  children: Map<string, string | null>;
  outcome: Outcome | null;
  /** The outcome of the round before this one. */
  lastOutcome: Outcome | null;
}

export function emptyJournal(): JournalState {
  return {
    count: 0,
    epoch: 0,
    round: 0,
    revision: 0,
    cursor: 0,
    seen: 0,
    steps: 0,
    failedChecks: 0,
    remindedAt: null,
    lastEffect: 0,
    unrecorded: [],
    completedSetup: [],
    awaitsMailFrom: null,
    wasAsked: false,
    system: "",
    sharedLength: undefined,
    repliedAtMs: null,
    hasIdled: false,
    messages: [],
    notes: [],
    compaction: null,
    instructions: [],
    guides: new Map(),
    low: new Set(),
    actions: [],
    written: new Set(),
    toolStates: new Map(),
    agent: { session: null, unfinished: [], request: null },
    loops: new LoopDetector(),
    tasks: [],
    progress: [],
    intent: null,
    question: null,
    suspended: null,
    copy: noCopy(),
    isImported: false,
    isForked: false,
    children: new Map(),
    outcome: null,
    lastOutcome: null,
  };
}
