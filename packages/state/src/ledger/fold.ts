import { displayName, itemOf, type LedgerRecord, type Mail, NOTHING_SPENT, type Release } from "@roslin/protocol";
import { addClone, addTopLevel, applyImport, beginRound, revise, switchModel } from "./clones.ts";
import { countInGroup, joinGroup } from "./groups.ts";
import { applyJudgement, enter, judgementOf } from "./judging.ts";
import { answer, ask, closeQuestions, post } from "./mail.ts";
import { applyListing, passOn, updateMembers } from "./members.ts";
import {
  land,
  leaveMergeQueue,
  leaveQueueIfAway,
  leaveQueueUntilResumed,
  lineUp,
  newMergeQueue,
  offer,
} from "./merge-queue.ts";
import { enterOutage, isSittingOut, leaveOutage, retry, updateOutageClocks } from "./outages.ts";
import { draw, nothingReserved, outdateAllowances, reserve, settle } from "./reservations.ts";
import {
  type CloneState,
  cloneOf,
  isLocal,
  NO_HOST,
  type SwarmState,
  stopClock,
  subtree,
  superiorOf,
  workedMs,
} from "./state.ts";

type Of<T extends LedgerRecord["type"]> = Extract<LedgerRecord, { type: T }>;

/** Records that give no clone anything to do. */
const BOOKKEEPING: LedgerRecord["type"][] = ["claimed", "sandboxed", "reached", "saved", "heard", "slept"];

/** Folds one record into a swarm's state, in place. The first record makes the state. */
export function applyToLedger(swarm: SwarmState | null, record: LedgerRecord): SwarmState {
  if (swarm === null) {
    if (record.type !== "created") throw new Error(`A ledger must begin with "created", not "${record.type}".`);
    return create(record);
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

function create(record: Of<"created">): SwarmState {
  const { origin, machine } = record.spec.workspace;
  const swarm: SwarmState = {
    key: record.key,
    name: record.name,
    spec: record.spec,
    createdAtMs: record.atMs,
    updatedAtMs: record.atMs,
    endedAtMs: record.atMs,
    epoch: 0,
    limits: { ...record.spec.limits },

    swarmHost: record.swarmHost,
    caller: record.caller ?? null,
    notifyNeeds: record.notifyNeeds ?? [],
    races: new Map(),
    groups: new Map(),
    sample: record.spec.sample ?? null,
    machine: origin === null ? machine : null,
    machineName: null,
    pause: null,
    pauses: 0,
    stalled: false,
    starved: null,
    placed: new Set(),
    outages: new Map(),
    outSinceMs: new Map(),
    sittingOut: new Set(),
    responders: new Set(),
    mergeQueue: newMergeQueue(origin),
    branchQueues: new Map(),
    base: origin,
    baseCheck: null,
    saves: 0,
    clock: { workedMs: 0, sinceMs: record.atMs },
    clones: new Map(),
    unfinished: 0,
    spent: NOTHING_SPENT,
    reservations: new Map(),
    reserved: nothingReserved(),
    allowances: new Set(),
    secrets: {},
    seen: new Set(),
    sendsBack: new Set(),
    questions: 0,
    replies: new Map(),
    rested: false,
  };
  for (const spec of record.spec.clones) addClone(swarm, spec, null);
  updateMembers(swarm);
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
      rebase(swarm, record);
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
  }
}

function rebase(swarm: SwarmState, { base, merged, commit, dependencies, atMs }: Of<"rebased">): void {
  const queue = swarm.mergeQueue;
  queue.landings.push({ clone: null, before: queue.head ?? merged, after: merged, commit, atMs });
  queue.head = merged;
  swarm.base = base;
  swarm.baseCheck = null;
  swarm.spec = { ...swarm.spec, workspace: { ...swarm.spec.workspace, dependencies } };
}

function hold(swarm: SwarmState, clone: CloneState, atMs: number): void {
  clone.held = true;
  leaveOutage(swarm, clone);
  leaveQueueUntilResumed(swarm, clone);
  stopClock(swarm, clone, atMs);
}

/** A clone with a wake-up runs again at once: it may be waiting for a job that was lost in the pause. */
function resume(swarm: SwarmState, record: Of<"resumed">): void {
  swarm.pause = null;
  if (isLocal(swarm)) swarm.swarmHost = record.swarmHost ?? NO_HOST;
  if (record.caller) {
    swarm.caller = record.caller;
    // Their assignments name the previous caller, so their processes count as those of a past round, and are replaced.
    for (const { placement } of swarm.clones.values()) if (placement) placement.round = 0;
  }
  if (record.notifyNeeds && swarm.notifyNeeds.length > 0) swarm.notifyNeeds = record.notifyNeeds;
  if (record.debug) swarm.spec = { ...swarm.spec, debug: true };
  if (record.effort) swarm.spec = { ...swarm.spec, effort: record.effort };
  if (record.sample !== undefined) swarm.sample = record.sample;
  for (const name of swarm.outages.keys()) leaveOutage(swarm, cloneOf(swarm, name));
  swarm.outSinceMs.clear();
  if (record.id === undefined) return;
  const freed = new Set(
    record.clone === undefined ? swarm.clones.values() : subtree(swarm, cloneOf(swarm, record.clone)),
  );
  for (const clone of swarm.clones.values()) {
    if (clone.release?.type === "parked" && clone.release.wakeAtMs !== null) clone.release = null;
    if (!freed.has(clone)) continue;
    if (clone.release?.type !== "parked") clone.release = null;
    clone.resumes += 1;
    clone.held = false;
    clone.crashesAtMs = [];
  }
}

function place(swarm: SwarmState, clone: CloneState, record: Of<"placed">): void {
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

function release(swarm: SwarmState, clone: CloneState, why: Release | null, atMs: number): void {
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
function end(swarm: SwarmState, clone: CloneState, record: Of<"ended">): void {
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

/**
 * Starts or stops the clock. A new supervisor's claim can come days after a machine died, so the time between the
 * record before it and the claim is left out.
 */
function updateClock(swarm: SwarmState, record: LedgerRecord): void {
  const isAfterGap = record.type === "claimed" || record.type === "imported";
  const untilMs = isAfterGap ? swarm.updatedAtMs : record.atMs - (record.type === "slept" ? record.ms : 0);
  const isWaiting = swarm.pause !== null || swarm.stalled || swarm.starved !== null || isSittingOut(swarm);
  const working = !isWaiting && swarm.unfinished > 0;
  swarm.clock = { workedMs: workedMs(swarm, untilMs), sinceMs: working ? record.atMs : null };
  swarm.updatedAtMs = record.atMs;
}
