import type { CommandRequest, CommandResult, Effect, FrameBatch, JobRequest, JobResult } from "./commands.ts";
import type { CloneRef, SandboxConfig } from "./contracts.ts";
import type { FileAction, FileResult } from "./files.ts";
import type { FolderGuides, FolderGuidesRequest, Guidance } from "./guidance.ts";
import type { ListText } from "./items.ts";
import type { SandboxState } from "./ledger.ts";
import type { Pending } from "./rpc.ts";
import type { SandboxFacts } from "./sandbox.ts";
import type { ChangedFiles, Commit, Conflict, FileStat, Merge, Snapshot, Span, Unsaved } from "./workspace.ts";

type InSandbox<T> = CloneRef & { sandbox: SandboxConfig } & T;

type AsksGuides = { guides?: FolderGuidesRequest };
type FindsGuides = { found?: FolderGuides };

export interface RunnerCalls extends CopyCalls, AgentCalls {
  describe(request: InSandbox<unknown>): SandboxFacts | Pending;
  run(request: InSandbox<CommandRequest & AsksGuides>): (CommandResult & FindsGuides) | Pending;
  job(request: InSandbox<JobRequest>): JobResult | Pending;
  /** The standing instructions and the skills for the system prompt. */
  guide(request: InSandbox<{ maxChars: { guides: number; skills: number } }>): Guidance | Pending;
  /** Ends the wait of the `run` or `job` with this id, and with `kill` its command too. */
  interrupt(request: InSandbox<{ id: string; kill: boolean }>): null | Pending;
  /** The jobs whose end the clone has not been told of yet. */
  jobs(request: InSandbox<unknown>): { job: number; command: string }[] | Pending;
  file(request: InSandbox<{ id: string; file: FileAction } & AsksGuides>): (FileResult & FindsGuides) | Pending;
  /** Saves a text, or the bytes that it encodes, where the clone can read it outside the workspace. */
  attach(request: InSandbox<{ name: string; text: string; encoding?: "base64" }>): { path: string } | Pending;
  /** The text of a file, or with `isGlob` the paths that match, as a JSON array. */
  readList(request: InSandbox<{ path: string; isGlob: boolean }>): ListText | Pending;
  /** Reads part of a file that `Output.file` names. */
  excerpt(
    request: InSandbox<{ file: string; offset: number; bytes: number }>,
  ): { text: string; next: number | null } | Pending;
  /** Notes that these effects may have begun on another machine, so that they are answered as lost. */
  markLost(request: InSandbox<{ intents: string[] }>): null | Pending;
  /**
   * Logs an effect that happens outside the sandbox. `heirs` are children that start from this clone's conversation,
   * and so count as having read the same files.
   */
  logEffect(request: InSandbox<{ id: string; what: string; heirs?: string[] }>): null | Pending;
  /** The effects that it has begun with a higher id than `after`. There are some only if the journal has lost records. */
  effects(request: InSandbox<{ after: number }>): Effect[] | Pending;
  /** Replaces the sandbox with a new one over the same workspace. */
  renew(request: InSandbox<{ id: string }>): { state: "renewed" } | Pending;
  /** Puts the sandbox into `state`. The supervisor calls it once the incarnation has ended. */
  leave(request: InSandbox<{ state: Exclude<SandboxState, "open"> }>): { state: "left" } | Pending;
}

/** The calls about a workspace that is a copy. */
export interface CopyCalls {
  /**
   * Brings the copy with this id up to `snapshot`. If that is not here, it makes another from the snapshot, for which
   * the effects of `intents` are lost. A journal that `isBehind` may have lost the id, and takes whatever copy is here.
   */
  openCopy(
    request: InSandbox<{ copy: string | null; isBehind?: boolean; snapshot: Snapshot; intents: string[] }>,
  ): { copy: string } | Pending;
  /** `restored` are the protected files that had been changed. In a shared workspace, it ends the clone's turn. */
  checkpoint(request: InSandbox<unknown>): { snapshot: Snapshot; restored?: string[] } | Unsaved | Pending;
  /**
   * Works out a merge of `others` with `own`, or by default with a new checkpoint. The copy stays as it is. Of a merge
   * that `isSpeculative`, nothing is written where a model could read it.
   */
  merge(
    request: InSandbox<{ own: Snapshot | null; others: Snapshot[]; isSpeculative?: boolean }>,
  ): Merge | Unsaved | Pending;
  /**
   * Says whether a merge has the same files as either of its sides, and whether its dependencies differ from `own`'s.
   * `changed` lists the first of the paths that differ from `own`'s.
   */
  compare(
    request: InSandbox<{ merged: Snapshot; own: Snapshot; onto: Snapshot | null }>,
  ): { tree: string; isOwn: boolean; isOnto: boolean; needsSetup: boolean; changed: string } | Pending;
  /**
   * Saves the clone's own commits and its ignored files. Those that are too large stay in a folder of the machine.
   * `files` are those that `span` changes.
   */
  collect(request: InSandbox<{ own: Snapshot; span: Span }>):
    | {
        commits: Commit[];
        outputs: Snapshot | null;
        files: ChangedFiles;
        oversize: { folder: string; paths: string[] } | null;
      }
    | Pending;
  /** What `own` has changed since it parted from `head`, for a model to read. Only the first `maxChars` of its patch are given. */
  describeWork(
    request: InSandbox<{ own: Snapshot; head: Snapshot; maxChars: number }>,
  ): { files: FileStat[]; patch: string; isCut: boolean } | Pending;
  /** Adds another clone's ignored files to the copy, where it has none of the same name. */
  addOutputs(request: InSandbox<{ id: string; snapshot: Snapshot }>): null | Pending;
  /** The paths that still hold the marks of a conflict, and with `untouched` also those that nothing has changed. */
  unresolved(request: InSandbox<{ conflict: Conflict; untouched: boolean }>): string[] | Unsaved | Pending;
  /** Writes out the files that another clone has changed, outside the workspace. Null if it has changed nothing. */
  exportChanges(request: InSandbox<{ id: string; snapshot: Snapshot }>): { path: string | null } | Pending;
}

/**
 * The calls that carry a stream of bytes between a worker and the bridge to a clone's agent. The chunks of each direction
 * are numbered from 1, which makes a repeat harmless.
 */
export interface AgentCalls {
  /** Starts the bridge. It ends with the incarnation. */
  startBridge(request: InSandbox<unknown>): { workspace: string } | Pending;
  writeBridge(request: InSandbox<{ number: number; bytes: Uint8Array }>): null | Pending;
  /** Waits a while for a chunk, which may be empty. Null means that the bridge has ended. */
  readBridge(request: InSandbox<{ number: number }>): { bytes: Uint8Array } | null | Pending;
}

/** What the supervisor asks of every runner of the pool when a swarm is removed. */
export interface CleanupCalls {
  discard(request: { key: string }): null;
}

/** What `attach` asks of a runner. `job` narrows either call to that job's terminal. */
export interface ViewerCalls {
  /** Waits a while for something to show. */
  view(request: {
    key: string;
    clone: string;
    job: number | null;
    after: FrameBatch["position"] | null;
  }): FrameBatch | null;
  /** False if no command was there to take the keys. A repeat of the last `id` types nothing. */
  press(request: { key: string; clone: string; job: number | null; id: string; keys: string }): boolean;
}
