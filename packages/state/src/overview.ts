import { clip } from "@roslin/base";
import { type CloneView, goalOf, type Status, type SwarmView } from "@roslin/protocol";
import type { Activity } from "./activity.ts";
import { canRetry, type ReachedLimit, reachedLimit, receiversOf } from "./attention.ts";
import { isRealFailure } from "./ledger/failures.ts";
import { type Gauge, gaugesOf } from "./ledger/gauges.ts";
import { resultOwner } from "./ledger/races.ts";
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
  /** The limit that has paused it. */
  limit: ReachedLimit | null;
  /** It has failed, and nothing makes up for that. */
  isRealFailure: boolean;
  canRetry: boolean;
}

export interface InstructionView {
  /** Its place among the swarm's instructions, from 1. */
  number: number;
  text: string;
  /** The clones that were told, and whose models have not been sent it. */
  unreadBy: string[];
}

export interface Overview extends SwarmView {
  clones: CloneRow[];
  gauges: Gauge[];
  /** The limit that has paused the whole swarm. */
  limit: ReachedLimit | null;
  /** The instructions that are unread, and the newest one, oldest first. */
  instructions: InstructionView[];
  /** The finished clones that an instruction to the swarm would reopen. */
  reopens: string[];
  /** The clone whose result is the swarm's, if there is one. */
  resultOwner: string | null;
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
    const state = cloneOf(swarm, clone.name);
    const { depth, spec, subtreeSpent, outcome, epoch, release } = state;
    return {
      ...clone,
      depth,
      goal: clip(mask(goalOf(spec)), 2000),
      doing: activity.doing(clone.name),
      activeMs: outcome || epoch === 0 ? null : (activity.tracks.get(clone.name)?.lastMs ?? null),
      subtree: costOf(subtreeSpent),
      limit: reachedLimit(release?.type === "paused" ? release.pause : null),
      isRealFailure: isRealFailure(swarm, state),
      canRetry: canRetry(swarm, state),
    };
  });
  const toMs = Math.max(swarm.updatedAtMs, swarm.rested ? 0 : nowMs);
  return {
    ...view,
    clones,
    gauges: gaugesOf(swarm, nowMs),
    limit: reachedLimit(swarm.pause),
    instructions: instructionsOf(swarm, activity).map((each) => ({ ...each, text: mask(each.text) })),
    reopens: receiversOf(swarm).flatMap(({ spec, outcome }) => (outcome ? spec.name : [])),
    resultOwner: resultOwner(swarm) ?? null,
    fromMs: swarm.createdAtMs,
    toMs,
  };
}

function instructionsOf(swarm: SwarmState, { instructions }: Activity): InstructionView[] {
  return instructions
    .map(({ text, letters }, at) => ({
      number: at + 1,
      text,
      unreadBy: letters.flatMap(([clone, letter]) => (cloneOf(swarm, clone).heard < letter ? clone : [])),
    }))
    .filter(({ number, unreadBy }) => unreadBy.length > 0 || number === instructions.length);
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
