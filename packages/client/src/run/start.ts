import { createHash, randomUUID } from "node:crypto";
import { hasCode, RoslinError } from "@roslin/base";
import { isOnCluster, SwarmHost } from "@roslin/daemon";
import type { Goal } from "@roslin/goal-file";
import { packAbove } from "@roslin/guidance";
import { keyFor } from "@roslin/system";
import { requireBranchable } from "../files/branch-names.ts";
import { describeCheckout } from "../files/checkout.ts";
import { discardUnused, sendWorkspace } from "../files/send.ts";
import { seedMemories } from "../memories.ts";
import { noteRunFromHere, projectOf } from "../project.ts";
import type { SharedSession } from "../shared-session.ts";
import { Run } from "./run.ts";

/** A clone needs a model, and neither the goal nor the environment chooses one, not even `none`. */
export class NoModelChosen extends RoslinError {}

/**
 * Starts a new swarm. Nothing is stored until the goal's models and sandboxes are known to be available.
 * `caller` is the node that serves this process's functions, if the goal has any.
 */
export async function startSwarm(shared: SharedSession, goal: Goal, name?: string, caller?: string): Promise<Run> {
  const { context } = shared;
  const { home, secretFiles: hidden } = context;
  const { workspace, model } = goal.spec;
  for (const warning of goal.warnings) shared.warn(warning);
  if (workspace.path !== null) home.recordWorkspace(workspace.path);
  const host = isOnCluster(context) ? null : SwarmHost.start(context);

  const prepare = async () => {
    await requireBranchable(goal.spec, context.env);
    const project = projectOf(context, workspace.path ?? context.cwd);
    noteRunFromHere(context, project);
    const located = { ...goal.spec, project, workspace: { ...workspace, machine: home.machineId(), hidden } };
    const [prepared = located, checkout] = await Promise.all([
      host?.prepare(located),
      describeCheckout(located.workspace, context.env),
    ]);
    return { ...prepared, workspace: { ...prepared.workspace, checkout } };
  };
  const release = shared.retain();
  try {
    // The daemon starts while the swarm host does.
    const [session, prepared, above] = await Promise.all([
      shared.use((opened) => opened),
      prepare(),
      guidanceAbove(shared, workspace.path),
    ]);
    session.requireWriter();
    const id = randomUUID();
    const sent = await sendWorkspace(session, keyFor(id), prepared, shared.warn);
    const spec = above
      ? { ...prepared, workspace: { ...sent, guidance: above.hash } }
      : { ...prepared, workspace: sent };
    const blobs = { ...goal.blobs, ...(above && { [above.hash]: above.bundle }) };
    const swarmHost = await host?.serve(session.connection);
    await seedMemories(session, spec, goal.memories ?? []);
    const request = { id, name, submission: { spec, blobs }, swarmHost, caller };
    const { swarm, key } = await session.call("run", request).catch(async (error) => {
      // After any other error there was no answer, and the swarm may exist after all.
      if (hasCode(error, "conflict") || hasCode(error, "bad_input")) await discardUnused(session, keyFor(id));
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

/** No sandbox sees the folders above its workspace, so their instructions and skills are stored with the swarm. */
async function guidanceAbove({ context, warn }: SharedSession, folder: string | null) {
  if (folder === null) return null;
  const { bundle, warnings } = await packAbove(folder, [...context.secretFiles, context.home.path], context.env);
  for (const warning of warnings) warn(warning);
  return bundle === null ? null : { bundle, hash: createHash("sha256").update(bundle).digest("hex") };
}
