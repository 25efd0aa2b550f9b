import { MAX_ITEMS, SANDBOX_KINDS } from "@roslin/protocol";
import * as z from "zod";
import { agent } from "./agent.ts";
import { approval } from "./approval.ts";
import { notify } from "./notify.ts";
import { count, text, yesOrNo } from "./scalars.ts";
import * as values from "./schema.ts";
import { LIMIT_NAMES, limits, modelChoice, textOr } from "./schema.ts";
import { list, map, section, shorthand } from "./shapes.ts";
import { step } from "./steps.ts";

// Every key of a goal file is declared here. `spec.ts` reads a clone's keys into its spec, and `write.ts` writes them.

const MAX_RACERS = 100;

interface Key {
  schema: z.ZodType;
  /** What an editor shows for the key. */
  description: string;
  /** The value is taken as it was typed, even where YAML would see syntax. `shell` text takes no placeholders. */
  text?: "prose" | "shell";
  /** The value reaches only a model or a sandbox, so an untrusted `.env` may fill its placeholders. */
  isHarmless?: true;
}

const PROSE = { text: "prose", isHarmless: true } as const;
const SHELL = { text: "shell", isHarmless: true } as const;

/** The keys that describe one clone's work. At the top of the file they describe the lead's. */
const WORK = {
  goal: { schema: list(text), ...PROSE, description: "What the clone is to do." },
  goals: { schema: list(text), ...PROSE, description: "What the clone is to do, as a list." },
  role: { schema: text, ...PROSE, description: 'The clone\'s role. It completes "You are …".' },
  attributes: { schema: list(text), ...PROSE, description: "Words that describe how the clone works and writes." },
  constraints: { schema: list(text), ...PROSE, description: "Rules that the clone must follow." },
  instructions: { schema: text, description: "A file whose text is added to the clone's system prompt." },
  commands: { schema: list(step), ...SHELL, description: "Commands to try first. If they fail, the model takes over." },
  check: { schema: values.check, ...SHELL, description: "One command that succeeds when the goal is met." },
  result: { schema: values.result, description: "The JSON Schema that the clone's result must match." },
  race: {
    schema: shorthand("count", section({ count: count(1, MAX_RACERS), judge: text })),
    description:
      "How many clones try at once. The first to pass the check wins, or with {count, judge} a model's choice.",
  },
} satisfies Record<string, Key>;

/** The keys that a clone can set for itself. At the top of the file they are the defaults for every clone. */
const SETTINGS = {
  agent: {
    schema: list(agent),
    description: "Another agent to run the clone: a preset such as codex, or {command, args}. A race may list several.",
  },
  model: { schema: list(modelChoice), description: "PROVIDER/ID, local, none, or a profile. A race may list several." },
  utility_model: { schema: modelChoice, description: "A cheaper model for summaries." },
  fallback: { schema: list(modelChoice), description: "Models to try when the clone's model cannot be used." },
  sandbox: { schema: values.sandbox, description: `auto, ${SANDBOX_KINDS.join(", ")}, or a map of settings.` },
  on: { schema: list(values.label), description: "The labels that the clone's worker must have." },
  setup: { schema: list(text), ...SHELL, description: "Commands that run before the clone starts its work." },
  protect: { schema: list(values.pathPattern), description: "Patterns of the paths that clones cannot change." },
  approve: { schema: approval, description: "never, always, or patterns of the commands that need your consent." },
  memory: { schema: values.memory, description: "private, shared, off or {namespace: NAME}." },
  embeddings: { schema: modelChoice, description: "A model that ranks memories by meaning." },
  tools: { schema: list(text), description: "Tool modules to add, and built-in tools to keep. -NAME removes one." },
  mcp: { schema: values.mcp, description: "MCP servers by name, or a file that lists them." },
  web: { schema: values.web, description: "The search service, and the addresses that may be browsed." },
  skills: { schema: list(text), description: "Folders of Agent Skills: each is one skill, or holds several." },
  prompts: { schema: text, description: "A folder of prompt files that override the shipped ones." },
  output: { schema: values.output, description: "What the model is shown of long output." },
  personality: {
    schema: z.unknown(),
    isHarmless: true,
    description: 'The Big Five traits from 1 to 5: a map, "5,5,3,5,1", or a name. A race may list several.',
  },
  template: {
    schema: textOr("template"),
    description: "The keys of every clone that a model spawns: a map or a file.",
  },
} satisfies Record<string, Key>;

/** All the keys. For those in neither group, `goalFile` and `cloneEntry` say where they may appear. */
export const KEYS = {
  ...WORK,
  ...SETTINGS,
  name: { schema: text, isHarmless: true, description: "The goal's name. The default is the file's name." },
  clones: { schema: map("clones by name", textOr("clone")), description: "Clones by name." },
  models: { schema: map("model profiles by name", values.profile), description: "Model profiles by name." },
  workspace: {
    schema: values.workspace,
    description: "The folder to work in, or a map of its path, mode, branch and check.",
  },
  limits: { schema: limits, isHarmless: true, description: "Limits on the swarm, or on a clone and its descendants." },
  notify: { schema: notify, description: "URLs, or {command: …}, that are told of questions, pauses and the end." },
  vars: { schema: values.variables, description: "Values for ${{ vars.NAME }}. Commands get them as variables." },
  after: { schema: list(text), description: "Clones that must succeed before this one starts." },
  optional: { schema: yesOrNo, description: "The swarm can succeed even if this clone fails." },
  item: { schema: text, isHarmless: true, description: "The value of ${{ item }} and $ITEM for a single clone." },
  each: {
    schema: values.each,
    description:
      "Makes one clone for each item: a list, {rows: FILE}, {lines: FILE}, {glob: PATTERN} or {from: CLONE}.",
  },
  count: { schema: count(1, MAX_ITEMS), description: "How many copies of this clone to make." },
} satisfies Record<string, Key>;

export type GoalKey = keyof typeof KEYS;
export const WORK_KEYS = Object.keys(WORK);
export const SETTING_KEYS = Object.keys(SETTINGS);

export function keysWhere(test: (key: Key) => unknown): string[] {
  return Object.entries(KEYS).flatMap(([name, key]) => (test(key) ? name : []));
}

function schemasOf<Keys extends Record<string, Key>>(keys: Keys) {
  const entries = Object.entries(keys).map(([name, { schema }]) => [name, schema]);
  return Object.fromEntries(entries) as { [Name in keyof Keys]: Keys[Name]["schema"] };
}

function suggestLimit(key: string): string | undefined {
  const bare = key.toLowerCase().replace(/^max[-_]?/, "");
  const limit = LIMIT_NAMES.find((name) => name === bare || name === `${bare}s`);
  return limit && (bare !== key || limit !== "clones") ? `Did you mean "${limit}", under "limits"?` : undefined;
}

const [work, settings] = [schemasOf(WORK), schemasOf(SETTINGS)];
const { name, clones, models, workspace, vars, after, optional, item, each } = schemasOf(KEYS);
const CLONE_ONLY = ["after", "optional", "item", "each", "count"];

export const goalFile = section(
  { name, ...work, clones, ...settings, models, workspace, limits, vars, notify },
  (key) => (CLONE_ONLY.includes(key) ? 'It belongs on a clone, under "clones".' : suggestLimit(key)),
);
export type GoalFile = z.output<typeof goalFile>;

/** These are parsed before the rest of a clone's entry, which is then parsed once for each item. */
export const expansion = z.object({ each, count: KEYS.count.schema }).partial();

export const cloneEntry = section(
  { ...work, ...settings, after, optional, limits, item, each: z.unknown(), count: z.unknown() },
  suggestLimit,
);
export type CloneEntry = z.output<typeof cloneEntry>;

const { commands: _commands, race: _race, ...templateWork } = work;
const { model, personality, tools, output } = settings;
export const templateEntry = section(
  { ...templateWork, agent: settings.agent, model, personality, tools, output, limits },
  suggestLimit,
);
