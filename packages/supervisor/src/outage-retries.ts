import { hasCode, sleep } from "@roslin/base";
import type { AdmissionQueues } from "./admission-queues.ts";
import type { SwarmRegistry } from "./registry.ts";
import { dueRetries } from "./rules/outages.ts";

const TICK_MS = 250;

/** Wakes the clones that wait for a model. It spans all swarms, because they share their endpoints. */
export async function retryAfterOutages(registry: SwarmRegistry, queues: AdmissionQueues, signal: AbortSignal) {
  for (; !signal.aborted; await sleep(TICK_MS, signal)) {
    const waiting = registry.openStates().filter(({ outages }) => outages.size > 0);
    for (const [{ key }, events] of dueRetries(waiting, (name) => queues.gate(name), Date.now())) {
      await registry
        .byKey(key)
        .then((swarm) => swarm.change((commit) => commit(...events)))
        .catch((error) => hasCode(error, "not_found") || Promise.reject(error));
    }
  }
}
