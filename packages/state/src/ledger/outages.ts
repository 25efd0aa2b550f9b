import type { Outage } from "@roslin/protocol";
import { type CloneState, cloneOf, lineage, type SwarmState, stopClock, workedMs } from "./state.ts";

// The ledger's fold for outages. A clone's lasts from when it first leaves for one until a model answers it, so its
// probes are part of it.

export function enterOutage(swarm: SwarmState, clone: CloneState, outages: Outage[], atMs: number): void {
  for (const { gate } of outages) if (!swarm.outSinceMs.has(gate)) swarm.outSinceMs.set(gate, atMs);
  // A clone that takes the place of one that has given up does not begin the wait anew.
  const allOutMs = Math.max(...outages.map(({ gate }) => swarm.outSinceMs.get(gate) ?? atMs));
  const { sinceMs = allOutMs, recoveries = 0 } = swarm.outages.get(clone.spec.name) ?? {};
  swarm.outages.set(clone.spec.name, { outages, sinceMs, triedAtMs: atMs, recoveries, letters: clone.mail.length });
}

export function retry(swarm: SwarmState, clone: CloneState, why: "probe" | "recovery"): void {
  const wait = swarm.outages.get(clone.spec.name);
  if (!wait || clone.release?.type !== "outage") return;
  clone.release = null;
  if (why === "recovery") wait.recoveries += 1;
}

export function leaveOutage(swarm: SwarmState, clone: CloneState): void {
  swarm.outages.delete(clone.spec.name);
  if (clone.release?.type === "outage") clone.release = null;
}

/** Whether the swarm waits for a model, and nothing in it runs but a probe. */
export function waitsOnlyForModel(swarm: SwarmState): boolean {
  return swarm.outages.size > 0 && [...swarm.placed].every((name) => swarm.outages.has(name));
}

/** Stops the clock of each clone under which nothing goes on but a wait for a model, and starts it again afterwards. */
export function updateOutageClocks(swarm: SwarmState, atMs: number): void {
  if (swarm.outages.size === 0 && swarm.stoppedByOutage.size === 0) return;
  const ownersOf = (names: Iterable<string>) => [...names].flatMap((name) => lineage(swarm, cloneOf(swarm, name)));
  const busy = new Set(ownersOf([...swarm.placed].filter((name) => !swarm.outages.has(name))));
  const idle = new Set(ownersOf(swarm.outages.keys()).filter((owner) => !busy.has(owner)));
  for (const owner of swarm.stoppedByOutage) {
    if (idle.has(owner)) continue;
    swarm.stoppedByOutage.delete(owner);
    if (!owner.outcome && !owner.held) owner.clock.sinceMs ??= workedMs(swarm, atMs);
  }
  for (const owner of idle) {
    if (owner.clock.sinceMs === null) continue;
    stopClock(swarm, owner, atMs);
    swarm.stoppedByOutage.add(owner);
  }
}

export function describeOutage({ outages }: { outages: Outage[] }): string {
  return `its model is unavailable: ${outages.map(({ reason }) => reason).join("; ")}`;
}
