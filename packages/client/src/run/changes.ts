import { RoslinError } from "@roslin/base";
import {
  chooseModel,
  readEffortFlag,
  readLimits,
  readNotifyFlag,
  readSampleFlag,
  requireOutside,
} from "@roslin/goal-file";
import type { CloneSpec, NotifyTarget, ResumeChanges, Revision, SwarmSpec } from "@roslin/protocol";
import { cloneOf, isLocal, type SwarmState, switchModel } from "@roslin/state";
import type { ResumeOptions } from "../api/options.ts";
import { loadGoalFile } from "../goals/load.ts";
import { asTexts } from "../goals/overrides.ts";
import type { SharedSession } from "../shared-session.ts";
import { defaultTargets, subscribe } from "./notify.ts";

/** What the options of a resume ask the supervisor to change. A new model is also applied to `state`. */
export function changesFor(
  shared: SharedSession,
  state: SwarmState,
  clone: string | null,
  options: ResumeOptions,
): ResumeChanges {
  const { model: named, baseUrl, failed, debug } = options;
  const { cwd, env } = shared.context;
  const limits = readLimits(asTexts(options.limits));
  const { revision, targets = readNotifyFlag(options.notify, cwd) ?? defaultTargets(shared.context, state) } =
    revisionFor(shared, state, options);
  const profiles = revision?.type === "file" ? revision.spec.models : state.spec.models;
  const current = (clone === null ? null : cloneOf(state, clone).spec.model) ?? state.spec.model ?? undefined;
  const model =
    (named || baseUrl) && chooseModel({ model: named, baseUrl }, current, profiles, { folder: cwd, cwd, env });
  if (model) switchModel(state, clone, model);
  const sample = readSampleFlag(options.sample);
  const effort = readEffortFlag(options.effort);
  requireOutside(state.spec.workspace.path, targets ?? [], env);
  const notify = targets && subscribe(shared.context, state.key, targets, isLocal(state));
  return { failed, limits, debug, sample, effort, revision, notify, model: model || undefined };
}

/** A changed file is read with the flags that the swarm began with, and then `vars`. */
function revisionFor(
  { context, warn }: SharedSession,
  { spec }: SwarmState,
  { file, vars, goal, check, notify }: ResumeOptions,
): { revision?: Revision; targets?: NotifyTarget[] } {
  const refuse = (message: string) => new RoslinError("bad_input", message);
  if (file !== undefined && goal !== undefined) throw refuse("Give --file or --goal, not both.");
  if (check !== undefined && goal === undefined) throw refuse("--check goes with --goal.");
  if (vars !== undefined && file === undefined) throw refuse("--var goes with --file.");
  if (goal !== undefined) return { revision: { type: "words", goal, check: check?.trim() || null } };
  if (file === undefined) return {};
  const { flags } = spec.origin;
  const overrides = {
    ...flags,
    notify,
    vars: { ...flags.vars, ...asTexts(vars) },
    workspace: spec.workspace.path ?? undefined,
  };
  const {
    warnings,
    spec: changed,
    blobs,
    notify: targets,
  } = loadGoalFile(context, file, overrides, spec.clones.at(-1)?.isChat);
  for (const warning of warnings) warn(warning);
  // The choice between the two default budgets is not a change of the file.
  const { usd, tokens } = spec.hasDefaultBudget && changed.hasDefaultBudget ? spec.limits : changed.limits;
  return {
    revision: { type: "file", spec: { ...changed, limits: { ...changed.limits, usd, tokens } }, blobs },
    targets: flags.hasNotify && notify === undefined ? undefined : targets,
  };
}

/** The spec of what is left to do, so that the models and sandboxes of finished clones are not required. */
export function remainingWork(state: SwarmState, { failed, limits, revision }: ResumeChanges): SwarmSpec {
  const clones = [...state.clones.values()]
    .filter(({ outcome }) => !outcome || (failed && outcome.status !== "succeeded"))
    .map(({ spec }) => spec);
  const { groups } = revision?.type === "file" ? revision.spec : state.spec;
  const work = { clones: [...clones, ...newWork(state, revision)], groups };
  return { ...state.spec, limits: { ...state.limits, ...limits }, ...work };
}

function newWork({ clones, spec }: SwarmState, revision: Revision | undefined): CloneSpec[] {
  if (revision?.type === "file") {
    // A file names its items by their places, so any of them may be new.
    return revision.spec.clones.filter(({ name, member }) => member || !clones.has(name));
  }
  return revision ? spec.clones.slice(-1).map((last) => ({ ...last, goals: [revision.goal], commands: [] })) : [];
}
