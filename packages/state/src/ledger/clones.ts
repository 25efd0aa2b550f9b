import { type Amendment, type CloneSpec, type LedgerEvent, type ModelProfile, NOTHING_SPENT } from "@roslin/protocol";
import { countInGroup } from "./groups.ts";
import { underRulesOf } from "./inheritance.ts";
import { closeQuestions } from "./mail.ts";
import { leaveMergeQueue, newMergeQueue } from "./merge-queue.ts";
import { leaveOutage } from "./outages.ts";
import { type CloneState, cloneOf, NO_HOST, type Race, type SwarmState, subtree } from "./state.ts";

// The parts of the ledger's fold that say which clones there are, and what each is to do.

export function addClone(swarm: SwarmState, spec: CloneSpec, parent: CloneState | null): CloneState {
  parent?.children.push(spec.name);
  swarm.unfinished += 1;
  if (spec.race !== null) {
    const race: Race = swarm.races.get(spec.race) ?? { racers: [], winner: null, entries: new Map(), chosen: null };
    race.racers.push(spec.name);
    swarm.races.set(spec.race, race);
  }
  swarm.clones.set(spec.name, {
    spec,
    parent: parent?.spec.name ?? null,
    children: [],
    depth: parent ? parent.depth + 1 : 0,
    position: 0,
    removedIn: null,
    limits: { ...spec.limits },
    round: 1,
    reopening: null,
    revision: 0,
    resumes: 0,
    begun: 0,
    epoch: 0,
    placement: null,
    worker: null,
    release: null,
    pauseNumber: 0,
    held: parent?.held ?? false,
    crashesAtMs: [],
    sandbox: { state: "none", runner: null, machine: null, dropped: false },
    queued: null,
    mergeQueue: newMergeQueue(null),
    landed: null,
    clock: { workedMs: 0, sinceMs: null },
    mail: [],
    cursor: 0,
    heard: 0,
    hosts: [],
    question: null,
    approvalsAhead: 0,
    steps: 0,
    stepsForgiven: 0,
    spent: NOTHING_SPENT,
    subtreeSpent: NOTHING_SPENT,
    reservations: [],
    outcome: null,
  });
  return cloneOf(swarm, spec.name);
}

export function addTopLevel(swarm: SwarmState, specs: CloneSpec[]): void {
  const clones = [...swarm.spec.clones, ...specs].sort((a, b) => Number(a.last) - Number(b.last));
  swarm.spec = { ...swarm.spec, clones };
  for (const spec of specs) addClone(swarm, spec, null);
}

/** Puts these top-level clones in this order, after all others but the lead. */
export function arrange(swarm: SwarmState, names: string[]): void {
  const places = new Map(names.map((name, at) => [name, at]));
  const placeOf = ({ name, last }: CloneSpec) => (last ? names.length : (places.get(name) ?? -1));
  swarm.spec = { ...swarm.spec, clones: swarm.spec.clones.toSorted((a, b) => placeOf(a) - placeOf(b)) };
}

export function revise(swarm: SwarmState, revision: Extract<LedgerEvent, { type: "revised" }>): void {
  const { clones, swarm: whole, order = [] } = revision;
  for (const amendment of clones) if (swarm.clones.has(amendment.spec.name)) amend(swarm, amendment);
  addTopLevel(
    swarm,
    clones.flatMap(({ spec }) => (swarm.clones.has(spec.name) ? [] : [spec])),
  );
  arrange(swarm, order);
  if (!whole) return;
  Object.assign(swarm.limits, changedEntries(swarm.spec.limits, whole.limits));
  swarm.spec = { ...swarm.spec, ...whole };
}

export function amend(swarm: SwarmState, { spec, isNewWork }: Amendment): void {
  const clone = cloneOf(swarm, spec.name);
  Object.assign(clone.limits, changedEntries(clone.spec.limits, spec.limits));
  const isSamePolicy = clone.spec.approve.join("\0") === spec.approve.join("\0");
  if (!spec.removed || !clone.spec.removed) clone.removedIn = spec.removed ? clone.round : null;
  clone.spec = spec;
  for (const member of subtree(swarm, clone)) {
    if (member.parent !== null && member !== clone)
      member.spec = underRulesOf(cloneOf(swarm, member.parent).spec, member.spec);
    // Consent that was given ahead was given for the old goal and policy.
    if (isNewWork || !isSamePolicy) member.approvalsAhead = 0;
    // Its assignment holds the old spec, so its process counts as one of a past round, and is replaced.
    if (member.placement) member.placement.round = 0;
  }
  if (!isNewWork) return;
  clone.revision += 1;
  Object.assign(swarm.races.get(spec.race ?? "") ?? {}, { winner: null, chosen: null });
  // A lead now waits for the others again, so none of them may be waiting for it.
  if (spec.last) closeQuestions(swarm, clone);
  beginRound(swarm, clone, "retry");
}

export function beginRound(swarm: SwarmState, clone: CloneState, why: CloneState["reopening"]): void {
  if (clone.outcome) swarm.unfinished += 1;
  clone.outcome = null;
  leaveMergeQueue(swarm, clone);
  if (swarm.baseCheck?.failure) swarm.baseCheck = null;
  leaveOutage(swarm, clone);
  clone.landed = null;
  clone.round += 1;
  clone.reopening = why;
  clone.release = null;
  clone.question = null;
  clone.crashesAtMs = [];
  countInGroup(swarm, clone);
}

export function switchModel(swarm: SwarmState, clone: string | null, model: ModelProfile): void {
  if (clone === null) swarm.spec = { ...swarm.spec, model };
  else for (const member of subtree(swarm, cloneOf(swarm, clone))) member.spec = { ...member.spec, model };
}

/** The entries that differ. A limit that a user has raised thus stays raised, unless the file has changed it too. */
function changedEntries<T extends object>(before: T, after: T): Partial<T> {
  const entries = Object.entries(after).filter(([key, value]) => before[key as keyof T] !== value);
  return Object.fromEntries(entries) as Partial<T>;
}

/** An imported swarm has none of its old home's processes, sandboxes or machines. */
export function applyImport(
  swarm: SwarmState,
  { local, standing, secrets }: Extract<LedgerEvent, { type: "imported" }>,
): void {
  const { origin, machine } = swarm.spec.workspace;
  swarm.swarmHost = local ? NO_HOST : null;
  swarm.caller = null;
  swarm.notifyNeeds = [];
  swarm.machine = origin === null ? machine : null;
  swarm.machineName = null;
  swarm.secrets = { ...swarm.secrets, ...secrets };
  for (const clone of swarm.clones.values()) {
    Object.assign(clone, standing, { worker: null, queued: null });
    clone.sandbox = { state: "none", runner: null, machine: null, dropped: false };
    countInGroup(swarm, clone);
  }
  if (standing) {
    const { spent, outcome, question } = standing;
    Object.assign(swarm, { spent, unfinished: outcome ? 0 : 1, questions: question?.number ?? 0 });
  }
  swarm.pause = swarm.unfinished > 0 ? { cause: "lost", reason: "it was imported" } : null;
}
