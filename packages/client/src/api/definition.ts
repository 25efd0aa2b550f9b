import type { Tool, ToolContext } from "@roslin/extensions/toolkit";
import type {
  Effort,
  OutputMode,
  Personality,
  ProviderName,
  SandboxKindName,
  SearchProviderName,
} from "@roslin/protocol";
import type * as z from "zod";

// A goal file as a value. Its keys are those of the file, and paths are relative to the working folder.

type Many<T> = T | readonly T[];
/** A number, or a text such as "500k", "30m", "2G" or "none". */
type Amount = number | string;

export type JsonSchema = { readonly [keyword: string]: unknown };

/** A function is called with the model's arguments. Those that it destructures are the ones that the model is shown. */
export type FunctionTool =
  Tool<z.ZodType, unknown> | ((input: never, context: ToolContext<Record<string, unknown>>) => unknown);

export type LimitsDefinition = Partial<
  Record<
    | "steps"
    | "tokens"
    | "usd"
    | "time"
    | "clones"
    | "depth"
    | "parallel"
    | "attempts"
    | "repeats"
    | "check_time"
    | "command_time"
    | "tool_time"
    | "answer_time"
    | "outage_time",
    Amount
  >
>;

export type StepDefinition =
  | string
  | { write: string; content: string }
  | { edit: string; old: string; new: string; all?: boolean }
  | { clone: string }
  | { wait: Many<string> }
  | { handover: string };

export interface SandboxDefinition {
  kind?: SandboxKindName | "auto";
  image?: string;
  network?: boolean | "host" | { allow?: Many<string>; only?: Many<string> };
  memory?: string;
  cpus?: number;
  processes?: number;
  gpus?: number | "all";
  env?: Record<string, Amount>;
  ports?: Many<Amount>;
  keep?: boolean;
}

export interface ProfileDefinition {
  provider?: ProviderName;
  id?: string;
  base_url?: string;
  api_key_env?: string;
  api?: "chat" | "responses";
  tool_calls?: "native" | "text";
  context?: Amount;
  max_output?: Amount;
  effort?: Effort;
  headers?: Record<string, string>;
  timeout?: string;
  params?: Record<string, unknown>;
  price?: { input: number; output: number; cached?: number; cache_write?: number };
  rpm?: number;
  tpm?: Amount;
  concurrency?: number;
  fallback?: Many<string>;
}

export interface AgentDefinition {
  preset?: string;
  command?: string;
  args?: Many<string>;
  env?: Record<string, Amount>;
  login?: boolean;
}

/** What a template can give a clone. */
export interface TemplateDefinition<Data = unknown> {
  goal?: string;
  goals?: readonly string[];
  role?: string;
  attributes?: Many<string>;
  constraints?: Many<string>;
  instructions?: string;
  personality?: Many<Personality | string>;
  check?: string;
  result?: { schema: z.ZodType<Data> | JsonSchema | string };
  agent?: Many<string | AgentDefinition>;
  model?: Many<string>;
  /** A text names a module or a built-in tool. Anything else runs in this process. */
  tools?: readonly (string | FunctionTool)[];
  output?: OutputMode;
  limits?: LimitsDefinition;
}

interface WorkDefinition<Data> extends TemplateDefinition<Data> {
  commands?: Many<StepDefinition>;
  race?: number | { count: number; judge?: string };
  utility_model?: string;
  fallback?: Many<string>;
  sandbox?: SandboxDefinition["kind"] | SandboxDefinition;
  on?: Many<string>;
  setup?: Many<string>;
  protect?: Many<string>;
  skills?: Many<string>;
  approve?: "never" | "always" | readonly string[];
  memory?: "private" | "shared" | "off" | { namespace: string };
  embeddings?: string;
  mcp?: string | Record<string, object>;
  web?: { search?: SearchProviderName; search_url?: string; allow?: Many<string>; only?: Many<string> };
  prompts?: string;
  template?: string | TemplateDefinition;
}

/** Plain values, or rows. */
type Items = readonly (Amount | object)[];
type ListSource = { items: Items } | { rows: string } | { lines: string } | { glob: string } | { from: string };

export interface CloneDefinition extends WorkDefinition<unknown> {
  after?: Many<string>;
  each?: Items | (ListSource & { key?: string; only_new?: boolean });
  count?: number;
  item?: string;
  optional?: boolean;
}

/** `Data` is what the lead's `result` schema makes. */
export interface GoalDefinition<Data = unknown> extends WorkDefinition<Data> {
  name?: string;
  workspace?: string | { path?: string; mode?: "shared" | "isolated"; branch?: string; check?: string };
  vars?: Record<string, Amount | boolean>;
  notify?: Many<string | { command: string; env?: Record<string, string> }>;
  models?: Record<string, ProfileDefinition>;
  clones?: Record<string, string | CloneDefinition>;
}

/** A goal in words, as a value, or in a file that `roslin run` takes. */
export type GoalInput<Data = unknown> = string | GoalDefinition<Data> | { file: string };
