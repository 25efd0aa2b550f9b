import {
  type CloneSpec,
  DEFAULT_SANDBOX,
  isName,
  LEAD,
  type MemorySpec,
  type ModelProfile,
  NAME_RULE,
  privateNamespace,
  type SandboxSpec,
  toName,
} from "@roslin/protocol";
import { itemsOf } from "./items.ts";
import type { At } from "./models.ts";
import { type Groups, resolveOrder } from "./order.ts";
import { readPersonality } from "./personality.ts";
import { fill, isMap, type Scope } from "./placeholders.ts";
import type { Path } from "./problems.ts";
import { type CloneEntry, cloneEntry, type GoalFile, MAX_CLONES, multiples, WORK_KEYS } from "./schema.ts";
import { check, type Reporter } from "./shapes.ts";
import type { ToolReader } from "./tools.ts";

/** What the clones of one file have in common. */
export interface Setting extends Reporter {
  /** The goal's. */
  name: string;
  file: GoalFile;
  tools: ToolReader;
  instructions(path: string): string;
  scope: Scope;
  sandboxKind: SandboxSpec["kind"] | undefined;
  approve: string[] | undefined;
  isChat: boolean;
  workspace(): string;
  model(name: string): ModelProfile;
  prompts(folder: string | undefined): string;
  at: At;
}

/** Every clone that a file describes, with `each` and `count` expanded, and the lead last. */
export function readRoster(entries: Record<string, unknown>, setting: Setting): CloneSpec[] {
  const groups: Groups = new Map();
  const hasLead = setting.isChat || hasWork(setting.file);
  const names = new Set(hasLead ? [LEAD] : []);
  for (const [group, entry] of Object.entries(entries)) {
    const clones = readGroup(group, typeof entry === "string" ? { goal: entry } : (entry ?? {}), setting);
    groups.set(group, clones);
    const problem = namingProblem(group, clones, names);
    if (problem) setting.error(["clones", group], problem, "key");
    if (names.size > MAX_CLONES) return [];
  }
  resolveOrder(groups, setting);

  const clones = [...groups.values()].flat();
  if (hasLead) {
    // At the top, these two belong to the swarm.
    const { model: _model, limits: _limits, ...own } = setting.file;
    clones.push({ ...toSpec(LEAD, own, null, [], setting), last: true, stays: setting.isChat });
    if (setting.isChat && own.check)
      setting.error(["check"], "A chat has no end at which to run a check. Remove it.", "key");
  } else if (groups.size === 0) {
    setting.error([], 'There is nothing to do. Add a "goal", or "clones" that have goals.');
  } else {
    const stray = Object.entries(setting.file).find(([key, value]) => WORK_KEYS.includes(key) && value !== undefined);
    if (stray) setting.error([stray[0]], 'This describes the lead, which has no "goal". Add one, or move this.', "key");
  }
  return clones;
}

/** What the file gives a clone that says nothing of its own. */
export function readDefaults(setting: Setting): CloneSpec {
  return toSpec("", {}, null, [], setting);
}

function namingProblem(group: string, clones: CloneSpec[], taken: Set<string>): string | undefined {
  const names = new Set([group, ...clones.map((clone) => clone.name)]);
  // Names become folders, and some file systems cannot tell "A" from "a".
  const clash = [...names].find((name) => taken.has(name.toLowerCase()));
  for (const name of names) taken.add(name.toLowerCase());
  if (![...names].every(isName)) return `A clone's name is ${NAME_RULE}. Try "${toName(group, "clone")}".`;
  if (clash?.toLowerCase() === LEAD)
    return `The goal at the top already makes a clone named "${LEAD}". Rename this one.`;
  if (clash !== undefined) return `Another clone is already named "${clash}". Rename this one.`;
  return taken.size > MAX_CLONES ? `A goal file may make up to ${MAX_CLONES} clones. Split the work.` : undefined;
}

function readGroup(group: string, entry: unknown, setting: Setting): CloneSpec[] {
  const path = ["clones", group];
  const typed = isMap(entry) ? { each: entry.each, count: entry.count } : {};
  const many = check(multiples, fill(typed, path, setting.scope, setting), path, setting);
  const items = many && setting.at([...path, "each"], () => itemsOf(many, setting.workspace));
  if (items === undefined) return [];

  const clones: CloneSpec[] = [];
  for (const [at, item] of (items ?? [null]).slice(0, MAX_CLONES).entries()) {
    const rest = isMap(entry) ? { ...entry, each: undefined } : entry;
    const parsed = check(cloneEntry, fill(rest, path, { ...setting.scope, item }, setting), path, setting);
    if (!parsed) return [];
    if (!hasWork(parsed)) setting.error(path, 'This clone has nothing to do. Give it a "goal" or "commands".', "key");
    clones.push(toSpec(items ? `${group}-${at + 1}` : group, parsed, item, path, setting));
  }
  return clones;
}

function hasWork({ goal, goals, commands, check }: Pick<CloneEntry, "goal" | "goals" | "commands" | "check">): boolean {
  return [goal, goals, commands, check].flat().some((text) => text?.trim());
}

function toSpec(name: string, entry: CloneEntry, item: string | null, path: Path, setting: Setting): CloneSpec {
  const { file } = setting;
  const modelAt = (where: Path, typed: string | undefined) =>
    typed === undefined ? null : (setting.at(where, () => setting.model(typed)) ?? null);
  /** Where the value that this clone takes for `key` was written. */
  const origin = (key: keyof CloneEntry) => (entry[key] === undefined ? [key] : [...path, key]);
  const { instructions } = entry;
  const embeddings = modelAt(origin("embeddings"), entry.embeddings ?? file.embeddings);
  const tools = setting.at(origin("tools"), () => setting.tools.tools(entry.tools ?? file.tools));
  const mcp = setting.at(origin("mcp"), () => setting.tools.servers(entry.mcp ?? file.mcp, origin("mcp"), setting));
  const sandbox = { ...DEFAULT_SANDBOX, ...file.sandbox, ...entry.sandbox };
  return {
    name,
    goals: [...(entry.goal ?? []), ...(entry.goals ?? [])].map((goal) => goal.trim()).filter(Boolean),
    role: entry.role?.trim() || null,
    personality: readPersonality(entry.personality ?? file.personality, origin("personality"), setting),
    attributes: entry.attributes ?? [],
    constraints: entry.constraints ?? [],
    instructions:
      (instructions && setting.at([...path, "instructions"], () => setting.instructions(instructions))) || null,
    setup: entry.setup ?? file.setup ?? [],
    commands: entry.commands ?? [],
    check: entry.check?.trim() || null,
    after: entry.after ?? [],
    last: false,
    stays: false,
    optional: entry.optional ?? false,
    item,
    model: modelAt([...path, "model"], entry.model),
    utilityModel: modelAt(origin("utility_model"), entry.utility_model ?? file.utility_model),
    fallback: (entry.fallback ?? file.fallback ?? []).flatMap((typed) => modelAt(origin("fallback"), typed) ?? []),
    inherits: null,
    base: null,
    on: entry.on ?? file.on ?? [],
    sandbox: {
      ...sandbox,
      kind: setting.sandboxKind ?? sandbox.kind,
      env: { ...file.sandbox?.env, ...entry.sandbox?.env },
    },
    approve: setting.approve ?? entry.approve ?? file.approve ?? [],
    memory: memoryOf(entry.memory ?? file.memory, setting.name, String(path[1] ?? name), item),
    embeddings: embeddings?.provider === "none" ? null : embeddings,
    tools: { without: [], modules: [], ...tools, mcp: mcp ?? {} },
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
  return { own: common ?? privateNamespace(goal, group, item), superior: null, isPrivate: common === null };
}
