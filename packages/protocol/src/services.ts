import type { Connection } from "./connection.ts";
import type { ModelProfile } from "./models.ts";
import type { NodePolicy } from "./nodes.ts";
import type { SandboxKindName, SandboxSpec } from "./sandbox.ts";
import type { AgentSpec } from "./spec.ts";

/** What a process asks, over their pipe, of a supervisor, worker or runner that it has started. */
export interface SupervisorControl {
  /**
   * `sole` promises that no other supervisor is alive. It then takes the lease at once, and answers when it is active.
   */
  serve(request: { connection: Connection; name: string; sole: boolean }): null;
  /** Whether it has notifications to send for a local swarm: `soon`, or `later` because a target has failed. */
  notifying(request: null): "soon" | "later" | null;
}

export interface NodeSettings extends NodePolicy {
  connection: Connection;
  name: string;
}

interface NodeControl {
  /** Tells the supervisor to move its clones. */
  drain(request: null): null;
}

export interface WorkerControl extends NodeControl {
  /** Resolves a choice of model against this worker's environment. Null means that there is no model. */
  resolve(request: { model: ModelProfile | null; priced: boolean }): { profile: ModelProfile; isPaid: boolean } | null;
  /** Checks that an agent has a model that it can speak to, or its login, and with `isLent` that this machine has it. */
  checkAgent(request: { agent: AgentSpec; model: ModelProfile | null; isLent: boolean }): null;
  /** Fetches what a model of embeddings needs, and checks that it has a key. */
  prepareEmbeddings(request: ModelProfile): null;
  serve(request: NodeSettings): null;
}

export interface RunnerControl extends NodeControl {
  /** Reports on each kind of sandbox, and fetches only what is small. */
  probe(request: null): { kind: SandboxKindName; usable: boolean; detail: string }[];
  /** Fetches or builds what the sandbox needs, and says which kind it will be. */
  prepare(request: SandboxSpec): SandboxKindName;
  /** `secrets` are values to mask in whatever comes out of a sandbox, and `hidden` are files to cover. */
  serve(request: NodeSettings & { secrets: string[]; hidden: string[] }): null;
  /** Deletes a swarm's containers and saved systems, and `withFolders` its clones' homes. Never a workspace. */
  discard(request: { key: string; withFolders: boolean }): null;
}

/** What a started process asks of the one that started it. */
export interface StarterCalls {
  progress(text: string): null;
}
