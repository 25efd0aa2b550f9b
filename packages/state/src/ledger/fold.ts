import type { LedgerRecord } from "@roslin/protocol";
import { addClone, addTopLevel, applyImport, beginRound, revise, switchModel } from "./clones.ts";
import { joinGroup } from "./groups.ts";
import { end, place, release } from "./incarnations.ts";
import { initialState } from "./initial-state.ts";
import { applyJudgement, enter } from "./judging.ts";
import { answer, ask, post } from "./mail.ts";
import { applyListing, updateMembers } from "./members.ts";
import { applyRebase, land, leaveMergeQueue, lineUp, offer } from "./merge-queue.ts";
import { retry, updateOutageClocks, waitsOnlyForModel } from "./outages.ts";
import { hold, resume } from "./pauses.ts";
import { draw, outdateAllowances, reserve, settle } from "./reservations.ts";
import { cloneOf, isLocal, NO_HOST, type SwarmState, workedMs } from "./state.ts";

/** Records that give no clone anything to do. */
const BOOKKEEPING: LedgerRecord["type"][] = ["claimed", "sandboxed", "reached", "saved", "heard", "slept"];

/** Folds one record into a swarm's state, in place. The first record makes the state. */
export function applyToLedger(swarm: SwarmState | null, record: LedgerRecord): SwarmState {
  if (swarm === null) {
    if (record.type !== "created") throw new Error(`A ledger must begin with "created", not "${record.type}".`);
    return initialState(record);
  }
  if ("id" in record && record.id !== undefined) {
    if (swarm.seen.has(record.id)) return swarm;
    swarm.seen.add(record.id);
  }
  apply(swarm, record);
  swarm.rested = record.type === "rested";
  swarm.stalled = record.type === "stalled" || (swarm.stalled && BOOKKEEPING.includes(record.type));
  if (!BOOKKEEPING.includes(record.type)) swarm.starved = record.type === "starved" ? record.reason : null;
  updateClock(swarm, record);
  updateOutageClocks(swarm, record.atMs);
  return swarm;
}

function apply(swarm: SwarmState, record: LedgerRecord): void {
  switch (record.type) {
    case "created":
    case "stalled":
    case "starved":
      break;
    case "slept":
      for (const wait of swarm.outages.values()) wait.sinceMs += record.ms;
      for (const [gate, sinceMs] of swarm.outSinceMs) swarm.outSinceMs.set(gate, sinceMs + record.ms);
      break;
    case "retried":
      retry(swarm, cloneOf(swarm, record.clone), record.why);
      break;
    case "queued":
      for (const name of record.clones) cloneOf(swarm, name).queued = record.reason;
      break;
    case "claimed":
      swarm.epoch = record.epoch;
      break;
    case "imported":
      applyImport(swarm, record);
      break;
    case "paused":
      swarm.pause = record.pause;
      swarm.pauses += 1;
      break;
    case "held":
      for (const name of record.clones) hold(swarm, cloneOf(swarm, name), record.atMs);
      break;
    case "resumed":
      resume(swarm, record);
      break;
    case "limited":
      Object.assign(record.clone === null ? swarm.limits : cloneOf(swarm, record.clone).limits, record.limits);
      outdateAllowances(swarm);
      break;
    case "switched":
      switchModel(swarm, record.clone, record.model);
      break;
    case "spawned":
      joinGroup(swarm, addClone(swarm, record.spec, cloneOf(swarm, record.parent)));
      break;
    case "enlisted":
      addTopLevel(swarm, [record.spec]);
      break;
    case "revised":
      revise(swarm, record);
      outdateAllowances(swarm);
      if (record.swarm) updateMembers(swarm);
      break;
    case "listed":
      applyListing(swarm, record);
      break;
    case "placed":
      place(swarm, cloneOf(swarm, record.clone), record);
      break;
    case "started": {
      const { placement } = cloneOf(swarm, record.clone);
      if (placement) placement.pid = record.pid;
      break;
    }
    case "released":
      release(swarm, cloneOf(swarm, record.clone), record.release, record.atMs);
      break;
    case "sandboxed":
      cloneOf(swarm, record.clone).sandbox.state = record.state;
      break;
    case "reached":
      cloneOf(swarm, record.clone).hosts.push(...record.hosts);
      break;
    case "entered":
      enter(swarm, record);
      break;
    case "judged":
      applyJudgement(swarm, record);
      break;
    case "lined_up":
      lineUp(swarm, cloneOf(swarm, record.clone));
      break;
    case "offered":
      offer(swarm, cloneOf(swarm, record.clone), record.candidate);
      break;
    case "stepped_aside":
      leaveMergeQueue(swarm, cloneOf(swarm, record.clone));
      break;
    case "landed":
      land(swarm, cloneOf(swarm, record.clone), record.snapshot, record.atMs);
      break;
    case "base_checked":
      swarm.baseCheck = { failure: record.failure };
      break;
    case "rebased":
      applyRebase(swarm, record);
      break;
    case "saved":
      [swarm.mergeQueue.head, swarm.saves] = [record.snapshot, record.number];
      break;
    case "dropped":
      for (const name of record.clones) cloneOf(swarm, name).sandbox.dropped = true;
      break;
    case "posted":
      for (const name of record.to) post(swarm, cloneOf(swarm, name), record.id, record.mail);
      break;
    case "heard":
      cloneOf(swarm, record.clone).heard = record.cursor;
      break;
    case "asked":
      ask(swarm, cloneOf(swarm, record.clone), record);
      break;
    case "answered":
      answer(swarm, cloneOf(swarm, record.clone), record.id, record.reply);
      break;
    case "reserved":
      reserve(swarm, record);
      break;
    case "drawn":
      draw(swarm, record);
      break;
    case "settled":
      settle(swarm, record);
      break;
    case "ended":
      end(swarm, cloneOf(swarm, record.clone), record);
      break;
    case "reopened":
      if (cloneOf(swarm, record.clone).outcome) beginRound(swarm, cloneOf(swarm, record.clone), record.why);
      break;
    case "rested":
      if (isLocal(swarm) && !record.summary.kept) swarm.swarmHost = NO_HOST;
      break;
    default:
      record satisfies never;
  }
}

/**
 * Starts or stops the clock. A new supervisor's claim can come days after a machine died, so the time between the
 * record before it and the claim is left out.
 */
function updateClock(swarm: SwarmState, record: LedgerRecord): void {
  const isAfterGap = record.type === "claimed" || record.type === "imported";
  const untilMs = isAfterGap ? swarm.updatedAtMs : record.atMs - (record.type === "slept" ? record.ms : 0);
  const isWaiting = swarm.pause !== null || swarm.stalled || swarm.starved !== null || waitsOnlyForModel(swarm);
  const working = !isWaiting && swarm.unfinished > 0;
  swarm.clock = { workedMs: workedMs(swarm, untilMs), sinceMs: working ? record.atMs : null };
  swarm.updatedAtMs = record.atMs;
}
