import { createHash } from "node:crypto";
import { parse as parsePath } from "node:path";
import { isObject, RoslinError } from "@roslin/base";
import {
  DEFAULT_BUDGET,
  DEFAULT_LIMITS,
  type Limits,
  NO_FILES,
  type NotifyTarget,
  type Origin,
  type Submission,
  type SwarmSpec,
  type ToolDefinition,
  toName,
} from "@roslin/protocol";
import { parseDocument } from "yaml";
import { agent, ONE_AGENT_ONLY } from "./agent.ts";
import { approval } from "./approval.ts";
import { Blobs } from "./blobs.ts";
import { ONE_MODEL_ONLY, readClones } from "./clones.ts";
import type { ReadContext } from "./context.ts";
import { GoalDocument } from "./document.ts";
import { fromAutoGpt, isAutoGpt } from "./foreign/auto-gpt.ts";
import { type GoalFile, goalFile } from "./keys.ts";
import { chooseModel, findModel, readProfiles } from "./models.ts";
import { notifyOfEnvironment, readNotifyFlag, requireNotInVars, requireOutside, startingIn } from "./notify.ts";
import {
  type Overrides,
  readEffortFlag,
  readLimits,
  readOverride,
  readSampleFlag,
  readSandboxFlag,
} from "./overrides.ts";
import { type Local, localPath, readNamedFile, requireLocal } from "./paths.ts";
import { escapePlaceholders, fillPlaceholders, type Scope } from "./placeholders.ts";
import type { Path } from "./problems.ts";
import { PromptSets } from "./prompts.ts";
import { compileSchema } from "./results.ts";
import { variables } from "./schema.ts";
import { parseAt } from "./shapes.ts";
import { SkillSets } from "./skills.ts";
import { toCloneSpec } from "./spec.ts";
import { TemplateReader } from "./template.ts";
import { ToolReader } from "./tools.ts";
import { requireTrustedPlaceholders } from "./trust.ts";
import { readWorkspaceMode, workspaceOf } from "./workspace.ts";

const MAX_INSTRUCTIONS_CHARS = 64_000;

export interface GoalSource {
  text: string;
  /** How errors name the file. Without its extension, it is also the goal's default name. */
  file: string;
  /** Null for a goal that did not come from this machine: it may not name files or read variables. */
  local: Local;
  overrides?: Overrides;
  /** The absolute path that the text was read from. */
  path?: string;
  /** The file describes a chat, whose lead needs no goal. */
  isChat?: boolean;
  /** The goal is for a cluster, whose workers do not have this machine's packages, so tool modules bundle theirs. */
  isForCluster?: boolean;
  /** The functions that `tools` can name as `NAME()`. */
  functions?: ToolDefinition[];
}

export interface Goal extends Submission {
  warnings: string[];
  /** The memories that the lead starts with. */
  memories?: string[];
  /** Undefined if nothing says where notifications go. */
  notify?: NotifyTarget[];
}

/** Throws `bad_input`, with the file, line, column, cause and fix of each fault. */
export function readGoal(source: GoalSource): Goal {
  const { local, overrides = {} } = source;
  const flags = flagsToStore(overrides);
  const document = new GoalDocument(source.file, source.text);
  const { file, entries, scope } = readTop(document, source);
  const blobs = new Blobs();
  const prompts = new PromptSets(blobs, local?.guard);
  const skills = new SkillSets(blobs);
  const templates = new TemplateReader(local);
  const name = goalName(file.name ?? parsePath(source.file).name);
  const tryAt = <T>(path: Path, action: () => T) => {
    try {
      return action();
    } catch (error) {
      if (!(error instanceof RoslinError)) throw error;
      document.error(path, error.message);
      return undefined;
    }
  };

  const tools = new ToolReader(local, blobs, source.isForCluster ?? false, source.functions ?? []);
  const workspace = overrides.workspace ?? tryAt(["workspace"], () => workspaceOf(file, local));
  const models = readProfiles(file.models ?? {}, local, tryAt);
  const limits = { ...file.limits, ...readLimits(overrides.limits) };
  const context: ReadContext = {
    name,
    file,
    scope,
    tools,
    instructions: (typed) => blobs.add(readInstructions(localPath(typed, local), local), localPath(typed, local)),
    store: (text) => blobs.add(text),
    skills: (folder) => skills.add(localPath(folder, local)),
    schema: (typed) => readSchema(typed, local),
    template: (typed, path) => templates.template(typed, path, context),
    tryAt,
    error: (...report) => document.error(...report),
    limits,
    agent: overrides.agent === undefined ? undefined : [readOverride("--agent", agent, overrides.agent) ?? null],
    sandboxKind: readSandboxFlag(overrides.sandbox),
    approve: flags.approve?.flatMap((typed) => readOverride("--approve", approval, typed) ?? []),
    isChat: source.isChat ?? false,
    branch: overrides.branch ?? file.workspace?.branch,
    folder: local?.folder ?? null,
    guard: local?.guard,
    workspace: () => workspace ?? requireLocal(local).cwd,
    model: (name) => findModel(name, models, local),
    prompts: (folder) => prompts.add(folder === undefined ? null : localPath(folder, local)),
  };
  const [inFile, ...others] = file.model ?? [];
  if (others.length > 0 && !file.race) document.error(["model"], ONE_MODEL_ONLY);
  if ((file.agent?.length ?? 0) > 1 && !file.race) document.error(["agent"], ONE_AGENT_ONLY);
  const written = inFile === undefined ? undefined : tryAt(["model"], () => context.model(inFile));
  const model = chooseModel(overrides, written, models, local);
  const { clones, groups } = readClones(entries, context);
  const defaults = toCloneSpec("", {}, null, [], context);
  const patterns = groups.flatMap((group) => group.patterns ?? []);
  const { mode, ...delivery } = readWorkspaceMode(
    file.workspace ?? {},
    overrides.branch,
    [...clones, ...patterns],
    context,
  );
  document.problems.throwIfAny();
  const sample = readSampleFlag(overrides.sample);
  if (sample !== undefined && groups.length === 0)
    throw new RoslinError(
      "bad_input",
      '--sample runs part of a list, and no clone of this goal has "each" or "count".',
    );

  const notify = notifyTargetsOf(source, file);
  if (local) requireOutside(workspace ?? null, notify ?? [], local.env);
  if (JSON.stringify(Object(document.value).notify ?? "").includes("vars."))
    requireNotInVars(scope.vars, file.notify ?? []);
  const sources = [source.path ?? [], Object.values(blobs.paths), templates.files, [...tools.sources]].flat();
  const spec = {
    name,
    // Goals that come over the API have no folder, so they are told apart by their names, or else by their texts.
    project: local ? undefined : { machine: "", folder: file.name === undefined ? digestOf(source.text) : "" },
    workspace: {
      path: workspace ?? null,
      machine: null,
      hidden: [],
      readOnly: [...new Set(sources)],
      mode,
      ...delivery,
      origin: local && mode === "shared" ? null : NO_FILES,
    },
    model,
    models,
    effort: readEffortFlag(overrides.effort),
    ...withDefaults(limits),
    vars: scope.vars,
    debug: overrides.debug ?? false,
    clones,
    ...(groups.length > 0 && { groups }),
    sample,
    defaults,
    origin: {
      file: source.path ?? null,
      digest: digestOf(source.text),
      env: scope.read,
      paths: blobs.paths,
      flags,
    },
  };
  return {
    spec,
    blobs: blobs.byHash,
    notify,
    warnings: [...document.problems.warnings, ...templates.warnings, ...skills.warnings],
  };
}

/** The flags with which `resume --file` reads a changed goal file. */
function flagsToStore({ agent, sandbox, branch, check, approve, vars, limits, notify }: Overrides): Origin["flags"] {
  const patterns = typeof approve === "string" ? [approve] : approve;
  return {
    agent,
    sandbox,
    branch,
    check,
    approve: patterns,
    vars,
    limits,
    ...(notify !== undefined && { hasNotify: true }),
  };
}

/** The flag comes first, then the file, then the environment. A chat ignores that, since its user is there already. */
function notifyTargetsOf({ local, overrides, isChat }: GoalSource, file: GoalFile): NotifyTarget[] | undefined {
  return (
    readNotifyFlag(overrides?.notify, local?.cwd) ??
    startingIn(local?.folder, file.notify) ??
    (local && !isChat ? notifyOfEnvironment(local) : undefined)
  );
}

/** A name has only Latin letters. A hash replaces others, or such goals would get one name and share memories. */
function goalName(typed: string): string {
  const name = toName(typed, "goal");
  return /[^\P{L}\p{sc=Latin}]/u.test(typed) ? `${name}-${digestOf(typed.trim().normalize()).slice(0, 6)}` : name;
}

export function digestOf(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 16);
}

/** Reads everything except the clones, whose placeholders can only be filled item by item. */
function readTop(document: GoalDocument, { local, overrides }: GoalSource) {
  const top = isAutoGpt(document.value) ? escapePlaceholders(fromAutoGpt(document, false)) : (document.value ?? {});
  if (!isObject(top)) document.error([], 'A goal file is a map of keys. The smallest is one line: "goal: what to do".');
  if (local) requireTrustedPlaceholders(top, local.env, Object.keys(overrides?.vars ?? {}));
  const { clones, vars: typedVars, notify: targets, ...rest } = isObject(top) ? top : {};

  const outer: Scope = { vars: {}, env: local?.env ?? null, guard: local?.guard, item: null, read: {} };
  const given = readOverride("--var", variables, overrides?.vars) ?? {};
  const own = isObject(typedVars)
    ? { ...typedVars, ...Object.fromEntries(Object.keys(given).map((name) => [name, ""])) }
    : typedVars;
  const vars = parseAt(variables, fillPlaceholders(own ?? {}, ["vars"], outer, document), ["vars"], document);
  const scope = { ...outer, vars: { ...vars, ...given } };

  // The variables that a goal reads are stored with its swarm, and a webhook's URL must not be.
  const notify =
    overrides?.notify === undefined
      ? fillPlaceholders(targets, ["notify"], { ...scope, read: {} }, document)
      : undefined;
  const filled = { ...(fillPlaceholders(rest, [], scope, document) as object), clones, notify };
  const file = parseAt(goalFile, filled, [], document);
  if (!file) document.problems.throwIfAny();
  if (file && overrides?.check !== undefined) file.check = overrides.check;
  return { file: file ?? {}, entries: file?.clones ?? {}, scope };
}

function readInstructions(path: string, local: Local): string {
  const text = readNamedFile(path, local?.guard).trim();
  if (text.length <= MAX_INSTRUCTIONS_CHARS) return text;
  const fix = "Put the rest in the workspace, or in memory with `roslin memory add`.";
  throw new RoslinError(
    "too_large",
    `${path} has over ${MAX_INSTRUCTIONS_CHARS} characters, and goes into every request. ${fix}`,
  );
}

function readSchema(typed: string | Record<string, unknown>, local: Local): Record<string, unknown> {
  const schema: unknown = typeof typed === "string" ? parseSchemaFile(localPath(typed, local), local) : typed;
  if (!isObject(schema)) throw new RoslinError("bad_input", `${typed} is not a JSON Schema, which has to be a map.`);
  compileSchema(schema);
  return schema;
}

function parseSchemaFile(path: string, local: Local): unknown {
  const { errors, contents } = parseDocument(readNamedFile(path, local?.guard));
  if (errors[0])
    throw new RoslinError("bad_input", `${path} is neither JSON nor YAML: ${errors[0].message.split(":")[0]}.`);
  return contents?.toJSON();
}

function withDefaults(given: Partial<Limits>): Pick<SwarmSpec, "limits" | "hasDefaultBudget"> {
  if (given.usd === undefined && given.tokens === undefined)
    return { limits: { ...DEFAULT_LIMITS, ...given }, hasDefaultBudget: true };
  return { limits: { ...DEFAULT_LIMITS, usd: null, tokens: given.usd ? null : DEFAULT_BUDGET.tokens, ...given } };
}
