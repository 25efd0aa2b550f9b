import * as z from "zod";
import { HINTS, type Json } from "./hints.ts";
import { cloneEntry, type GoalKey, goalFile, multiples, templateEntry } from "./schema.ts";

const DESCRIPTIONS: Record<GoalKey, string> = {
  name: "The goal's name. Default: the file's.",
  workspace: "The folder to work in, relative to this file.",
  clones: "Clones by name.",
  vars: "Values for ${{ vars.NAME }}, which commands get as variables.",
  models: "Model profiles by name.",
  limits: "Bounds on the swarm, or on a clone and those that it spawns.",
  goal: "What to do, in words.",
  goals: "What to do, as a list.",
  role: 'Completes "You are …".',
  attributes: "Words for how it works and writes.",
  constraints: "Rules that it must keep.",
  instructions: "A file that is part of its prompt.",
  commands: "A try at the whole job, with no model. The model takes over if it fails.",
  check: "One command that passes when the goal is met.",
  result: "The JSON Schema that its result has to fit.",
  race: "That many clones try at once. The first to pass the check is merged.",
  after: "Clones that must succeed first.",
  each: "One clone for each item: a list, {glob: PATTERN} or {lines: FILE}.",
  count: "That many copies.",
  item: "The item of a single clone.",
  optional: "The swarm can succeed without it.",
  model: "PROVIDER/ID, local, none, or the name of a profile. A race may list several.",
  utility_model: "A cheaper model for summaries.",
  fallback: "Models to try when its own cannot be used.",
  sandbox: "auto, docker, bwrap, host, or a map of settings.",
  on: "The labels that its worker must have.",
  setup: "Commands that run first.",
  approve: "never, always, or patterns of the commands that need consent.",
  memory: "private, shared, off or {namespace: NAME}.",
  embeddings: "A model that ranks memories by meaning.",
  tools: "Tool modules to add, and built-in tools to keep or, as -NAME, to take away.",
  mcp: "MCP servers by name, or a file that has them.",
  web: "The search service, and the addresses that may be browsed.",
  prompts: "A folder of prompt files that override the shipped ones.",
  output: "How long output reaches the model.",
  personality: 'The Big Five from 1 to 5, as a map, as "5,5,3,5,1", or by name. A race may list several.',
  template: "What every clone that a model spawns is given: a map, or a file.",
};

/** The JSON Schema of a goal file, for editors. `validate` remains the judge: it takes more spellings, and knows more. */
export function goalJsonSchema(): Json {
  return {
    $schema: "http://json-schema.org/draft-07/schema#",
    title: "A Roslin goal file",
    ...described(goalFile),
    definitions: { clone: described(cloneEntry.extend(multiples.shape)), template: described(templateEntry) },
  };
}

function described(section: z.ZodObject): Json {
  const {
    properties = {},
    $schema: _,
    ...rest
  } = z.toJSONSchema(section, {
    io: "input",
    target: "draft-7",
    unrepresentable: "any",
    override({ zodSchema, jsonSchema }) {
      const hinted = HINTS.get(zodSchema)?.({ ...jsonSchema });
      for (const key of hinted ? Object.keys(jsonSchema) : []) delete jsonSchema[key];
      Object.assign(jsonSchema, hinted);
    },
  });
  const entries = Object.entries(properties).map(([key, value]) => [
    key,
    { description: DESCRIPTIONS[key as keyof typeof DESCRIPTIONS], ...Object(value) },
  ]);
  return { ...rest, properties: Object.fromEntries(entries) };
}
