import type { SwarmView } from "@roslin/protocol";
import type { Undone } from "./files.ts";
import type { StartOptions } from "./options.ts";
import type { Swarm } from "./swarm.ts";

export interface Conversation {
  /** The chat's swarm, for reading its events and answering its questions. */
  readonly swarm: Swarm;
  /** Tells the lead at once, even while it works, and then listens. */
  say(text: string): Promise<Said>;
  listen(): Promise<Said>;
  /** Stops the lead's turn, and keeps the conversation. */
  hush(): Promise<void>;
  /** Runs a command in your own shell, in the workspace. The lead reads its output with your next message. */
  shell(
    command: string,
    options?: { onOutput?(text: string): void; signal?: AbortSignal },
  ): Promise<{ exitCode: number | null; output: string }>;
  /** Takes back the last turn that changed files. */
  undo(): Promise<Undone>;
  /** Summarises the conversation, or with `clear` forgets it. */
  compact(options?: { clear?: boolean }): Promise<void>;
  switchModel(name: string): Promise<unknown>;
  /** Pauses its swarm. */
  close(): Promise<void>;
}

export interface ChatOptions extends Omit<StartOptions, "detach" | "branch" | "check" | "sample"> {
  /** A goal file, for the lead's role and settings. */
  file?: string;
  /** Start afresh, even if there is a chat to go on with. */
  new?: boolean;
}

/** A chat's state when its work is over, or when it waits for the `questions` to be answered. */
export interface Said extends SwarmView {
  /** What the lead has said since the last such answer. */
  text: string;
}
