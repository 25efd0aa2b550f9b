import type { AgentSpec, Limits, ModelProfile, SandboxSpec, Template } from "@roslin/protocol";
import type { GoalFile } from "./keys.ts";
import type { TryAt } from "./models.ts";
import type { ReadGuard } from "./paths.ts";
import type { Scope } from "./placeholders.ts";
import type { Path } from "./problems.ts";
import type { Reporter } from "./shapes.ts";
import type { ToolReader } from "./tools.ts";

/** What is needed to read any clone of one goal file: the file's top level, the flags, and readers for values. */
export interface ReadContext extends Reporter {
  /** The goal's name. */
  name: string;
  file: GoalFile;
  tools: ToolReader;
  /** Reads a file of instructions, and returns the hash of its blob. */
  instructions(path: string): string;
  /** Returns the hash of the blob that holds this text. */
  store(text: string): string;
  /** Packs the skills of a folder, and returns the hash of their blob. */
  skills(folder: string): string;
  schema(typed: string | Record<string, unknown>): Record<string, unknown>;
  template(typed: unknown, path: Path): Template | null;
  scope: Scope;
  /** The swarm's limits that the user has set. */
  limits: Partial<Limits>;
  /** These three come from flags, and override the file. */
  agent: [AgentSpec | null] | undefined;
  sandboxKind: SandboxSpec["kind"] | undefined;
  approve: string[] | undefined;
  isChat: boolean;
  /** The pattern of the branch that gets the results. */
  branch: string | undefined;
  workspace(): string;
  /** The folder of the goal file, or null for a goal that did not come from this machine. */
  folder: string | null;
  guard: ReadGuard | undefined;
  model(name: string): ModelProfile;
  /** Returns the hash of the set of prompts. */
  prompts(folder: string | undefined): string;
  tryAt: TryAt;
}
