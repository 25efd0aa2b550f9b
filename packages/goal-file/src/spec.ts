import { type CloneSpec, DEFAULT_SANDBOX, type MemorySpec, privateNamespace, whyUnenforced } from "@roslin/protocol";
import type { Setting } from "./context.ts";
import { isLineUp, readPersonality } from "./personality.ts";
import type { Path } from "./problems.ts";
import type { CloneEntry } from "./schema.ts";

/** One clone: what its entry says, over what the top of the file does. */
export function toSpec(name: string, entry: CloneEntry, item: string | null, path: Path, setting: Setting): CloneSpec {
  const { file } = setting;
  const modelAt = (where: Path, typed: string | undefined) =>
    typed === undefined ? null : (setting.at(where, () => setting.model(typed)) ?? null);
  /** Where the value that this clone takes for `key` was written. */
  const origin = (key: keyof CloneEntry) => (entry[key] === undefined ? [key] : [...path, key]);
  const { instructions, result: { schema } = {} } = entry;
  if (entry.result && !schema) setting.error([...path, "result"], 'This needs a "schema": a JSON Schema, or its file.');
  const embeddings = modelAt(origin("embeddings"), entry.embeddings ?? file.embeddings);
  const tools = setting.at(origin("tools"), () => setting.tools.tools(entry.tools ?? file.tools));
  const mcp = setting.at(origin("mcp"), () => setting.tools.servers(entry.mcp ?? file.mcp, origin("mcp"), setting));
  // Those that the top of the file lists for its race belong to the racers alone.
  const usual = file.race && isLineUp(file.personality) ? undefined : file.personality;
  const sandbox = { ...DEFAULT_SANDBOX, ...file.sandbox, ...entry.sandbox };
  sandbox.kind = setting.sandboxKind ?? sandbox.kind;
  const unenforced = name !== "" && whyUnenforced(sandbox);
  if (unenforced) setting.error(origin("sandbox"), unenforced);
  return {
    name,
    goals: [...(entry.goal ?? []), ...(entry.goals ?? [])].map((goal) => goal.trim()).filter(Boolean),
    role: entry.role?.trim() || null,
    personality: readPersonality(entry.personality ?? usual, origin("personality"), setting),
    attributes: entry.attributes ?? [],
    constraints: entry.constraints ?? [],
    instructions:
      (instructions && setting.at([...path, "instructions"], () => setting.instructions(instructions))) || null,
    setup: entry.setup ?? file.setup ?? [],
    commands: entry.commands ?? [],
    check: entry.check?.trim() || null,
    result: (schema && setting.at([...path, "result", "schema"], () => setting.schema(schema))) || null,
    race: null,
    template: setting.template(entry.template ?? file.template, origin("template")),
    after: entry.after ?? [],
    last: false,
    isChat: false,
    optional: entry.optional ?? false,
    item,
    model: modelAt([...path, "model"], entry.model?.[0]),
    utilityModel: modelAt(origin("utility_model"), entry.utility_model ?? file.utility_model),
    fallback: (entry.fallback ?? file.fallback ?? []).flatMap((typed) => modelAt(origin("fallback"), typed) ?? []),
    inherits: null,
    base: null,
    on: entry.on ?? file.on ?? [],
    sandbox: {
      ...sandbox,
      env: { ...file.sandbox?.env, ...entry.sandbox?.env },
    },
    approve: setting.approve ?? entry.approve ?? file.approve ?? [],
    memory: memoryOf(entry.memory ?? file.memory, setting.name, String(path[1] ?? name), item),
    embeddings: embeddings?.provider === "none" ? null : embeddings,
    tools: { without: [], modules: [], functions: [], ...tools, mcp: mcp ?? {} },
    web: { ...file.web, ...entry.web },
    output: entry.output ?? file.output ?? "trim",
    prompts: setting.at(origin("prompts"), () => setting.prompts(entry.prompts ?? file.prompts)) ?? "",
    limits: entry.limits ?? {},
  };
}

function memoryOf(
  { mode = "private", namespace }: CloneEntry["memory"] = {},
  goal: string,
  group: string,
  item: string | null,
): MemorySpec | null {
  if (mode === "off") return null;
  const common = namespace ?? (mode === "shared" ? goal : null);
  return {
    own: common ?? privateNamespace(goal, group, item),
    superior: null,
    isPrivate: common === null,
    ...(namespace && { isNamed: true }),
  };
}
