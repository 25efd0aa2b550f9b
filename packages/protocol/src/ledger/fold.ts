import type { Mail } from "../outcome.ts";
import type { CloneSpec, ModelProfile } from "../spec.ts";
import type { LedgerRecord, Release } from "./events.ts";
import { addSpending, NOTHING_SPENT } from "./spending.ts";
import { type CloneState, cloneOf, lineage, type SwarmState, subtree, workedMs } from "./state.ts";

type Of<T extends LedgerRecord["type"]> = Extract<LedgerRecord, { type: T }>;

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
  wind(swarm, record);
  return swarm;
}

function create(record: Of<"created">): SwarmState {
  const swarm: SwarmState = {
    key: record.key,
    name: record.name,
    spec: record.spec,
    createdAtMs: record.atMs,
    updatedAtMs: record.atMs,
    epoch: 0,
    limits: { ...record.spec.limits },
    local: record.holder !== null,
    holder: record.holder,
    machine: record.spec.workspace.machine,
    pause: null,
    resumes: 0,
    clock: { workedMs: 0, sinceMs: record.atMs },
    clones: new Map(),
    unfinished: 0,
    spent: NOTHING_SPENT,
    reservations: new Map(),
    seen: new Set(),
    rested: false,
  };
  for (const spec of record.spec.clones) enrol(swarm, spec, null);
  return swarm;
}

function enrol(swarm: SwarmState, spec: CloneSpec, parent: CloneState | null): void {
  parent?.children.push(spec.name);
  swarm.unfinished += 1;
  swarm.clones.set(spec.name, {
    spec,
    parent: parent?.spec.name ?? null,
    children: [],
    depth: parent ? parent.depth + 1 : 0,
    limits: { ...spec.limits },
    round: 1,
    reopening: null,
    epoch: 0,
    placement: null,
    worker: null,
    release: null,
    crashesAtMs: [],
    sandbox: { state: "none", runner: null, dropped: false },
    clock: { workedMs: 0, sinceMs: null },
    mail: [],
    cursor: 0,
    steps: 0,
    spent: NOTHING_SPENT,
    subtreeSpent: NOTHING_SPENT,
    outcome: null,
  });
}

function apply(swarm: SwarmState, record: LedgerRecord): void {
  switch (record.type) {
    case "created":
      break;
    case "claimed":
      swarm.epoch = record.epoch;
      break;
    case "paused":
      swarm.pause = record.pause;
      break;
    case "resumed":
      resume(swarm, record);
      break;
    case "limited":
      Object.assign(record.clone === null ? swarm.limits : cloneOf(swarm, record.clone).limits, record.limits);
      break;
    case "switched":
      switchModel(swarm, record.clone, record.model);
      break;
    case "spawned":
      enrol(swarm, record.spec, cloneOf(swarm, record.parent));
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
    case "dropped":
      for (const name of record.clones) cloneOf(swarm, name).sandbox.dropped = true;
      break;
    case "posted":
      for (const name of record.to) cloneOf(swarm, name).mail.push(record.mail);
      break;
    case "reserved":
      swarm.reservations.set(record.id, record);
      break;
    case "settled":
      settle(swarm, record);
      break;
    case "ended":
      end(swarm, cloneOf(swarm, record.clone), record);
      break;
    case "reopened":
      reopen(swarm, cloneOf(swarm, record.clone), record);
      break;
    case "rested":
      if (!record.summary.kept) swarm.holder = null;
      break;
  }
}

/** A clone with a wake-up runs again at once: it may be waiting for a job that was lost in the pause. */
function resume(swarm: SwarmState, record: Of<"resumed">): void {
  swarm.pause = null;
  swarm.holder = record.holder;
  if (record.debug) swarm.spec = { ...swarm.spec, debug: true };
  if (record.id === undefined) return;
  swarm.resumes += 1;
  for (const clone of swarm.clones.values()) {
    const sleepsOn = clone.release?.type === "parked" && clone.release.wakeAtMs === null;
    if (!sleepsOn) clone.release = null;
    clone.crashesAtMs = [];
  }
}

function place(swarm: SwarmState, clone: CloneState, record: Of<"placed">): void {
  swarm.machine ??= record.machine;
  clone.epoch = record.epoch;
  clone.placement = { worker: record.worker, round: clone.round, pid: null };
  clone.worker = record.worker;
  clone.release = null;
  clone.sandbox = { state: "open", runner: record.runner, dropped: false };
  clone.clock.sinceMs ??= workedMs(swarm, record.atMs);
}

export function switchModel(swarm: SwarmState, clone: string | null, model: ModelProfile): void {
  if (clone === null) swarm.spec = { ...swarm.spec, model };
  else for (const member of subtree(swarm, cloneOf(swarm, clone))) member.spec = { ...member.spec, model };
}

function stopClock(swarm: SwarmState, clone: CloneState, atMs: number): void {
  clone.clock = { workedMs: workedMs(clone, workedMs(swarm, atMs)), sinceMs: null };
}

function release(swarm: SwarmState, clone: CloneState, why: Release | null, atMs: number): void {
  clone.placement = null;
  clone.release = why;
  if (why?.type === "parked") clone.cursor = why.cursor;
  if (why?.type === "crashed") clone.crashesAtMs.push(atMs);
  if (why?.type === "paused") {
    if (why.pause.limit?.key === "timeMs") stopClock(swarm, clone, atMs);
    tellSuperior(swarm, clone, { type: "paused", from: clone.spec.name, reason: why.pause.reason });
  }
}

function settle(swarm: SwarmState, record: Of<"settled">): void {
  const reservation = swarm.reservations.get(record.reservation);
  if (!reservation) return;
  swarm.reservations.delete(record.reservation);
  const clone = cloneOf(swarm, reservation.clone);
  clone.steps = Math.max(clone.steps, record.step ?? 0);
  clone.spent = addSpending(clone.spent, record.spent);
  swarm.spent = addSpending(swarm.spent, record.spent);
  for (const owner of lineage(swarm, clone)) owner.subtreeSpent = addSpending(owner.subtreeSpent, record.spent);
}

/** The superior's mail comes from this same record, so it gets exactly one outcome a round, whoever dies when. */
function end(swarm: SwarmState, clone: CloneState, record: Of<"ended">): void {
  if (clone.outcome || record.round !== clone.round) return;
  swarm.unfinished -= 1;
  if (swarm.unfinished === 0) swarm.pause = null;
  stopClock(swarm, clone, record.atMs);
  clone.outcome = record.outcome;
  clone.cursor = record.cursor;
  clone.release = null;
  tellSuperior(swarm, clone, { type: "outcome", from: clone.spec.name, outcome: record.outcome });
}

function reopen(swarm: SwarmState, clone: CloneState, record: Of<"reopened">): void {
  if (!clone.outcome) return;
  swarm.unfinished += 1;
  clone.outcome = null;
  clone.round += 1;
  clone.reopening = record.why;
  clone.crashesAtMs = [];
}

function tellSuperior(swarm: SwarmState, clone: CloneState, mail: Mail): void {
  if (clone.parent !== null) cloneOf(swarm, clone.parent).mail.push(mail);
}

/**
 * Starts or stops the clock. A new supervisor's claim can come days after a machine died, so the time between the
 * record before it and the claim is left out.
 */
function wind(swarm: SwarmState, record: LedgerRecord): void {
  const untilMs = record.type === "claimed" ? swarm.updatedAtMs : record.atMs;
  const working = swarm.pause === null && swarm.unfinished > 0;
  swarm.clock = { workedMs: workedMs(swarm, untilMs), sinceMs: working ? record.atMs : null };
  swarm.updatedAtMs = record.atMs;
}
