import type { FileStep } from "./commands.ts";
import type { ListShape, ListSource, Membership } from "./items.ts";
import type { MemorySpec, Project } from "./memory.ts";
import type { HostLists, NetworkSpec } from "./network.ts";
import type { ToolsSpec, WebSpec } from "./tools.ts";
import type { Snapshot, Workspace } from "./workspace.ts";

/** A goal file with every default, `each` and variable resolved. It is stored in the ledger. */
export interface SwarmSpec {
  /** The goal's name. A swarm's own name adds a suffix to it. */
  name: string;
  workspace: Workspace;
  /** The project whose memories the clones use. A swarm without one uses the namespaces that belong to no project. */
  project?: Project;
  /** Null leaves the choice to the worker's environment. */
  model: ModelProfile | null;
  /** The profiles that a clone may name when it spawns another. */
  models: Record<string, ModelProfile>;
  /** Overrides the effort of every profile. */
  effort?: Effort;
  limits: Limits;
  /** The user gave neither `usd` nor `tokens`, so Roslin chooses between them by the models' prices. */
  hasDefaultBudget?: boolean;
  vars: Record<string, string>;
  /** Record every model request and reply. */
  debug: boolean;
  /** The top-level clones, with the lead last. */
  clones: CloneSpec[];
  /** A stage comes after the group that it follows. */
  groups?: GroupSpec[];
  /** Only so many items of each list run, until the user resumes the swarm. */
  sample?: number;
  /** The goal file's defaults for a clone. A clone that the user adds starts from these. */
  defaults: CloneSpec;
  origin: Origin;
  /** What it was forked from. `wasAlone` is as in that clone's `Assignment`, and decides which tools it was offered. */
  fork?: { swarm: string; clone: string; step: number; wasAlone: boolean };
}

/** The clones that one `each` or `count` makes. Those of one item are a member: a single clone, or a race. */
export interface GroupSpec {
  name: string;
  /**
   * What each member is made from while the swarm runs: one spec, or one for each racer. Their texts hold slots. Without
   * patterns, the members are among the goal's clones.
   */
  patterns?: CloneSpec[];
  /** The group that this one is the next stage of. */
  follows?: string;
  onlyNew?: boolean;
  /** How many items were left out, because an earlier run has done them. */
  leftOut?: number;
}

/** Where a spec came from, so that the same goal can be recognised, and a changed one read with the same flags. */
export interface Origin {
  /** An absolute path, or null for a goal that was given as text. */
  file: string | null;
  /** A hash of the goal's text. */
  digest: string;
  /** The environment variables that the goal read, so that an export can leave their values out. */
  env: Record<string, string>;
  /** The file or folder that each blob of instructions or prompts was read from, by its hash. */
  paths: Record<string, string>;
  flags: {
    agent?: string;
    sandbox?: string;
    branch?: string;
    check?: string;
    approve?: string[];
    vars?: Record<string, string>;
    limits?: Record<string, string>;
    /** The flag's value is a secret, and is not kept here. */
    hasNotify?: boolean;
  };
}

/** A spec, and the texts that it refers to by hash. */
export interface Submission {
  spec: SwarmSpec;
  blobs: Record<string, string>;
}

export interface CloneSpec {
  name: string;
  goals: string[];
  role: string | null;
  personality: Personality;
  attributes: string[];
  constraints: string[];
  /** The hash of a blob that holds more for its system prompt. */
  instructions: string | null;
  /** The hashes of the blobs that hold the skills which the goal names for it. */
  skills?: string[];
  setup: string[];
  commands: Step[];
  check: string | null;
  /** The JSON Schema that its result has to fit. */
  result: Record<string, unknown> | null;
  /** The race that it runs in. Of the clones that share one, only one is merged: by default the first to land. */
  race: string | null;
  /** What a model is to choose by, among all the racers that pass. The one that it chooses is merged. */
  judge?: string;
  template: Template | null;
  /** The clones that must succeed before this one starts. */
  after: string[];
  /** The groups all of whose members must. */
  afterGroups?: string[];
  /** Starts when every other clone of the file has ended, however they ended. */
  last: boolean;
  /** The clone is a chat's lead. It never finishes, and waits for the next message instead. */
  isChat: boolean;
  /** The user added the clone, so no goal file has it. */
  enlisted?: boolean;
  /** The clone was removed from the goal file. It runs again only if the user names it. */
  removed?: boolean;
  optional: boolean;
  item: string | null;
  member?: Membership;
  /** The clone is a lister. It has a group's name, and its only work is to read that group's list. */
  lists?: ListSource;
  /** Its only work is to run its check on `base`, for `bisect`. It succeeds with the command's result as its data. */
  isProbe?: boolean;
  /** Its result is read as a list, which has to have each of these shapes. */
  feeds?: ListShape[];
  /** The program that runs it. Without one, Roslin's own loop does. */
  agent?: AgentSpec | null;
  /** Null means the swarm's model. */
  model: ModelProfile | null;
  /** The model that writes the clone's summaries. Null means its own. */
  utilityModel: ModelProfile | null;
  /** Tried in turn when its model cannot be used, after those that the model's profile names. */
  fallback: ModelProfile[];
  /** For a true clone, how many records of its superior's journal it starts from. */
  inherits: number | null;
  /** For a spawned clone in an isolated workspace, its superior's files at that moment. */
  base: Snapshot | null;
  /** The labels that its worker and runner must have. */
  on: string[];
  sandbox: SandboxSpec;
  /** Patterns of the workspace's paths that the clone cannot change. */
  protect?: string[];
  /** Patterns of the commands that need the user's consent. */
  approve: string[];
  memory: MemorySpec | null;
  /** Null ranks memories by their text alone. */
  embeddings: ModelProfile | null;
  tools: ToolsSpec;
  web: WebSpec;
  output: OutputMode;
  /** The hash of a blob that holds `Prompts` as JSON. */
  prompts: string;
  /** Bounds this clone's subtree, within the swarm's limits. */
  limits: Partial<Limits>;
}

/** A program that speaks the Agent Client Protocol on its standard streams. */
export interface AgentSpec {
  preset: string | null;
  command: string;
  args: string[];
  env: Record<string, string>;
  /** It uses the user's own login with its provider, and not Roslin's metered endpoint. */
  login: boolean;
}

/** The pattern that `approve: always` stands for. */
export const EVERYTHING = "*";

export const OUTPUT_MODES = ["trim", "full", "summary"] as const;
export type OutputMode = (typeof OUTPUT_MODES)[number];

export const TRAITS = ["openness", "conscientiousness", "extraversion", "agreeableness", "neuroticism"] as const;
export type Personality = Partial<Record<(typeof TRAITS)[number], number>>;

export interface Limits {
  /** Model turns of each clone. */
  steps: number;
  tokens: number | null;
  usd: number | null;
  timeMs: number | null;
  /** Clones that models spawn. Those of the goal file do not count. */
  clones: number;
  depth: number;
  parallel: number;
  /** Times that a model may fail its check in one round. */
  attempts: number;
  /** Times that a clone may make the same calls, to the same effect, before it is paused as stuck. */
  repeats: number | null;
  checkTimeMs: number;
  /** For each of a goal file's `setup` and `commands`. */
  commandTimeMs: number;
  /** For each call of an extension. */
  toolTimeMs: number;
  /** How long a command with no terminal waits for the user, once nothing else can go on. */
  answerTimeMs: number | null;
  /** How long a clone waits for a model that is out. */
  outageTimeMs: number | null;
}

/** The default budget is in dollars while every model in use has a price above zero, and otherwise in tokens. */
export const DEFAULT_BUDGET = { usd: 10, tokens: 5_000_000 };

export const DEFAULT_LIMITS: Limits = {
  steps: 250,
  tokens: null,
  usd: DEFAULT_BUDGET.usd,
  timeMs: null,
  clones: 100,
  depth: 3,
  parallel: 20,
  attempts: 3,
  repeats: 6,
  checkTimeMs: 600_000,
  commandTimeMs: 1_800_000,
  toolTimeMs: 120_000,
  answerTimeMs: 0,
  outageTimeMs: 86_400_000,
};

/** Whether a swarm is still held to the dollars that Roslin chose for it. */
export function isOnDefaultDollars({ hasDefaultBudget }: SwarmSpec, { usd }: Limits): boolean {
  return hasDefaultBudget === true && usd === DEFAULT_BUDGET.usd;
}

/** Whether a swarm has a limit in dollars that its user set. */
export function hasUserDollarLimit(spec: SwarmSpec, limits: Limits): boolean {
  return Boolean(limits.usd) && !isOnDefaultDollars(spec, limits);
}

/** Every kind of sandbox. Only a container can run an image, and enforce resource limits. */
const ISOLATION = { docker: "container", bwrap: "namespaces", host: "none" } as const;

export type SandboxKindName = keyof typeof ISOLATION;
export const SANDBOX_KINDS = /* @__PURE__ */ Object.keys(ISOLATION) as SandboxKindName[];

/** `auto` never chooses a kind that does not isolate. */
export function isolates(kind: SandboxSpec["kind"]): boolean {
  return kind === "auto" || ISOLATION[kind] !== "none";
}

export function isContainer(kind: SandboxKindName): boolean {
  return ISOLATION[kind] === "container";
}

export interface SandboxSpec {
  kind: SandboxKindName | "auto";
  image: string | null;
  network: NetworkSpec;
  memoryBytes: number | null;
  cpus: number | null;
  processes: number | null;
  gpus: number | "all" | null;
  env: Record<string, string>;
  ports: Port[];
  /** The sandbox and its jobs outlive the clone, until the swarm is stopped or removed. */
  keep: boolean;
}

/** `guarded` is a network of the sandbox's own, whose way out applies its lists. */
export function networkModeOf({ kind, network }: SandboxSpec): "none" | "guarded" | "host" {
  if (network === false) return "none";
  return network === "host" || !isolates(kind) ? "host" : "guarded";
}

export function hostListsOf({ network }: SandboxSpec): HostLists {
  return typeof network === "object" ? network : {};
}

/** The limits that are set, under their names in a goal file. Only a container can enforce them. */
export function resourceLimits({ memoryBytes, cpus, processes }: SandboxSpec): Record<string, number> {
  const all = Object.entries({ memory: memoryBytes, cpus, processes });
  return Object.fromEntries(all.filter((entry): entry is [string, number] => entry[1] !== null));
}

/** Why a sandbox of this kind would leave one of its limits unenforced, if it would. */
export function whyUnenforced(spec: SandboxSpec): string | null {
  const [limit] = spec.kind === "auto" || isContainer(spec.kind) ? [] : Object.keys(resourceLimits(spec));
  return limit ? `A ${spec.kind} sandbox cannot enforce "${limit}". Use docker, or remove it.` : null;
}

export interface Port {
  address: string;
  outside: number;
  inside: number;
}

export const DEFAULT_SANDBOX: SandboxSpec = {
  kind: "auto",
  image: null,
  network: true,
  memoryBytes: null,
  cpus: null,
  processes: null,
  gpus: null,
  env: {},
  ports: [],
  keep: false,
};

export const PROVIDERS = ["anthropic", "openai", "openrouter", "groq", "google", "azure", "ollama", "local"] as const;
export type ProviderName = (typeof PROVIDERS)[number];

/**
 * Small enough for a laptop with no GPU, under the Apache licence, and trained to call tools in the form we ask for.
 */
export const DEFAULT_LOCAL_MODEL = {
  id: "unsloth/Qwen3-4B-Instruct-2507-GGUF/Qwen3-4B-Instruct-2507-Q4_K_M.gguf",
  size: "2.5 GB",
};

export const EFFORTS = ["none", "low", "medium", "high", "max"] as const;
/** How much a model reasons before it answers. */
export type Effort = (typeof EFFORTS)[number];

/** Names a model and the variable that holds its key, never the key. */
export interface ModelProfile {
  provider: ProviderName | "none";
  /**
   * Unset takes the provider's default, or the first model that its server lists. For `local` it is the absolute path
   * of a file, or OWNER/REPOSITORY/FILE on the model hub.
   */
  id?: string;
  baseUrl?: string;
  apiKeyEnv?: string;
  api?: "chat" | "responses";
  toolCalls?: "native" | "text";
  context?: number;
  maxOutput?: number;
  effort?: Effort;
  /** Their values may hold `${NAME}`, for a variable of the worker. */
  headers?: Record<string, string>;
  params?: Record<string, unknown>;
  price?: Price;
  timeoutMs?: number;
  rpm?: number;
  tpm?: number;
  concurrency?: number;
  fallback?: ModelProfile[];
}

/** The models that a clone's turns go to, in the order in which they are tried. Null is the environment's choice. */
export function modelChain(model: ModelProfile | null, { fallback }: CloneSpec): (ModelProfile | null)[] {
  return [model, ...(model?.fallback ?? []), ...fallback];
}

/** US dollars for a million tokens. */
export interface Price {
  input: number;
  output: number;
  cached?: number;
  cacheWrite?: number;
}

export const TEMPLATE_KEYS = [
  "goals",
  "role",
  "attributes",
  "constraints",
  "instructions",
  "personality",
  "check",
  "result",
  "agent",
  "model",
  "tools",
  "output",
  "limits",
] as const;

/** What every clone that a model spawns is given. Its words may hold placeholders for what the model asked for. */
export type Template = Partial<Pick<CloneSpec, (typeof TEMPLATE_KEYS)[number]>>;

export const TEMPLATE_PLACEHOLDER = /<(?:CLONE_)?(NAME|ROLE|GOALS|BIG5_PERSONALITY|ATTRIBUTES)>/g;

/** One entry of a goal file's `commands`. A text is for the shell. */
export type Step =
  | string
  | FileStep
  | { action: "clone"; child: CloneSpec }
  | { action: "wait"; names: string[] }
  /** The model takes over here, and is told `text`. */
  | { action: "handover"; text: string };
