import { join } from "node:path";
import type { Readable, Writable } from "node:stream";
import type { Relay } from "@roslin/network/sandbox";
import type { SandboxKindName, SandboxSpec } from "@roslin/protocol";
import type { Env, Progress } from "@roslin/system";
import type { ControlShell } from "../control-shell.ts";
import type { Mask } from "../masks.ts";

/** One way to run a sandbox. Terminals, jobs and file tools are built on top of it, and are the same for all kinds. */
export interface SandboxKind {
  name: SandboxKindName;
  /** Returns a few words on what is installed. Throws `setup` with the reason if the kind cannot be used. */
  probe(): Promise<string>;
  /** Fetches what `spec` needs. A setting that is unsupported throws `setup`, and one partly supported is a warning. */
  prepare(spec: SandboxSpec): Promise<{ warnings: string[] }>;
  start(launch: LaunchOptions): Promise<SandboxHandle>;
  /** Saves or deletes what a stopped sandbox has left outside its folders. */
  release?(sandbox: SandboxId, state: "hibernated" | "none"): Promise<void>;
  /** Ends what a dead runner left running. It is not needed if the kind's sandboxes die with their runner. */
  reap?(runner: string): Promise<void>;
}

export interface KindContext {
  env: Env;
  progress: Progress;
  /** Whether a goal may have images pulled with the logins of this machine's user. Unset means no. */
  mayLogIn?: () => boolean;
}

export interface SandboxId {
  key: string;
  clone: string;
}

export interface Folders {
  workspace: string;
  /** Written by the runner and read-only in the sandbox, so that no link there can redirect the runner's writes. */
  shared: string;
  /** The shell's current folder and exports. A clone can write to this, `home` and `temp`, so the runner follows no link there. */
  state: string;
  home: string;
  temp: string;
}

/** Where the folders are mounted in a sandbox that has its own file system. */
export const INSIDE: Folders = {
  workspace: "/workspace",
  shared: "/run/roslin",
  state: "/run/roslin-state",
  home: "/home/clone",
  temp: "/tmp",
};

export interface Mount {
  source: string;
  target: string;
  isReadOnly: boolean;
}

/** The folders' paths in a sandbox that has its own file system. */
export function foldersInside({ workspacePath }: LaunchOptions): Folders {
  return { ...INSIDE, workspace: workspacePath };
}

/** All that is mounted in and around the workspace, parents first. A null `source` is an empty folder. */
export function workspaceMounts({ folders, workspacePath, mounts, masks }: LaunchOptions) {
  return [
    { source: folders.workspace, target: workspacePath, isReadOnly: false },
    ...masks.map(({ kind, path, source }) => ({
      source,
      target: join(workspacePath, path),
      isReadOnly: kind !== "pinned",
    })),
    ...mounts,
  ].sort((a, b) => a.target.length - b.target.length);
}

/** Everything that a kind needs to start one sandbox. */
export interface LaunchOptions extends SandboxId {
  runner: string;
  spec: SandboxSpec;
  /** The folders' paths on the machine. */
  folders: Folders;
  /** Files and folders of the machine that the sandbox must not see. */
  hidden: string[];
  masks: Mask[];
  /** The workspace's path in the sandbox. `INSIDE.workspace` is a link to it. */
  workspacePath: string;
  mounts: Mount[];
  /** The command that the sandbox has to be started under, to see the workspace's overlays. */
  launcher: string[];
  /** The folder, in the sandbox, of the files that its home starts with. */
  homeFiles: string;
  /** The package registries in the user's own settings, as `HOST:PORT`. */
  registries: string[];
  /** Whether the goal protects a path of the workspace. */
  isProtected(path: string): boolean;
  env: Record<string, string>;
}

/** A kind's handle on one running sandbox. */
export interface SandboxHandle {
  /** The folders' paths inside the sandbox. */
  folders: Folders;
  control: ControlShell;
  /** Where the runner can read the sandbox's /proc, if it can. */
  procRoot: string | null;
  /** The prefix that runs a command as root, or null if that is not possible. */
  asRoot: string | null;
  /** It has no network of its own, so its ports are the machine's. */
  sharesNetwork: boolean;
  /** What a guarded network's traffic passes through. `stop` ends it. */
  relay: Relay | null;
  /** The clone has used this system before, and may have changed it. */
  isReused?: boolean;
  openPty(argv: string[]): Promise<Pty>;
  /** Runs a program on plain streams. It gets an end of file when `input` ends. */
  openPipes(argv: string[]): Promise<Pipes>;
  /** Whether anything runs besides the control shell. */
  isBusy(): Promise<boolean>;
  /** Resolves when none of its processes is left. */
  stop(): Promise<void>;
}

export interface Pipes {
  input: Writable;
  output: Readable;
}

export interface Pty {
  write(keys: string): void;
  onData(listener: (text: string) => void): void;
  closed: Promise<void>;
  close(): void;
}
