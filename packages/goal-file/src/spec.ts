import {
  type CloneSpec,
  DEFAULT_SANDBOX,
  type Item,
  type MemorySpec,
  privateNamespace,
  whyAgentUnfit,
  whyUnenforced,
} from "@roslin/protocol";
import type { ReadContext } from "./context.ts";
import type { CloneEntry } from "./keys.ts";
import { isPersonalityList, readPersonality } from "./personality.ts";
import type { Path } from "./problems.ts";

/** Builds one clone's spec. Its entry overrides the defaults at the top of the file. */
export function toCloneSpec(
  name: string,
  entry: CloneEntry,
  item: Item | null,
  path: Path,
  context: ReadContext,
): CloneSpec {
  const { file } = context;
  const modelAt = (where: Path, typed: string | undefined) =>
    typed === undefined ? null : (context.tryAt(where, () => context.model(typed)) ?? null);
  /** Where the value that this clone takes for `key` was written. */
  const origin = (key: keyof CloneEntry) => (entry[key] === undefined ? [key] : [...path, key]);
  const { instructions, result: { schema } = {} } = entry;
  if (entry.result && !schema) context.error([...path, "result"], 'This needs a "schema": a JSON Schema, or its file.');
  const embeddings = modelAt(origin("embeddings"), entry.embeddings ?? file.embeddings);
  const tools = context.tryAt(origin("tools"), () => context.tools.tools(entry.tools ?? file.tools));
  const mcp = context.tryAt(origin("mcp"), () => context.tools.servers(entry.mcp ?? file.mcp, origin("mcp"), context));
  // A list of personalities at the top of the file is for the lead's race, and is not a default.
  const usual = file.race && isPersonalityList(file.personality) ? undefined : file.personality;
  const sandbox = { ...DEFAULT_SANDBOX, ...file.sandbox, ...entry.sandbox };
  const [usualLists, lists] = [file.sandbox?.network, sandbox.network];
  // A clone that sets `allow` does not thereby lift the file's `only`.
  if (typeof usualLists === "object" && typeof lists === "object") sandbox.network = { ...usualLists, ...lists };
  sandbox.kind = context.sandboxKind ?? sandbox.kind;
  const unenforced = name !== "" && whyUnenforced(sandbox);
  if (unenforced) context.error(origin("sandbox"), unenforced);
  const protect = [...new Set([...(file.protect ?? []), ...(entry.protect ?? [])])];
  const skillsAt = (where: Path, folders: string[] = []) =>
    folders.flatMap((folder) => context.tryAt([...where, "skills"], () => context.skills(folder)) ?? []);
  const skills = [...new Set([...skillsAt([], file.skills), ...skillsAt(path, entry.skills)])];
  // A list at the top of the file is for the lead's race, as one of personalities is.
  const [agent] = context.agent ?? entry.agent ?? (file.agent?.length === 1 ? file.agent : []);
  const spec: CloneSpec = {
    name,
    goals: [...(entry.goal ?? []), ...(entry.goals ?? [])].map((goal) => goal.trim()).filter(Boolean),
    role: entry.role?.trim() || null,
    personality: readPersonality(entry.personality ?? usual, origin("personality"), context),
    attributes: entry.attributes ?? [],
    constraints: entry.constraints ?? [],
    instructions:
      (instructions && context.tryAt([...path, "instructions"], () => context.instructions(instructions))) || null,
    ...(skills.length > 0 && { skills }),
    setup: entry.setup ?? file.setup ?? [],
    commands: entry.commands ?? [],
    check: entry.check?.trim() || null,
    result: (schema && context.tryAt([...path, "result", "schema"], () => context.schema(schema))) || null,
    race: null,
    template: context.template(entry.template ?? file.template, origin("template")),
    after: entry.after ?? [],
    last: false,
    isChat: false,
    optional: entry.optional ?? false,
    item: item?.text ?? null,
    ...(agent !== undefined && { agent }),
    model: modelAt([...path, "model"], entry.model?.[0]),
    utilityModel: modelAt(origin("utility_model"), entry.utility_model ?? file.utility_model),
    fallback: (entry.fallback ?? file.fallback ?? []).flatMap((typed) => modelAt(origin("fallback"), typed) ?? []),
    inherits: null,
    base: null,
    on: entry.on ?? file.on ?? [],
    sandbox: { ...sandbox, env: { ...file.sandbox?.env, ...entry.sandbox?.env } },
    ...(protect.length > 0 && { protect }),
    approve: context.approve ?? entry.approve ?? file.approve ?? [],
    memory: memoryOf(
      entry.memory ?? file.memory,
      context.name,
      String(path[1] ?? name),
      item && (item.key ?? item.text),
    ),
    embeddings: embeddings?.provider === "none" ? null : embeddings,
    tools: { without: [], modules: [], functions: [], ...tools, mcp: mcp ?? {} },
    web: { ...file.web, ...entry.web },
    output: entry.output ?? file.output ?? "trim",
    prompts: context.tryAt(origin("prompts"), () => context.prompts(entry.prompts ?? file.prompts)) ?? "",
    limits: entry.limits ?? {},
  };
  const unfit = name !== "" && whyAgentUnfit({ ...spec, isChat: context.isChat && path.length === 0 });
  if (unfit) context.error(origin("agent"), unfit);
  const hasLogin = agent?.login || spec.template?.agent?.login;
  const unheld = hasLogin && (["usd", "tokens"] as const).find((key) => spec.limits[key] || context.limits[key]);
  if (unheld) {
    const fix = 'Limit "steps" or "time" instead, or remove "login".';
    context.error(
      origin("agent"),
      `With its own login, an agent spends where Roslin cannot stop it, so the "${unheld}" limit cannot be kept. ${fix}`,
    );
  }
  return spec;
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
