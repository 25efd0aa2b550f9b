import type { Session } from "@roslin/daemon";
import { addSpending, type Image, modelName, NOTHING_SPENT, type Spending, type Target } from "@roslin/protocol";
import { type CloneState, cloneOf, leadOf, type SwarmState, topLevel } from "@roslin/state";
import { installedVersion } from "@roslin/system";
import type { Trajectory } from "../api/trajectory.ts";
import { collect, foldLedger } from "../ledger.ts";
import { Secrets } from "../secrets.ts";
import { type Step, StepWriter } from "./steps.ts";
import { type CloneUsage, noUsage, toMetrics, usageIn } from "./usage.ts";

/**
 * The ATIF trajectory of a swarm or a clone, with those of the clones below it inside. The target may be running.
 * `locate` says where an image will be found.
 */
export async function exportTrajectory(
  session: Session,
  target: Target,
  locate: (image: Image) => string,
): Promise<Trajectory> {
  const { key, clone } = await session.call("find", target);
  const records = await collect(session.bus.ledger(key).read());
  const swarm = foldLedger(records);
  const usages = usageIn(records);

  const describe = async (member: CloneState): Promise<Described> => {
    const below = await describeAll(subordinatesOf(swarm, member));
    const usage = usages.get(member.spec.name) ?? noUsage();
    const ids = new Set(below.map(({ trajectory }) => trajectory.trajectory_id));
    const idOf = (child: string) => (ids.has(`${swarm.name}/${child}`) ? `${swarm.name}/${child}` : null);
    const writer = new StepWriter({ usage, idOf, locate });
    for await (const record of session.bus.journal(key, member.spec.name).read()) writer.add(record);
    return assemble(swarm, member, writer.steps, usage, below);
  };
  const describeAll = async (members: CloneState[]) => {
    const all: Described[] = [];
    for (const member of members) all.push(await describe(member));
    return all;
  };

  const tops = topLevel(swarm).filter(({ spec }) => !spec.lists);
  const root = clone === null ? (leadOf(swarm) ?? (tops.length === 1 ? tops[0] : null)) : cloneOf(swarm, clone);
  const { trajectory } = root ? await describe(root) : assemble(swarm, null, [], noUsage(), await describeAll(tops));
  const secrets = new Secrets(records, session.context.env, swarm.secrets);
  return JSON.parse(JSON.stringify(secrets.conceal(secrets.redactor.deep(trajectory))));
}

interface Described {
  trajectory: Trajectory;
  /** By the clone and all those below it. */
  spent: Spending;
}

/** A clone's children. The other top-level clones report to the lead, so they count as its children too. */
function subordinatesOf(swarm: SwarmState, clone: CloneState): CloneState[] {
  const peers = clone === leadOf(swarm) ? topLevel(swarm).filter((each) => each !== clone && !each.spec.lists) : [];
  return [...peers, ...clone.children.map((name) => cloneOf(swarm, name))];
}

/** A null `clone` is the swarm itself. */
function assemble(
  swarm: SwarmState,
  clone: CloneState | null,
  own: Step[],
  { other }: CloneUsage,
  below: Described[],
): Described {
  const subagents = below.map(({ trajectory }) => trajectory);
  const spent = below.reduce((sum, each) => addSpending(sum, each.spent), clone?.spent ?? NOTHING_SPENT);
  const steps = [...startOfOthers(own, subagents), ...own];
  // Harbor refuses a trajectory with no steps.
  if (steps.length === 0) steps.push({ source: "system", message: "This clone has not begun any work." });
  const total = toMetrics(spent);
  const model = clone?.spec.model ?? swarm.spec.model;
  const outcome = clone?.outcome;
  const trajectory: Trajectory = {
    schema_version: "ATIF-v1.8",
    session_id: swarm.key,
    trajectory_id: clone ? `${swarm.name}/${clone.spec.name}` : swarm.name,
    agent: {
      name: "roslin",
      version: installedVersion(),
      model_name: model && model.provider !== "none" ? modelName(model) : undefined,
    },
    steps: steps.map((step, at) => ({ step_id: at + 1, ...step })),
    notes: "The totals include sub-agents, and requests that made no step.",
    final_metrics: {
      total_prompt_tokens: total.prompt_tokens,
      total_completion_tokens: total.completion_tokens,
      total_cached_tokens: total.cached_tokens,
      total_cost_usd: total.cost_usd,
      total_steps: steps.length,
      extra: other.tokens.input > 0 ? { ...total.extra, other_requests: toMetrics(other) } : total.extra,
    },
    extra: outcome
      ? { status: outcome.status, result: outcome.result ?? undefined, reason: outcome.reason ?? undefined }
      : undefined,
    subagent_trajectories: subagents.length > 0 ? subagents : undefined,
  };
  return { trajectory, spent };
}

/** A step that refers to the sub-agents which no call of the model started, if there are any. */
function startOfOthers(steps: Step[], subagents: Trajectory[]): Step[] {
  const results = steps.flatMap(({ observation }) => observation?.results ?? []);
  const called = new Set(
    results.flatMap((result) => result.subagent_trajectory_ref ?? []).map((ref) => ref.trajectory_id),
  );
  const refs = subagents.flatMap(({ trajectory_id }) => (called.has(trajectory_id) ? [] : [{ trajectory_id }]));
  if (refs.length === 0) return [];
  const observation = { results: [{ subagent_trajectory_ref: refs }] };
  return [{ source: "system", message: "The goal file or the user started these clones.", observation }];
}
