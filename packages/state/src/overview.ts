import { clip } from "@roslin/base";
import { type CloneView, goalOf, type Status, type SwarmView } from "@roslin/protocol";
import type { Activity } from "./activity.ts";
import { type Gauge, gaugesOf } from "./ledger/gauges.ts";
import { cloneOf, type SwarmState } from "./ledger/state.ts";
import { costOf, viewSwarm } from "./ledger/views.ts";

/** A clone's line in `top`, the dashboard and the report. */
export interface CloneRow extends CloneView {
  depth: number;
  goal: string;
  /** The command that it is running, or "thinking". */
  doing: string | null;
  /** When it last did anything. Null if it has not begun, or has ended. */
  activeMs: number | null;
  /** Its own spending and that of all below it. */
  subtree: Pick<CloneView, "tokens" | "usd">;
}

export interface Overview extends SwarmView {
  clones: CloneRow[];
  gauges: Gauge[];
  /** The stretch of time in which anything has happened. */
  fromMs: number;
  toMs: number;
}

export function overviewOf(
  swarm: SwarmState,
  activity: Activity,
  nowMs: number,
  mask: (text: string) => string,
): Overview {
  const view = viewSwarm(swarm, nowMs);
  const clones = view.clones.map((clone): CloneRow => {
    const { depth, spec, subtreeSpent, outcome, epoch } = cloneOf(swarm, clone.name);
    return {
      ...clone,
      depth,
      goal: clip(mask(goalOf(spec)), 2000),
      doing: activity.doing(clone.name),
      activeMs: outcome || epoch === 0 ? null : (activity.tracks.get(clone.name)?.lastMs ?? null),
      subtree: costOf(subtreeSpent),
    };
  });
  const toMs = Math.max(swarm.updatedAtMs, swarm.rested ? 0 : nowMs);
  return { ...view, clones, gauges: gaugesOf(swarm, nowMs), fromMs: swarm.createdAtMs, toMs };
}

const ORDER: Status[] = ["running", "waiting", "pending", "paused", "failed", "stopped", "skipped", "succeeded"];

/** How many clones have each status, those that are at work first. */
export function countByStatus(clones: Pick<CloneView, "status">[]): [Status, number][] {
  const counts = new Map(ORDER.map((status) => [status, 0]));
  for (const { status } of clones) counts.set(status, (counts.get(status) ?? 0) + 1);
  return [...counts].filter(([, count]) => count > 0);
}

export function hasEnded(status: Status): boolean {
  return ORDER.indexOf(status) >= ORDER.indexOf("failed");
}
