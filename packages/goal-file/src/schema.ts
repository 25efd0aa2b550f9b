import {
  isLabel,
  LABEL_RULE,
  type Limits,
  type ModelProfile,
  OUTPUT_MODES,
  PROVIDERS,
  SANDBOX_KINDS,
  TRAITS,
  WORKSPACE_MODES,
} from "@roslin/protocol";
import * as z from "zod";
import { approval } from "./approval.ts";
import { mcp, memory, web } from "./equipment.ts";
import { hinted } from "./hints.ts";
import {
  count,
  dollars,
  duration,
  flag,
  oneOf,
  port,
  positive,
  readCount,
  readDollars,
  readDuration,
  scalar,
  size,
  text,
  url,
} from "./scalars.ts";
import { defined, list, map, section, shorthand } from "./shapes.ts";
import { step } from "./steps.ts";

export const MAX_CLONES = 20_000;
const MAX_RACERS = 100;

/** A limit that `none` lifts. */
function ceiling(wanted: string, read: (typed: string) => number | undefined) {
  return scalar(`${wanted}, or "none"`, (typed) =>
    /^(none|unlimited)$/i.test(typed) ? null : read(typed) || undefined,
  );
}

const variableName = z.string().regex(/^[A-Za-z_]\w*$/, 'A variable\'s name has only letters, digits and "_".');
export const variables = map("variables", text.default(""), variableName);

const limitShape = {
  steps: count(1),
  tokens: ceiling("a number of tokens, such as 500k or 2M", readCount),
  usd: ceiling("an amount of dollars above 0, such as 2.50", readDollars),
  time: ceiling("a time with a unit, such as 90s, 30m or 1h30m", readDuration),
  clones: count(0),
  depth: count(0),
  parallel: count(1),
  attempts: count(1),
  repeats: ceiling("a whole number of 3 or more", (typed) =>
    (readCount(typed) ?? 0) >= 3 ? readCount(typed) : undefined,
  ),
  check_time: duration,
  command_time: duration,
  tool_time: duration,
  answer_time: scalar('0, a time with a unit, such as 10m, or "none"', (typed) =>
    /^(none|unlimited)$/i.test(typed) ? null : /^0 ?[smh]?$/.test(typed) ? 0 : readDuration(typed),
  ),
};

export const limits = section(limitShape).transform(
  ({ time, check_time, command_time, tool_time, answer_time, ...rest }): Partial<Limits> => {
    return defined({
      ...rest,
      timeMs: time,
      checkTimeMs: check_time,
      commandTimeMs: command_time,
      toolTimeMs: tool_time,
      answerTimeMs: answer_time,
    });
  },
);

const price = section({ input: dollars, output: dollars, cached: dollars, cache_write: dollars }).transform(
  (typed, context) => {
    const { input, output, cached, cache_write: cacheWrite } = typed;
    if (input !== undefined && output !== undefined) return { input, output, ...defined({ cached, cacheWrite }) };
    context.addIssue({
      code: "custom",
      message: "A price needs `input` and `output`, in dollars for a million tokens.",
    });
    return z.NEVER;
  },
);

const modelChoice = z.string({ error: "Expected PROVIDER/ID, or the name of a profile under `models`." });

/** A profile whose fallbacks are still names. */
export type TypedProfile = Omit<ModelProfile, "fallback"> & { fallback?: string[] };

const profile = section({
  provider: oneOf("a provider", PROVIDERS),
  id: text,
  base_url: url,
  api_key_env: text.regex(/^[A-Z_][A-Z\d_]*$/, "Give the name of the variable that holds the key, never the key."),
  api: oneOf("one of OpenAI's protocols", ["chat", "responses"]),
  tool_calls: oneOf("a way to call tools", ["native", "text"]),
  context: count(1000),
  max_output: count(1),
  timeout: duration,
  params: map("parameters", z.unknown()),
  price,
  rpm: count(1),
  tpm: count(1),
  concurrency: count(1),
  fallback: list(modelChoice),
}).transform(
  ({ provider = "openai", base_url, api_key_env, max_output, tool_calls, timeout, ...rest }): TypedProfile => {
    const renamed = {
      baseUrl: base_url,
      apiKeyEnv: api_key_env,
      maxOutput: max_output,
      toolCalls: tool_calls,
      timeoutMs: timeout,
    };
    return { provider, ...defined({ ...rest, ...renamed }) };
  },
);

export const sandboxKind = oneOf("a kind of sandbox", ["auto", ...SANDBOX_KINDS]);

const sandbox = section({
  kind: sandboxKind,
  image: text,
  network: flag,
  memory: size,
  cpus: positive,
  processes: count(16),
  gpus: scalar('a number of GPUs, or "all"', (typed) =>
    typed === "all" ? ("all" as const) : readCount(typed) || undefined,
  ),
  env: variables,
  ports: list(port),
  keep: flag,
}).transform(({ memory, ...rest }) => defined({ ...rest, memoryBytes: memory }));

export const traits = section(Object.fromEntries(TRAITS.map((trait) => [trait, count(1, 5)]))).transform(defined);

/** Keys that stand at the top as defaults, and on a clone as its own. */
const settingShape = {
  model: list(modelChoice),
  utility_model: modelChoice,
  fallback: list(modelChoice),
  sandbox: shorthand("kind", sandbox),
  on: list(text.transform((typed) => typed.trim().toLowerCase()).refine(isLabel, `A label is ${LABEL_RULE}.`)),
  setup: list(text),
  approve: approval,
  memory,
  embeddings: modelChoice,
  tools: list(text),
  mcp,
  web,
  prompts: text,
  output: oneOf("a way to pass on output", OUTPUT_MODES),
  personality: z.unknown(),
  template: hinted(z.unknown(), { anyOf: [{ type: "string" }, { $ref: "#/definitions/template" }] }),
};

/** Keys that describe one clone. At the top they describe the lead. */
const workShape = {
  goal: list(text),
  goals: list(text),
  role: text,
  attributes: list(text),
  constraints: list(text),
  instructions: text,
  commands: list(step),
  check: z.string({ error: 'A check is one command. Join several with "&&".' }),
  result: section({ schema: z.union([text, map("a JSON Schema", z.unknown())]) }),
  race: count(1, MAX_RACERS),
};
export const SETTING_KEYS = Object.keys(settingShape);
export const WORK_KEYS = Object.keys(workShape);

export const multiples = z.object({
  each: shorthand("items", section({ items: list(text), glob: text, lines: text })).optional(),
  count: count(1, MAX_CLONES).optional(),
});

function underLimits(key: string): string | undefined {
  const bare = key.toLowerCase().replace(/^max[-_]?/, "");
  const limit = Object.keys(limitShape).find((name) => name === bare || name === `${bare}s`);
  return limit && (bare !== key || limit !== "clones") ? `Did you mean "${limit}", under "limits"?` : undefined;
}

export const cloneEntry = section(
  {
    ...workShape,
    ...settingShape,
    after: list(text),
    optional: flag,
    limits,
    item: text,
    each: z.unknown(),
    count: z.unknown(),
  },
  underLimits,
);
export type CloneEntry = z.output<typeof cloneEntry>;

const { commands: _commands, race: _race, ...shapingShape } = workShape;
const { model, personality, tools, output } = settingShape;

export const templateEntry = section({ ...shapingShape, model, personality, tools, output, limits }, underLimits);

export const goalFile = section(
  {
    name: text,
    ...workShape,
    clones: map(
      "clones by name",
      hinted(z.unknown(), { anyOf: [{ type: "string" }, { $ref: "#/definitions/clone" }] }),
    ),
    ...settingShape,
    models: map("model profiles by name", profile),
    workspace: shorthand("path", section({ path: text, mode: oneOf("a workspace mode", WORKSPACE_MODES) })),
    limits,
    vars: variables,
  },
  underLimits,
);
export type GoalFile = z.output<typeof goalFile>;
export type GoalKey = keyof GoalFile | keyof CloneEntry;
