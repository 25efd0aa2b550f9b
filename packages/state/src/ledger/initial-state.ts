import { NOTHING_SPENT } from "@roslin/protocol";
import { addClone } from "./clones.ts";
import { updateMembers } from "./members.ts";
import { newMergeQueue } from "./merge-queue.ts";
import { nothingReserved } from "./reservations.ts";
import type { RecordOf, SwarmState } from "./state.ts";

export function initialState(record: RecordOf<"created">): SwarmState {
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
    stoppedByOutage: new Set(),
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
    reopeningIds: new Set(),
    questions: 0,
    replies: new Map(),
    rested: false,
  };
  for (const spec of record.spec.clones) addClone(swarm, spec, null);
  updateMembers(swarm);
  return swarm;
}
