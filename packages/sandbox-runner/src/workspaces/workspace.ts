import type { SandboxKindName } from "@roslin/protocol";
import type { Folder } from "@roslin/workspace";
import type { Mount } from "../kinds/kind.ts";

/** The folder that one clone works in, as its sandbox needs it. */
export interface SandboxWorkspace {
  /** Makes the folder ready for a sandbox of this kind. */
  attach(kind: SandboxKindName): Promise<Attached>;
  /** Is awaited before anything is run or changed in the sandbox. */
  beforeEffect?(): Promise<unknown>;
  /** Is awaited after each effect, if the folder cannot be made again from a checkpoint after a power cut. */
  flush?(): Promise<void>;
  /** Returns what the clone should know of its last command, beyond that command's output. */
  afterCommand?(): Promise<string[]>;
  /** The clone has stopped working for now, though its sandbox may run on. */
  endTurn?(): Promise<void>;
  /** Is called once the clone's sandbox has stopped, and the clone has stopped working. */
  detach?(): Promise<void>;
}

export interface Attached {
  folder: string;
  /** Its files as the sandbox will see them, which for an overlay is not what `folder` holds from here. */
  files: Folder;
  /** Its path in the sandbox. */
  path: string;
  mounts: Mount[];
  /** More of its paths that no clone may change. */
  readOnly?: string[];
  /** The command that a sandbox has to be started under, to see the folder's overlays. */
  launcher?: string[];
  /** Whether the sandbox has to be started again, to see the folder as it now is. */
  isStale?(): boolean;
  hasGit: boolean;
  warnings?: string[];
}
