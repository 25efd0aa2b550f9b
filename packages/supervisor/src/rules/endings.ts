import { type JournalRecord, type LedgerEvent, type Outcome, type Release, unsuccessful } from "@roslin/protocol";
import { type CloneState, type SwarmState, subtree } from "@roslin/state";
import { restartDelayMs } from "./restarts.ts";

/**
 * Ends a clone, after stopping whatever still works below it. With no `cursor` the clone did not end by itself, and the
 * mail that it has so far will not reopen it.
 */
export function ending(swarm: SwarmState, clone: CloneState, outcome: Outcome, cursor?: number): LedgerEvent[] {
  const orphaned = unsuccessful("stopped", `${clone.spec.name}, above it, has ended`);
  return subtree(swarm, clone)
    .filter((member) => !member.outcome)
    .reverse()
    .map((member) => ({
      type: "ended",
      clone: member.spec.name,
      round: member.round,
      cursor: (member === clone ? cursor : undefined) ?? member.mail.length,
      outcome: member === clone ? outcome : orphaned,
    }));
}

export function released({ spec }: CloneState, release: Release | null): LedgerEvent {
  return { type: "released", clone: spec.name, release };
}

/** What to record when a clone's process has gone, given the last record of its journal. */
export function afterExit(
  swarm: SwarmState,
  clone: CloneState,
  last: JournalRecord | null,
  crash: string | null,
  nowMs: number,
): LedgerEvent[] {
  if (clone.outcome || clone.placement?.round !== clone.round) return [released(clone, null)];

  if (last?.type === "left" && last.epoch === clone.epoch) {
    const { departure, cursor } = last;
    if (departure.type === "ended") return [...ending(swarm, clone, departure.outcome, cursor), released(clone, null)];
    return [released(clone, departure.type === "parked" ? { ...departure, cursor } : departure)];
  }
  if (crash === null)
    return [released(clone, { type: "halted", command: last?.type === "intended" ? last.command : null })];

  const delayMs = restartDelayMs(clone.crashesAtMs, nowMs);
  if (delayMs !== null) return [released(clone, { type: "crashed", restartAtMs: nowMs + delayMs })];
  const reason = `its process crashed ${clone.crashesAtMs.length + 1} times; the last time it ${crash}`;
  return [...ending(swarm, clone, unsuccessful("failed", reason)), released(clone, null)];
}
