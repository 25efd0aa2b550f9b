import { isObject, listNames, plural, Redactor, RoslinError } from "@roslin/base";
import { sectionsOf } from "@roslin/protocol";
import { shippedPrompts } from "@roslin/system";
import mustache from "mustache";
import * as z from "zod";

/** LoopGPT's built-in tools. Roslin has an equivalent of each. */
const BUILT_IN =
  /^(GoogleSearch|Browser|SimpleBrowser|(List|Message|Delete|Create)Agents?|(Read|Write|Append|Delete)\w*File|CheckIfFileExists|ListFiles|GetCWD|MakeDirectory|Shell|ExecutePythonFile|(Review|Improve)Code|WriteTests|AddToMemory|AskUser|EvaluateMath)$/;

/** Older versions saved null, or one value, where newer ones save a list. */
const texts = z.preprocess(
  (value) => [value ?? []].flat().map((each) => (typeof each === "string" ? each : JSON.stringify(each))),
  z.array(z.string()).transform((all) => all.filter((each) => each.trim() && each !== "null")),
);

const agent = z.object({
  name: z.string().nullish(),
  description: z.string().nullish(),
  goals: texts,
  constraints: texts,
  temperature: z.number().nullish(),
  model: z.union([z.string(), z.object({ class: z.string().nullish(), model: z.string().nullish() })]).nullish(),
  embedding_provider: z.unknown().optional(),
  tools: z.array(z.object({ class: z.string() })).nullish(),
  progress: texts,
  plan: texts,
  history: z.array(z.unknown()).nullish(),
  sub_agents: z.record(z.string(), z.unknown()).nullish(),
  memory: z.object({ docs: texts }).nullish(),
  staging_tool: z.unknown().optional(),
});

interface ImportedAgent {
  /** The keys of a goal file. */
  keys: Record<string, unknown>;
  /** The agent's plan and progress, which become the lead's instructions. */
  instructions: string;
  memories: string[];
  warnings: string[];
}

export function isLoopGpt(value: unknown): boolean {
  return isObject(value) && value.type === "agent" && "class" in value;
}

/** The file may hold API keys, so no message quotes it. */
export function fromLoopGpt(value: unknown, file: string): ImportedAgent {
  const missing = { goals: null, constraints: null, progress: null, plan: null };
  const { data, error } = agent.safeParse({ ...missing, ...Object(value) });
  if (!data) {
    const faults = error.issues.map(({ path, message }) => `${path.join(".")}: ${message}`).join("; ");
    throw new RoslinError("bad_input", `${file} is not a valid saved LoopGPT agent. ${faults}.`);
  }
  const { name, description, goals, constraints, temperature, plan, progress, history, sub_agents } = data;
  if (goals.length === 0) throw new RoslinError("bad_input", `${file} has nothing to do. Add some "goals" to it.`);

  const model = typeof data.model === "string" ? { model: data.model } : (data.model ?? {});
  const id = /^(OpenAIModel)?$/.test(model.class ?? "") && model.model;
  const keys = apiKeysIn(value);
  const custom = (data.tools ?? []).map((tool) => tool.class).filter((each) => !BUILT_IN.test(each));
  const helpers = Object.keys(sub_agents ?? {});
  const left = [
    !id && model.class && `its model, a ${model.class}, and its temperature. Choose one with --model`,
    custom.length > 0 && `its tools ${listNames(custom)}. Write each as a tool module`,
    helpers.length > 0 && `its ${plural(helpers.length, "sub-agent")}. It can start clones of its own`,
    history?.length && `its history of ${plural(history.length, "message")}. Its plan and progress were`,
    data.staging_tool && "the call that it was about to make",
    data.embedding_provider &&
      'its embeddings. Memories are ranked by their words, unless a goal file sets "embeddings"',
  ];
  const section = sectionsOf(shippedPrompts().guidance ?? "").get("carried") ?? "";
  const view = { plan, progress, hasPlan: plan.length > 0, hasProgress: progress.length > 0 };
  const profile = { id, ...(typeof temperature === "number" && { params: { temperature } }) };
  // The agent may have quoted a key in what it remembers.
  return new Redactor(keys).deep({
    keys: {
      name: name ?? undefined,
      role: description ?? undefined,
      goals,
      constraints,
      ...(id && { models: { loopgpt: profile }, model: "loopgpt" }),
    },
    instructions: mustache.render(section, view, undefined, { escape: String }).trim(),
    memories: data.memory?.docs ?? [],
    warnings: [
      ...(keys.length > 0
        ? [
            `${file} holds ${plural(keys.length, "API key")} in plain text. Roslin dropped them, and reads keys from the environment or .env.`,
          ]
        : []),
      ...left.flatMap((what) => (what ? [`Not carried over from ${file}: ${what}.`] : [])),
    ],
  });
}

/** The API keys at any depth of a saved agent. */
function apiKeysIn(value: unknown): string[] {
  return [...JSON.stringify(value).matchAll(/(?<!\\)"\w*api_key":"([^"]+)"/g)].map(([, key = ""]) => key);
}
