import type { FileStep } from "./files.ts";
import type { ListShape, ListSource, Membership } from "./items.ts";
import { DEFAULT_BUDGET, type Limits } from "./limits.ts";
import type { MemorySpec, Project } from "./memory.ts";
import type { Effort, ModelProfile } from "./models.ts";
import type { SandboxSpec } from "./sandbox.ts";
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

/** Whether a swarm is still held to the dollars that Roslin chose for it. */
export function isOnDefaultDollars({ hasDefaultBudget }: SwarmSpec, { usd }: Limits): boolean {
  return hasDefaultBudget === true && usd === DEFAULT_BUDGET.usd;
}

/** Whether a swarm has a limit in dollars that its user set. */
export function hasUserDollarLimit(spec: SwarmSpec, limits: Limits): boolean {
  return Boolean(limits.usd) && !isOnDefaultDollars(spec, limits);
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
  /** The groups all of whose members must succeed before this one starts. */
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

/** The models that a clone's turns go to, in the order in which they are tried. Null is the environment's choice. */
export function modelChain(model: ModelProfile | null, { fallback }: CloneSpec): (ModelProfile | null)[] {
  return [model, ...(model?.fallback ?? []), ...fallback];
}

/** Every model that a clone may use, its own first. Null is the choice of its worker's environment. */
export function modelsOf(spec: CloneSpec, usual: ModelProfile | null): (ModelProfile | null)[] {
  if (spec.agent?.login && !spec.judge) return [];
  return [...modelChain(spec.model ?? usual, spec), ...(spec.utilityModel ? [spec.utilityModel] : [])];
}

export function needsModel({ optional, isChat, goals, commands, agent, judge }: CloneSpec): boolean {
  return isChat || (!optional && (judge !== undefined || (!agent?.login && goals.length > 0 && commands.length === 0)));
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
