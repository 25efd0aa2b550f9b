import { createHash } from "node:crypto";
import type { Session, SwarmHost } from "@roslin/daemon";
import type { Goal } from "@roslin/goal-file";
import { packAbove } from "@roslin/guidance";
import type { Submission, SwarmSpec } from "@roslin/protocol";
import { requireBranchable } from "../files/branch-names.ts";
import { describeCheckout } from "../files/checkout.ts";
import { sendWorkspace } from "../files/send.ts";
import { noteRunFromHere, projectOf } from "../project.ts";
import { scheduledFiles } from "../schedules/local-goals.ts";
import type { SharedSession } from "../shared-session.ts";

/** A goal's spec with what this machine knows of its workspace, and the guidance from the folders above that. */
interface Located {
  spec: SwarmSpec;
  above: { bundle: string; hash: string } | null;
}

/** Adds what this machine knows to a goal, and stores nothing. With `host`, it also checks the goal's models and sandboxes, and pins each choice. */
export async function locate(shared: SharedSession, goal: Goal, host: SwarmHost | null): Promise<Located> {
  const { context } = shared;
  const { home } = context;
  const { workspace } = goal.spec;
  await requireBranchable(goal.spec, context.env);
  const project = projectOf(context, workspace.path ?? context.cwd);
  noteRunFromHere(context, project);
  const scheduled = scheduledFiles(home);
  const readOnly = [...new Set([...(workspace.readOnly ?? []), ...scheduled.readOnly])];
  const hidden = [...new Set([...context.secretFiles, ...scheduled.hidden])];
  const located = { ...goal.spec, project, workspace: { ...workspace, machine: home.machineId(), hidden, readOnly } };
  const [prepared = located, checkout, above] = await Promise.all([
    host?.prepare(located),
    describeCheckout(located.workspace, context.env),
    guidanceAbove(shared, workspace.path),
  ]);
  return { spec: { ...prepared, workspace: { ...prepared.workspace, checkout } }, above };
}

/** Sends the workspace under `key`, and returns the rest of what the supervisor needs. */
export async function submissionOf(
  shared: SharedSession,
  session: Session,
  key: string,
  goal: Goal,
  { spec, above }: Located,
): Promise<Submission> {
  const sent = await sendWorkspace(session, key, spec, shared.warn);
  return {
    spec: { ...spec, workspace: above ? { ...sent, guidance: above.hash } : sent },
    blobs: { ...goal.blobs, ...(above && { [above.hash]: above.bundle }) },
  };
}

/** No sandbox sees the folders above its workspace, so their instructions and skills are stored with the swarm. */
async function guidanceAbove({ context, warn }: SharedSession, folder: string | null) {
  if (folder === null) return null;
  const { bundle, warnings } = await packAbove(folder, [...context.secretFiles, context.home.path], context.env);
  for (const warning of warnings) warn(warning);
  return bundle === null ? null : { bundle, hash: createHash("sha256").update(bundle).digest("hex") };
}
