import { resolve } from "node:path";
import { hasCode } from "@roslin/base";
import type { Session } from "@roslin/daemon";
import type { Goal } from "@roslin/goal-file";
import type { ScheduleView } from "@roslin/protocol";
import { NOTIFY_VARIABLE, randomId } from "@roslin/system";
import type { ScheduleOptions } from "../api/roslin.ts";
import { requireBranchable } from "../files/branch-names.ts";
import { loadGoalFile } from "../goals/load.ts";
import { toOverrides } from "../goals/overrides.ts";
import { locate, submissionOf } from "../run/submission.ts";
import type { SharedSession } from "../shared-session.ts";
import { claim, discard, discardFiles } from "../storage/sweep.ts";
import { removeLocalGoal, saveLocalGoal } from "./local-goals.ts";

/** This machine runs the schedule if the broker is its own, or it is a member of the cluster. Otherwise the goal is stored. */
export async function addSchedule(shared: SharedSession, typed: string, given: ScheduleOptions): Promise<ScheduleView> {
  const { context } = shared;
  const { cwd, home, env } = context;
  const { cron, timezone = Intl.DateTimeFormat().resolvedOptions().timeZone, name, ...options } = given;
  const goal = loadGoalFile(context, typed, toOverrides(context, options));
  for (const warning of goal.warnings) shared.warn(warning);
  await requireBranchable(goal.spec, env);

  return shared.use(async (session) => {
    session.requireWriter();
    const here = home.machineId();
    const isMember = session.isLocal || (await session.nodes()).some(({ machine }) => machine === here);
    const [key, file] = [randomId(10), resolve(cwd, typed)];
    const times = { cron: String(cron).trim(), timezone };
    const schedule = { key, name: name ?? goal.spec.name, ...times, file, machine: isMember ? here : null };
    if (isMember) {
      const envFile = shared.settings.envFile && resolve(cwd, shared.settings.envFile);
      const { notify: targets, spec } = goal;
      const sources = spec.workspace.readOnly ?? [];
      saveLocalGoal(home, key, { file, cwd, envFile, options, notifyVariable: env[NOTIFY_VARIABLE], targets, sources });
    }
    try {
      const stored = isMember ? {} : await store(shared, session, key, goal);
      const { replaced, ...view } = await session.call("addSchedule", { schedule, ...stored });
      if (replaced) removeLocalGoal(home, replaced);
      if (!isMember) await discardFiles(session, key);
      return view;
    } catch (error) {
      // With no answer, the schedule may exist after all.
      if (hasCode(error, "unavailable")) throw error;
      removeLocalGoal(home, key);
      await discard(session, key);
      throw error;
    }
  });
}

export async function removeSchedule(session: Session, name: string): Promise<void> {
  removeLocalGoal(session.context.home, (await session.call("removeSchedule", { name })).key);
}

async function store(shared: SharedSession, session: Session, key: string, goal: Goal) {
  await claim(session, key);
  const submission = await submissionOf(shared, session, key, goal, await locate(shared, goal, null));
  return { goal: submission, notify: goal.notify?.length ? goal.notify : undefined };
}
