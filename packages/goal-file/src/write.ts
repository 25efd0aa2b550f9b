import { relative } from "node:path";
import { ACTIVE_CHARACTERS } from "@roslin/base";
import {
  BUILT_IN_TOOLS,
  type CloneSpec,
  DEFAULT_BUDGET,
  DEFAULT_LIMITS,
  DEFAULT_SANDBOX,
  EVERYTHING,
  type Limits,
  type McpServer,
  type ModelProfile,
  modelName,
  plannedChildren,
  refinementOf,
  type SandboxSpec,
  type Step,
  type SwarmSpec,
  type Template,
  type ToolsSpec,
} from "@roslin/protocol";
import { Document, visit } from "yaml";
import { toAgentKeys } from "./agent.ts";
import { type CloneEntry, SETTING_KEYS } from "./keys.ts";
import { escapePlaceholders } from "./placeholders.ts";

type Keys = Record<string, unknown>;

const INVISIBLE = new RegExp(`${ACTIVE_CHARACTERS.source}|[\\u00a0\\u2028\\u2029\\ufeff]`, "gu");

/** The values of `usd` and `tokens` that a goal file would have without saying so. */
function impliedBudget({ limits: { usd, tokens }, hasDefaultBudget }: SwarmSpec): Partial<Limits> {
  const isDefault =
    hasDefaultBudget &&
    (usd === DEFAULT_BUDGET.usd ? tokens === null : usd === null && tokens === DEFAULT_BUDGET.tokens);
  return isDefault ? { usd, tokens } : { usd: null, tokens: usd ? null : undefined };
}

/** The keys of a goal file in `folder` that reads back as this spec. Default values are left out. */
export function toGoalKeys(spec: SwarmSpec, folder: string): Keys {
  const writer = new Writer(spec, folder);
  const { name, workspace, vars, limits } = spec;
  const top = withoutEmpty({
    name,
    workspace:
      workspace.mode === "shared"
        ? writer.path(workspace.path)
        : withoutEmpty({ path: writer.path(workspace.path), mode: workspace.mode, check: workspace.check }),
    model: writer.model(spec.model),
    vars,
    limits: toLimits(differing(limits, { ...DEFAULT_LIMITS, ...impliedBudget(spec) })),
  });
  const lead = spec.clones.find(({ last }) => last);
  const others = spec.clones.filter((clone) => clone !== lead);
  const withChildren = (clone: CloneSpec): CloneSpec[] => [clone, ...plannedChildren(clone).flatMap(withChildren)];
  const entries = new Map(spec.clones.flatMap(withChildren).map((clone) => [clone.name, writer.keys(clone)]));
  const all = [...entries.values()];
  // The lead's setup becomes the default, so a clone that has none must say so with an empty list.
  const leadsSetup = entries.get(lead?.name ?? "")?.setup;
  for (const keys of leadsSetup ? all : []) keys.setup ??= [];
  const common = SETTING_KEYS.filter((key) => key !== "model" && all.every((keys) => isSame(keys[key], all[0]?.[key])));
  const only = (keys: Keys = {}, isCommon: boolean) =>
    Object.fromEntries(Object.entries(keys).filter(([key]) => common.includes(key) === isCommon));

  // At the top of the file, settings are every clone's defaults, and the model and limits are the swarm's. So a lead
  // that has its own is written as an ordinary clone that starts after the others.
  const own = only(entries.get(lead?.name ?? ""), false);
  const isAtTop = Object.keys(own).every((key) => key === "setup" || (!SETTING_KEYS.includes(key) && key !== "limits"));
  if (lead && isAtTop) entries.delete(lead.name);
  else if (lead) entries.set(lead.name, withoutEmpty({ after: others.map((clone) => clone.name), ...own }));
  const clones = Object.fromEntries([...entries].map(([each, keys]) => [each, only(keys, false)]));
  const keys = escapePlaceholders(
    withoutEmpty({ ...top, models: writer.profiles, ...only(all[0], true), clones, ...(isAtTop && own) }),
  );
  // A branch's placeholders are still to be filled in, so they are not escaped.
  return workspace.branch ? { ...keys, workspace: { ...Object(keys.workspace), branch: workspace.branch } } : keys;
}

/** Every text that YAML or `readGoal` could misread is in quotes, or in a block. */
export function toYaml(keys: Keys, comment: string): string {
  const document = new Document(keys, { aliasDuplicateObjects: false });
  document.commentBefore = comment.replace(/^/gm, " ");
  visit(document, {
    Scalar(key, node) {
      const { value } = node;
      if (typeof value !== "string" || key === "key") return;
      // In a block, invisible characters and trailing spaces would be lost, in parsing or when an editor saves it.
      if (value.search(INVISIBLE) >= 0 || /[ \t]$/m.test(value)) node.type = "QUOTE_DOUBLE";
      else if (!value.includes("\n") && /#|^[[!]/.test(value)) node.type = "QUOTE_SINGLE";
    },
  });
  return document
    .toString({ lineWidth: 0, blockQuote: "literal", doubleQuotedAsJSON: true })
    .replace(INVISIBLE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** The values that a clone has if a key is left out. */
const DEFAULT_KEYS: Keys = { memory: "private", output: "trim", approve: "never", optional: false };

class Writer {
  readonly profiles: Record<string, Keys> = {};

  constructor(
    private readonly spec: SwarmSpec,
    private readonly folder: string,
  ) {
    for (const [name, profile] of Object.entries(spec.models)) this.profiles[name] = this.profile(profile);
  }

  keys(clone: CloneSpec): Keys {
    const { memory, tools, web, approve, template } = clone;
    const common = memory?.own === this.spec.name && !memory.isNamed ? "shared" : { namespace: memory?.own };
    const keys = {
      item: clone.item,
      after: clone.after,
      optional: clone.optional,
      ...this.templateKeys(clone),
      setup: clone.setup,
      commands: clone.commands.map(toStep),
      check: clone.check,
      utility_model: this.model(clone.utilityModel),
      fallback: clone.fallback.map((profile) => this.model(profile)),
      embeddings: this.model(clone.embeddings),
      sandbox: toSandbox(clone.sandbox),
      on: clone.on,
      protect: clone.protect,
      approve: approve.length === 0 ? "never" : approve.includes(EVERYTHING) ? "always" : approve,
      memory: memory ? (memory.isPrivate ? "private" : common) : "off",
      mcp: Object.fromEntries(Object.entries(tools.mcp).map(([name, server]) => [name, toServer(server)])),
      web: snakeCased(web),
      skills: clone.skills?.flatMap((hash) => this.path(this.spec.origin.paths[hash]) ?? []),
      prompts: this.path(this.spec.origin.paths[clone.prompts]),
      template: template && withoutEmpty({ ...this.templateKeys(template, true), check: template.check }),
    } satisfies Record<Exclude<keyof CloneEntry, "race" | "each" | "count">, unknown>;
    return withoutEmpty(differing(keys, DEFAULT_KEYS));
  }

  model(profile: ModelProfile | null | undefined): string | undefined {
    if (!profile) return undefined;
    const keys = this.profile(profile);
    const known = Object.keys(this.profiles).find((name) => isSame(this.profiles[name], keys));
    const isPlain = Object.keys(keys).every(
      (key) => key === "provider" || (key === "id" && profile.provider !== "local"),
    );
    if (known || isPlain) return known ?? modelName(profile);
    const name = `model-${Object.keys(this.profiles).length + 1}`;
    this.profiles[name] = keys;
    return name;
  }

  path(absolute: string | null | undefined): string | undefined {
    return absolute ? relative(this.folder, absolute).replace(/^(?!\.\.\/)/, "./") : undefined;
  }

  /** The keys that a template can have too. */
  private templateKeys({ goals = [], tools, result, ...clone }: Template, isTemplate = false) {
    const paths = tools?.modules.map(({ path }) => this.path(path)) ?? [];
    return {
      role: clone.role,
      goal: goals.length > 1 ? undefined : goals[0],
      goals: goals.length > 1 ? goals : undefined,
      personality: clone.personality,
      attributes: clone.attributes,
      constraints: clone.constraints,
      instructions: this.path(this.spec.origin.paths[clone.instructions ?? ""]),
      agent: clone.agent ? toAgentKeys(clone.agent) : isTemplate && clone.agent === null ? "roslin" : undefined,
      model: this.model(clone.model),
      tools: [...paths, ...(tools ? toToolNames(tools, isTemplate) : [])],
      output: clone.output,
      limits: toLimits(clone.limits ?? {}),
      result: result && { schema: refinementOf(result) ? { ...result, $comment: undefined } : result },
    };
  }

  private profile({ timeoutMs, price, fallback, ...rest }: ModelProfile): Keys {
    return withoutEmpty({
      ...snakeCased(rest),
      timeout: timeoutMs && toDuration(timeoutMs),
      price: price && snakeCased(price),
      fallback: fallback?.map((each) => this.model(each)),
    });
  }
}

function toStep(step: Step): unknown {
  if (typeof step === "string") return step;
  if (step.action === "write") return { write: step.path, content: step.content };
  if (step.action === "edit") return { edit: step.path, old: step.old, new: step.new, ...(step.all && { all: true }) };
  if (step.action === "handover") return { handover: step.text };
  return step.action === "clone" ? { clone: step.child.name } : { wait: step.names };
}

function toLimits(limits: Partial<Limits>): Keys {
  const entries = Object.entries(limits).map(([key, value]) => [
    key.replace(/Ms$/, ""),
    value === null ? "none" : key.endsWith("Ms") && value > 0 ? toDuration(value) : value,
  ]);
  return snakeCased(Object.fromEntries(entries));
}

/** Exact, unlike the durations that are shown to people. */
function toDuration(ms: number): string {
  const units = Object.entries({ h: 3_600_000, m: 60_000, s: 1000 });
  const [unit, size] = units.find(([, each]) => ms % each === 0) ?? ["ms", 1];
  return `${ms / size}${unit}`;
}

function toSandbox(sandbox: SandboxSpec): Keys {
  const { memoryBytes, ports, ...rest } = differing(sandbox, DEFAULT_SANDBOX);
  const toPort = ({ address, outside, inside }: SandboxSpec["ports"][number]) =>
    `${address.includes(":") ? `[${address}]` : address}:${outside}:${inside}`;
  return withoutEmpty({ ...rest, memory: memoryBytes && `${memoryBytes / 1024 ** 2}M`, ports: ports?.map(toPort) });
}

function toServer({ only, except, ...server }: McpServer): Keys {
  return { ...withoutEmpty({ ...server, excludeTools: except }), ...(only && { tools: only }) };
}

function toToolNames({ without, isRelative }: ToolsSpec, isTemplate: boolean): string[] {
  return isTemplate && !isRelative
    ? BUILT_IN_TOOLS.filter((name) => !without.includes(name))
    : without.map((name) => `-${name}`);
}

function snakeCased(value: object): Keys {
  const rename = (key: string) => key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [rename(key), item]));
}

function differing<T extends object>(value: T, usual: object): Partial<T> {
  return Object.fromEntries(
    Object.entries(value).filter(([key, item]) => !isSame(item, (usual as Keys)[key])),
  ) as Partial<T>;
}

function withoutEmpty(keys: Keys): Keys {
  return Object.fromEntries(Object.entries(keys).filter(([, value]) => !isEmpty(value)));
}

function isEmpty(value: unknown): boolean {
  return value === undefined || value === null || (typeof value === "object" && Object.keys(value).length === 0);
}

function isSame(one: unknown, other: unknown): boolean {
  return (isEmpty(one) && isEmpty(other)) || JSON.stringify(one) === JSON.stringify(other);
}
