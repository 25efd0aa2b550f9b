import { hasCode, sleep } from "@roslin/base";
import type { WorkerCalls } from "@roslin/protocol";
import { cloneOf, type SwarmState } from "@roslin/state";
import type { SupervisorContext } from "./context.ts";
import { refOf } from "./fencing.ts";
import type { SwarmRegistry } from "./registry.ts";

const EVERY_MS = 5000;

type Roll = Parameters<WorkerCalls["rollCall"]>[0];

/**
 * Finds any clone that a ledger has as running and its worker does not, and any mail whose announcement was lost. It
 * spans all swarms, so that each worker is asked once.
 */
export async function callRolls(registry: SwarmRegistry, { bus, log, signal }: SupervisorContext): Promise<void> {
  const asking = new Set<string>();
  const ask = async (worker: string, roll: Roll) => {
    for (const ref of await bus.worker(worker, 0)("rollCall", roll))
      await (await registry.byKey(ref.key)).recordExit(ref, "went missing");
  };
  for (; !signal.aborted; await sleep(EVERY_MS, signal)) {
    for (const [worker, roll] of rollsOf(registry.openStates())) {
      if (asking.has(worker)) continue;
      asking.add(worker);
      void ask(worker, roll)
        .catch((err) => hasCode(err, "not_found") || log.warn({ worker, err }, "a roll call failed"))
        .finally(() => asking.delete(worker));
    }
  }
}

function rollsOf(swarms: SwarmState[]): Map<string, Roll> {
  const rolls = new Map<string, Roll>();
  for (const swarm of swarms) {
    for (const name of swarm.placed) {
      const clone = cloneOf(swarm, name);
      if (!clone.placement?.pid) continue;
      const roll = rolls.get(clone.placement.worker) ?? [];
      roll.push({ ...refOf(swarm, clone), letters: clone.mail.length });
      rolls.set(clone.placement.worker, roll);
    }
  }
  return rolls;
}
