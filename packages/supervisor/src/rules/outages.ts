import { formatDuration } from "@roslin/base";
import { type LedgerEvent, unsuccessful } from "@roslin/protocol";
import { cloneOf, describeOutage, nearestLimit, type SwarmState, waitsOnlyForModel } from "@roslin/state";
import { ending } from "./endings.ts";
import type { Gate } from "./gate.ts";

/** A clone that its endpoint goes on failing, while it answers others, tries ever more rarely. */
const BACKOFF = { firstMs: 5000, longestMs: 600_000 };

type Retried = Extract<LedgerEvent, { type: "retried" }>;

/**
 * The clones to wake, of all swarms: everyone whose endpoint is back, and for one that is still out a single probe. That
 * is the clone that has waited longest, so that one whose request always fails cannot keep an outage going.
 */
export function dueRetries(
  swarms: SwarmState[],
  gateOf: (name: string) => Gate,
  nowMs: number,
): Map<SwarmState, Retried[]> {
  const waiting = swarms
    .filter(({ pause }) => !pause)
    .flatMap((swarm) => [...swarm.outages].map(([name, wait]) => ({ swarm, name, ...wait })))
    .filter(({ swarm, name }) => cloneOf(swarm, name).release?.type === "outage")
    .sort((a, b) => a.triedAtMs - b.triedAtMs);
  const due = new Map<SwarmState, Retried[]>();
  for (const { swarm, name, outages, triedAtMs, recoveries } of waiting) {
    const gates = outages.map(({ gate }) => gateOf(gate));
    const backoffMs = recoveries === 0 ? 0 : Math.min(BACKOFF.longestMs, BACKOFF.firstMs * 2 ** (recoveries - 1));
    const isBack = gates.some(({ isOut }) => !isOut) && nowMs >= triedAtMs + backoffMs;
    if (!isBack && !gates.some((gate) => gate.claimProbe(nowMs))) continue;
    const events = due.get(swarm) ?? [];
    due.set(swarm, events);
    events.push({ type: "retried", clone: name, why: isBack ? "recovery" : "probe" });
  }
  return due;
}

/** Once a wait would outlast `outage_time`, an optional clone fails. For any other, the swarm pauses once nothing runs. */
export function afterLongOutage(swarm: SwarmState): LedgerEvent[] {
  for (const [name, wait] of swarm.pause ? [] : swarm.outages) {
    const clone = cloneOf(swarm, name);
    const limitMs = nearestLimit(swarm, clone, "outageTimeMs").value;
    const nextTryAtMs = wait.triedAtMs + Math.min(...wait.outages.map(({ waitMs }) => waitMs));
    if (clone.release?.type !== "outage" || limitMs === null || nextTryAtMs - wait.sinceMs < limitMs) continue;
    const reason = `${describeOutage(wait)}. Its outage_time is ${limitMs === 0 ? 0 : formatDuration(limitMs)}`;
    if (clone.spec.optional) return ending(swarm, clone, unsuccessful("failed", reason));
    if (waitsOnlyForModel(swarm)) return [{ type: "paused", pause: { cause: "model", reason } }];
  }
  return [];
}
