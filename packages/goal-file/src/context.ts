import type { ModelProfile, SandboxSpec, Template } from "@roslin/protocol";
import type { At } from "./models.ts";
import type { Scope } from "./placeholders.ts";
import type { Path } from "./problems.ts";
import type { GoalFile } from "./schema.ts";
import type { Reporter } from "./shapes.ts";
import type { ToolReader } from "./tools.ts";

/** What the clones of one file have in common. */
export interface Setting extends Reporter {
  /** The goal's. */
  name: string;
  file: GoalFile;
  tools: ToolReader;
  instructions(path: string): string;
  schema(typed: string | Record<string, unknown>): Record<string, unknown>;
  template(typed: unknown, path: Path): Template | null;
  scope: Scope;
  sandboxKind: SandboxSpec["kind"] | undefined;
  approve: string[] | undefined;
  isChat: boolean;
  workspace(): string;
  model(name: string): ModelProfile;
  prompts(folder: string | undefined): string;
  at: At;
}
