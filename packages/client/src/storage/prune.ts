import { hasCode } from "@roslin/base";
import type { Session } from "@roslin/daemon";
import { readAgeFlag } from "@roslin/goal-file";
import { summarize } from "@roslin/state";
import type { Pruned, PruneOptions } from "../api/roslin.ts";
import { PullHistory } from "../files/pull-history.ts";
import { removeSwarm } from "../lifecycle.ts";
import { sweepAll } from "./sweep.ts";

/** Removes the swarms that ended long enough ago, unless something would be lost with them, and sweeps. */
export async function prune(session: Session, { olderThan, dryRun = false }: PruneOptions): Promise<Pruned> {
  const beforeMs = Date.now() - readAgeFlag("--older-than", olderThan);
  const isOld = (ended: string | null) => ended !== null && Date.parse(ended) <= beforeMs;
  const pruned: Pruned = { removed: [], kept: [] };
  for (const { swarm } of (await session.list()).filter(({ ended }) => isOld(ended))) {
    try {
      // Time has passed since the list, and a name that is gone could now stand for another swarm.
      const { state } = await session.find({ swarm });
      const { ended, kept } = summarize(state);
      if (state.name !== swarm || !isOld(ended)) continue;
      const reason = new PullHistory(session.context.home, state.key).hasUnpulledWork(state)
        ? "its results have not been pulled"
        : kept && "its sandboxes are kept running";
      if (reason) pruned.kept.push({ swarm, reason });
      else pruned.removed.push(dryRun ? swarm : await removeSwarm(session, swarm, false));
    } catch (error) {
      if (hasCode(error, "conflict") || hasCode(error, "corrupt")) pruned.kept.push({ swarm, reason: error.message });
      else if (!hasCode(error, "not_found")) throw error;
    }
  }
  if (!dryRun) await sweepAll(session);
  return pruned;
}
