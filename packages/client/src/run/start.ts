import { randomUUID } from "node:crypto";
import { hasCode, RoslinError } from "@roslin/base";
import { isOnCluster, SwarmHost } from "@roslin/daemon";
import type { Goal } from "@roslin/goal-file";
import { keyFor } from "@roslin/system";
import { seedMemories } from "../memories.ts";
import type { SharedSession } from "../shared-session.ts";
import { claim, discard, sweepHome } from "../storage/sweep.ts";
import { maskingTargets, subscribe } from "./notify.ts";
import { Run } from "./run.ts";
import { locate, submissionOf } from "./submission.ts";

/** A clone needs a model, and neither the goal nor the environment chooses one, not even `none`. */
export class NoModelChosen extends RoslinError {}

interface Start {
  /** A second start with the same id makes no second swarm. */
  id?: string;
  name?: string;
  /** The node that serves this process's functions, if the goal has any. */
  caller?: string;
}

/** Starts a new swarm. Nothing is stored until the goal's models and sandboxes are known to be available. */
export async function startSwarm(
  shared: SharedSession,
  goal: Goal,
  { id = randomUUID(), name, caller }: Start,
): Promise<Run> {
  const { context } = shared;
  const { workspace, model } = goal.spec;
  const key = keyFor(id);
  for (const warning of goal.warnings) shared.warn(warning);
  if (workspace.path !== null) context.home.recordWorkspace(workspace.path);
  const host = isOnCluster(context) ? null : SwarmHost.start(maskingTargets(context, goal.notify));
  const release = shared.retain();
  try {
    // The daemon starts while the swarm host does.
    const [session, located] = await Promise.all([shared.use((opened) => opened), locate(shared, goal, host)]);
    session.requireWriter();
    await claim(session, key);
    const [submission] = await Promise.all([submissionOf(shared, session, key, goal, located), sweepHome(session)]);
    const { spec } = submission;
    const swarmHost = await host?.serve(session.connection);
    await seedMemories(session, spec, goal.memories ?? []);
    const notify = goal.notify?.length ? subscribe(context, key, goal.notify) : undefined;
    const { swarm } = await session
      .call("run", { id, name, submission, swarmHost, caller, notify })
      .catch(async (error) => {
        // After any other error there was no answer, and the swarm may exist after all.
        if (hasCode(error, "conflict") || hasCode(error, "bad_input")) await discard(session, key);
        throw error;
      });
    return new Run(shared, session, { swarm, key, spec, clone: null, sinceMs: 0 }, host);
  } catch (error) {
    await host?.stop();
    throw hasCode(error, "no_model") && model === null ? new NoModelChosen(error.code, error.message) : error;
  } finally {
    release();
  }
}
