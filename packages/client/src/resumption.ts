import { RoslinError } from "@roslin/base";
import { chooseModel } from "@roslin/goal-file";
import type { CloneSpec, ResumeChanges, Revision, SwarmSpec } from "@roslin/protocol";
import { cloneOf, type SwarmState, switchModel } from "@roslin/state";
import type { Context } from "./context.ts";
import { loadGoalFile } from "./goals.ts";
import type { Crew } from "./pair.ts";

export interface ResumeOptions extends Omit<ResumeChanges, "model" | "revision"> {
  /** As for `run`: PROVIDER/ID, or a profile of the swarm's goal. */
  model?: string;
  baseUrl?: string;
  /** A changed goal file to adopt. It is read with the flags that the swarm began with, and then `vars`. */
  file?: string;
  vars?: Record<string, string>;
  /** A new goal for the target clone, or for the lead, with its new check. */
  goal?: string;
  check?: string;
  detach?: boolean;
  /** The node that is to serve its functions from now on. */
  caller?: string;
}

/** What a person's options ask the supervisor to change. A new model is put into `state` too. */
export function changesFor(
  context: Context,
  state: SwarmState,
  clone: string | null,
  options: ResumeOptions,
): ResumeChanges {
  const { model: named, baseUrl, failed, limits, debug } = options;
  const { cwd, env } = context;
  const revision = revisionFor(context, state, options);
  const profiles = revision?.type === "file" ? revision.spec.models : state.spec.models;
  const current = (clone === null ? null : cloneOf(state, clone).spec.model) ?? state.spec.model ?? undefined;
  const model =
    (named || baseUrl) && chooseModel({ model: named, baseUrl }, current, profiles, { folder: cwd, cwd, env });
  if (model) switchModel(state, clone, model);
  return { failed, limits, debug, revision, model: model || undefined };
}

function revisionFor(
  context: Context,
  { spec }: SwarmState,
  { file, vars, goal, check }: ResumeOptions,
): Revision | undefined {
  const refuse = (message: string) => new RoslinError("bad_input", message);
  if (file !== undefined && goal !== undefined) throw refuse("Give --file or --goal, not both.");
  if (check !== undefined && goal === undefined) throw refuse("--check goes with --goal.");
  if (vars !== undefined && file === undefined) throw refuse("--var goes with --file.");
  if (goal !== undefined) return { type: "words", goal, check: check?.trim() || null };
  if (file === undefined) return undefined;
  const { flags } = spec.origin;
  const overrides = { ...flags, vars: { ...flags.vars, ...vars }, workspace: spec.workspace.path ?? undefined };
  const { warnings, spec: changed, blobs } = loadGoalFile(context, file, overrides, spec.clones.at(-1)?.isChat);
  for (const warning of warnings) context.progress(warning);
  return { type: "file", spec: changed, blobs };
}

/** Checks the models and sandboxes of what is left to do, so that those of a finished clone are not asked for. */
export async function prepareRemainder(crew: Crew, state: SwarmState, { failed, limits, revision }: ResumeChanges) {
  const isLeft = ({ status }: { status: string }) => failed && status !== "succeeded";
  const clones = [...state.clones.values()]
    .filter(({ outcome }) => !outcome || isLeft(outcome))
    .map(({ spec }) => spec);
  const spec: SwarmSpec = { ...state.spec, limits: { ...state.limits, ...limits } };
  await crew.prepare({ ...spec, clones: [...clones, ...newWork(state, revision)] });
}

function newWork({ clones, spec }: SwarmState, revision: Revision | undefined): CloneSpec[] {
  if (revision?.type === "file") return revision.spec.clones.filter(({ name }) => !clones.has(name));
  return revision ? spec.clones.slice(-1).map((last) => ({ ...last, goals: [revision.goal], commands: [] })) : [];
}
