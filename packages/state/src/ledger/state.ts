import type {
  Allowance,
  Amount,
  Candidate,
  CloneProgress,
  CloneSpec,
  GroupSpec,
  Item,
  LedgerRecord,
  Limits,
  MergeTurn,
  Outage,
  Permission,
  RaceEntry,
  Release,
  SandboxState,
  Snapshot,
  Span,
  Spending,
  SwarmPause,
  SwarmSpec,
  Work,
} from "@roslin/protocol";

export type RecordOf<Type extends LedgerRecord["type"]> = Extract<LedgerRecord, { type: Type }>;

export interface SwarmState {
  key: string;
  name: string;
  spec: SwarmSpec;
  createdAtMs: number;
  updatedAtMs: number;
  /** When a clone last ended. */
  endedAtMs: number;
  epoch: number;
  limits: Limits;
  /** The only swarm host whose nodes may run it, or null for a swarm that runs on the pool. */
  swarmHost: string | null;
  /** The node of the program that serves its function tools. */
  caller: string | null;
  /** What some worker has to accept before its first clone is placed, so that its user is not left untold. */
  notifyNeeds: Permission[];
  races: Map<string, Race>;
  groups: Map<string, Group>;
  /** How many items of each list may run, or null for all. */
  sample: number | null;
  /** The machine that holds its shared workspace. */
  machine: string | null;
  /** That machine's name, for messages. */
  machineName: string | null;
  pause: SwarmPause | null;
  /** How often it, or one of its clones, has paused. */
  pauses: number;
  /** Nothing can go on until a user answers or sends a message. */
  stalled: boolean;
  /** Why nothing can go on until a machine comes, or has room. */
  starved: string | null;
  /** The clones that have a process, or are about to. */
  placed: Set<string>;
  /** The clones that wait for a model which is out. */
  outages: Map<string, OutageWait>;
  /** When the swarm found each endpoint to be out, by its gate, if that has not answered it since. */
  outSinceMs: Map<string, number>;
  /** The clones whose clocks an outage has stopped. */
  stoppedByOutage: Set<CloneState>;
  /** The gates of the endpoints that have responded to it, if only with an error. */
  responders: Set<string>;
  /**
   * The merge queue of its top-level clones. Its head is the swarm's result so far, unless the swarm works in place.
   */
  mergeQueue: MergeQueue;
  /** With a branch for each top-level clone, the queue of each, by the name of the clone or of its race. */
  branchQueues: Map<string, MergeQueue>;
  /** The user's files as they were last sent. */
  base: Snapshot | null;
  /** How the base did in the workspace's check. Null until that has been tried. */
  baseCheck: { failure: string | null } | null;
  /** The sequence number of the latest snapshot of a hosted workspace. */
  saves: number;
  /** Time spent working, which leaves out pauses, stalls, outages, waits for a machine and the time after the end. */
  clock: Clock;
  clones: Map<string, CloneState>;
  unfinished: number;
  spent: Spending;
  reservations: Map<string, Reservation>;
  /** The sum of the open reservations, and the most that one request has reserved since there were none. */
  reserved: { total: Amount; costliest: Amount };
  /** The ids of the reservations that are allowances, and have not been returned. */
  allowances: Set<string>;
  /** The secrets that its models have written into calls, by name. Those are stored as typed, so a viewer has to mask them. */
  secrets: Record<string, string>;
  /** The ids of the requests that have been applied, so that a repeat changes nothing. */
  seen: Set<string>;
  /** The ids of the messages that reopened a finished clone. */
  reopeningIds: Set<string>;
  /** How many questions have been asked. */
  questions: number;
  /** The question that each request answered, so that a repeat of the request can be told the same. */
  replies: Map<string, { clone: string; question: number }>;
  rested: boolean;
}

export interface OutageWait {
  outages: Outage[];
  sinceMs: number;
  triedAtMs: number;
  /** How often its endpoint has come back for others, and has still not answered this clone. */
  recoveries: number;
  /** How much mail it had when it last tried. More wakes it. */
  letters: number;
}

export interface Race {
  racers: string[];
  /** The racer whose work has landed. */
  winner: string | null;
  /** In a judged race, the racers that have passed and wait to be chosen. */
  entries: Map<string, RaceEntry>;
  /** In a judged race, the one racer that may merge. There are no `reasons` if no other had passed. */
  chosen: { clone: string; reasons: string | null } | null;
}

export interface Group {
  spec: GroupSpec;
  /** The list that its lister last read. */
  items: Item[] | null;
  /** The clones of each member, by its name, in the order of the list. */
  members: Map<string, CloneState[]>;
  /** For a stage, the name of each member by that of the member which it follows. */
  followers: Map<string, string>;
  /** The members that have a clone with no outcome, and those that have ended without a success. */
  unfinished: Set<string>;
  failed: Set<string>;
}

export interface MergeQueue {
  /** The latest merge that has landed. */
  head: Snapshot | null;
  /** The clones that wait to merge, in order. Only the first can land. */
  waiting: string[];
  candidates: Map<string, Candidate>;
  /** What each of the clones that need not wait is to do. */
  turns: Map<string, MergeTurn>;
  /** How many candidates may be tested at once. */
  width: number;
  landings: Landing[];
}

/** A change of a queue's head: a clone's work, or the user's own newer files. */
export type Landing = Span & { atMs: number } & (({ clone: string } & Work) | { clone: null; commit: string | null });

export interface Clock {
  workedMs: number;
  /** When it last started, or null while it is stopped. */
  sinceMs: number | null;
}

export interface CloneState extends CloneProgress {
  spec: CloneSpec;
  parent: string | null;
  children: string[];
  /** 0 for a top-level clone. */
  depth: number;
  /** The place of its item in its list, from 0. */
  position: number;
  /** The round in which the goal ceased to have it. */
  removedIn: number | null;
  limits: Partial<Limits>;
  placement: { worker: string; round: number; pid: number | null } | null;
  /** The worker that it last ran on. */
  worker: string | null;
  release: Release | null;
  /** The swarm's count of `pauses` when this clone last paused. */
  pauseNumber: number;
  /** A user has paused this clone on its own, and not through its swarm. */
  held: boolean;
  crashesAtMs: number[];
  sandbox: { state: SandboxState; runner: string | null; machine: string | null; dropped: boolean };
  /** The hosts that it has connected to. */
  hosts: string[];
  /** Why no machine takes it. */
  queued: string | null;
  /** The merge queue of its children. */
  mergeQueue: MergeQueue;
  /** Its work of this round that has landed, and the merge that it landed as. */
  landed: { own: Snapshot; snapshot: Snapshot; work: Work } | null;
  /** Its working time, measured on the swarm's clock, from when it is placed until it ends or its time is up. */
  clock: Clock;
  /** How many more approvals a user has given it in advance. */
  approvalsAhead: number;
  subtreeSpent: Spending;
  /** Its own open reservations. */
  reservations: Reservation[];
}

export interface Reservation {
  id: string;
  clone: string;
  worker: string;
  gate: string;
  /** What it holds of the budget. For an allowance, that is what has not been drawn. */
  most: Spending;
  /** As in `Quote`. */
  uncached: number | undefined;
  /** One that is `outdated` is to be recalled. One that is `returned` covers only the request that is under way. */
  allowance: (Allowance & { draws: number; status: "open" | "outdated" | "returned" }) | null;
}

export function cloneOf(swarm: SwarmState, name: string): CloneState {
  const clone = swarm.clones.get(name);
  if (!clone) throw new Error(`The ledger of ${swarm.name} has no clone named ${name}.`);
  return clone;
}

export function namesOf(clones: CloneState[]): string[] {
  return clones.map((clone) => clone.spec.name);
}

/** The clone, then its superior, and so on up. */
export function lineage(swarm: SwarmState, clone: CloneState): CloneState[] {
  return clone.parent === null ? [clone] : [clone, ...lineage(swarm, cloneOf(swarm, clone.parent))];
}

/** The clone and all below it, each before its children. */
export function subtree(swarm: SwarmState, clone: CloneState): CloneState[] {
  return [clone, ...clone.children.flatMap((child) => subtree(swarm, cloneOf(swarm, child)))];
}

export function topLevel(swarm: SwarmState): CloneState[] {
  return swarm.spec.clones.map((spec) => cloneOf(swarm, spec.name));
}

/** The top-level clones, except those that the goal file no longer has. */
export function activeTopLevel(swarm: SwarmState): CloneState[] {
  return topLevel(swarm).filter(({ spec }) => !spec.removed);
}

export function leadOf(swarm: SwarmState): CloneState | null {
  const last = swarm.spec.clones.at(-1);
  const lead = last?.last && last.race === null ? cloneOf(swarm, last.name) : null;
  return lead?.spec.removed ? null : lead;
}

/** Who is told of a clone's outcome, and may send it back to work: its parent, or else a lead that is at work. */
export function superiorOf(swarm: SwarmState, clone: CloneState): CloneState | null {
  if (clone.parent !== null) return cloneOf(swarm, clone.parent);
  const lead = leadOf(swarm);
  return lead && lead !== clone && lead.begun === lead.round && !lead.outcome ? lead : null;
}

/** For limits that apply to each clone separately: the nearest one set, and the clone that set it. */
export function nearestLimit<K extends keyof Limits>(
  swarm: SwarmState,
  clone: CloneState,
  key: K,
): { value: Limits[K]; owner: string | null } {
  for (const owner of lineage(swarm, clone)) {
    const value = owner.limits[key];
    if (value !== undefined) return { value, owner: owner.spec.name };
  }
  return { value: swarm.limits[key], owner: null };
}

export function workedMs({ clock }: { clock: Clock }, nowMs: number): number {
  const { workedMs, sinceMs } = clock;
  return workedMs + (sinceMs === null ? 0 : Math.max(0, nowMs - sinceMs));
}

export function stopClock(swarm: SwarmState, clone: CloneState, atMs: number): void {
  clone.clock = { workedMs: workedMs(clone, workedMs(swarm, atMs)), sinceMs: null };
}

export function isSandboxUp({ sandbox }: CloneState): boolean {
  return sandbox.state !== "none" && sandbox.state !== "hibernated";
}

/** Whether nothing more will come of a swarm, or of one clone of it, until a user acts. */
export function isAtRest(swarm: SwarmState, clone: string | null): boolean {
  const one = swarm.clones.get(clone ?? "");
  return swarm.rested || Boolean(one?.outcome) || (one?.held === true && !one.placement);
}

/** Whether no clone but one may work, since the workspace's check has yet to pass on the base. */
export function awaitsBaseCheck({ spec, baseCheck }: SwarmState): boolean {
  return spec.workspace.check !== undefined && baseCheck === null;
}

/** The `swarmHost` of a local swarm that nothing runs at present. No node has this name. */
export const NO_HOST = "none";

/** A local swarm runs only on a swarm host, with the keys of the command that started that host. */
export function isLocal({ swarmHost }: SwarmState): boolean {
  return swarmHost !== null;
}
