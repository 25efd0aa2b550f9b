import { displayName, itemOf, type Mail, type Release } from "@roslin/protocol";
import { countInGroup } from "./groups.ts";
import { judgementOf } from "./judging.ts";
import { closeQuestions } from "./mail.ts";
import { passOn } from "./members.ts";
import { leaveMergeQueue, leaveQueueIfAway, leaveQueueUntilResumed } from "./merge-queue.ts";
import { enterOutage, leaveOutage } from "./outages.ts";
import { type CloneState, type RecordOf, type SwarmState, stopClock, superiorOf, workedMs } from "./state.ts";

// The ledger's fold for a clone's life: it is placed, gives up its process, and ends a round.

export function place(swarm: SwarmState, clone: CloneState, record: RecordOf<"placed">): void {
  if (swarm.spec.workspace.mode === "shared")
    [swarm.machine, swarm.machineName] = [record.machine, displayName(record.runner)];
  swarm.notifyNeeds = [];
  clone.queued = null;
  clone.epoch = record.epoch;
  clone.begun = clone.round;
  clone.placement = { worker: record.worker, round: clone.round, pid: null };
  swarm.placed.add(clone.spec.name);
  clone.worker = record.worker;
  clone.release = null;
  clone.sandbox = { state: "open", runner: record.runner, machine: record.machine, dropped: false };
  clone.clock.sinceMs ??= workedMs(swarm, record.atMs);
}

export function release(swarm: SwarmState, clone: CloneState, why: Release | null, atMs: number): void {
  clone.placement = null;
  swarm.placed.delete(clone.spec.name);
  clone.release = why;
  if (why?.type === "outage" && !clone.held) enterOutage(swarm, clone, why.outages, atMs);
  else leaveOutage(swarm, clone);
  if (why?.type === "parked") {
    clone.cursor = why.cursor;
    leaveQueueIfAway(swarm, clone);
  }
  if (why?.type === "crashed") clone.crashesAtMs.push(atMs);
  if (why?.type === "paused") {
    clone.pauseNumber = ++swarm.pauses;
    leaveQueueUntilResumed(swarm, clone);
    if (why.pause.limit?.key === "timeMs") stopClock(swarm, clone, atMs);
    tellSuperior(swarm, clone, { type: "paused", from: clone.spec.name, reason: why.pause.reason });
  }
}

/** The superior's mail comes from this same record, so it gets exactly one outcome a round, whoever dies when. */
export function end(swarm: SwarmState, clone: CloneState, record: RecordOf<"ended">): void {
  if (clone.outcome || record.round !== clone.round) return;
  swarm.unfinished -= 1;
  swarm.endedAtMs = record.atMs;
  stopClock(swarm, clone, record.atMs);
  const judgement = record.outcome.status === "succeeded" && judgementOf(swarm, clone);
  clone.outcome = judgement ? { ...record.outcome, judgement } : record.outcome;
  clone.cursor = record.cursor;
  clone.release = null;
  clone.held = false;
  clone.queued = null;
  leaveOutage(swarm, clone);
  leaveMergeQueue(swarm, clone);
  closeQuestions(swarm, clone);
  countInGroup(swarm, clone);
  const { name, member } = clone.spec;
  const row = member && { group: member.group, item: itemOf(clone.spec) };
  tellSuperior(swarm, clone, { type: "outcome", from: name, outcome: clone.outcome, ...row });
  if (record.outcome.status === "succeeded") passOn(swarm, clone);
  if (swarm.unfinished === 0) swarm.pause = null;
}

function tellSuperior(swarm: SwarmState, clone: CloneState, mail: Mail): void {
  superiorOf(swarm, clone)?.mail.push(mail);
}
