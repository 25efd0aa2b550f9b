import type { SandboxKindName, SandboxSpec } from "@roslin/protocol";
import type { Env, Progress } from "@roslin/system";
import type { Control } from "../control.ts";
import type { Mask } from "../masks.ts";

/** One way to wall a clone in. Terminals, jobs and files are the same for all kinds, and are built on top. */
export interface SandboxKind {
  name: SandboxKindName;
  /** Says in a few words what this machine has of the kind. Throws `setup` with the reason if it cannot be used. */
  probe(): Promise<string>;
  /** Gets what `spec` needs. Throws `setup` for a setting that it cannot keep, and warns of one that it keeps in part. */
  prepare(spec: SandboxSpec): Promise<{ warnings: string[] }>;
  start(plan: Plan): Promise<Enclosure>;
  /** Saves or deletes what a stopped sandbox has left outside its folders. */
  release?(sandbox: SandboxId, state: "hibernated" | "none"): Promise<void>;
  /** Ends what a dead runner left running. A kind whose sandboxes die with their runner has no need of it. */
  reap?(runner: string): Promise<void>;
}

export interface Machine {
  env: Env;
  progress: Progress;
}

export interface SandboxId {
  key: string;
  clone: string;
}

export interface Folders {
  workspace: string;
  /** Written by the runner and read-only in the sandbox, so that no link there can lead the runner astray. */
  shared: string;
  /** The shell's folder and exports. The runner never opens this or the two below: the clone can write to them. */
  state: string;
  home: string;
  temp: string;
}

/** Where the kinds that have a file system of their own put the folders. */
export const INSIDE: Folders = {
  workspace: "/workspace",
  shared: "/run/roslin",
  state: "/run/roslin-state",
  home: "/home/clone",
  temp: "/tmp",
};

export interface Plan extends SandboxId {
  runner: string;
  spec: SandboxSpec;
  /** On the machine. */
  folders: Folders;
  /** Files and folders of the machine that the sandbox must not see. */
  hidden: string[];
  masks: Mask[];
  env: Record<string, string>;
}

/** A running sandbox. */
export interface Enclosure {
  /** As the sandbox sees them. */
  folders: Folders;
  control: Control;
  /** Where the runner can read the sandbox's /proc, if it can. */
  procRoot: string | null;
  /** What to put before a command to run it as root, or null if it cannot be. */
  asRoot: string | null;
  /** It has no network of its own, so its ports are the machine's. */
  sharesNetwork: boolean;
  /** Its system is one that its clone has had before, and may have changed. */
  isUsed?: boolean;
  openPty(argv: string[]): Promise<Pty>;
  /** Whether anything runs besides the control shell. */
  isBusy(): Promise<boolean>;
  /** Resolves when none of its processes is left. */
  stop(): Promise<void>;
}

export interface Pty {
  write(keys: string): void;
  onData(listener: (text: string) => void): void;
  closed: Promise<void>;
  close(): void;
}
