import { type LedgerEvent, type NodeInfo, needsCaller, type SandboxState } from "@roslin/protocol";
import {
  awaitsBaseCheck,
  type CloneState,
  isBlocked,
  isLocal,
  isSandboxUp,
  lineage,
  mergeQueueOf,
  type SwarmState,
} from "@roslin/state";
import type { CloneIndex } from "./clone-index.ts";
import { ALL_FULL, chooseNodes, type Node } from "./node-choice.ts";
import { findNode } from "./node-index.ts";
import { isAgentAskingUser } from "./questions.ts";

/** Returns copies of the nodes, with the load of each and the slots that the swarm may take. */
export type LoadOf = (nodes: readonly NodeInfo[]) => Node[];

/** The nodes that may run a swarm: those of its swarm host, or with none those of the pool. */
function nodesOf<T extends NodeInfo>({ swarmHost }: SwarmState, nodes: readonly T[]): T[] {
  return nodes.filter((node) => node.role !== "caller" && swarmHostOf(node) === swarmHost);
}

/** Whether a local swarm has lost its worker or its runner, or has none. */
export function lacksHost(swarm: SwarmState, nodes: readonly NodeInfo[]): boolean {
  return isLocal(swarm) && nodesOf(swarm, nodes).length < 2;
}

/** A swarm host gives its own name to both its nodes. */
function swarmHostOf({ pool, name }: NodeInfo): string | null {
  return pool ? null : name;
}

/** Its tools are the functions of a program, and that is not running. */
export function lacksCaller({ spec, caller }: SwarmState, nodes: readonly NodeInfo[]): boolean {
  return caller === null ? needsCaller(spec) : !nodes.some(({ name }) => name === caller);
}

/** When the clone should next have a process: 0 for now, Infinity for not until something changes. */
export function dueAtMs(swarm: SwarmState, clone: CloneState): number {
  const { release } = clone;
  if (clone.outcome || clone.placement || clone.held || release?.type === "paused") return Infinity;
  if (isAgentAskingUser(clone)) return Infinity;
  if (release?.type === "outage")
    return clone.mail.length > (swarm.outages.get(clone.spec.name)?.letters ?? 0) ? 0 : Infinity;
  if (release?.type === "crashed") return release.restartAtMs;
  if (release?.type === "parked") return clone.mail.length > clone.cursor ? 0 : (release.wakeAtMs ?? Infinity);
  return isBlocked(swarm, clone) ? Infinity : 0;
}

export function hasWork(swarm: SwarmState, nowMs: number): boolean {
  return [...swarm.clones.values()].some((clone) => dueAtMs(swarm, clone) <= nowMs);
}

/** Places due clones within every `parallel` limit. Others wait for those in a merge queue and for deeper ones, so they go first. */
export function placements(
  index: CloneIndex,
  nodes: readonly NodeInfo[],
  loadOf: LoadOf,
  nowMs: number,
): LedgerEvent[] {
  const { swarm } = index;
  const running = new Map<CloneState | null, number>();
  const occupy = (clone: CloneState) => {
    for (const owner of [null, ...lineage(swarm, clone)]) running.set(owner, (running.get(owner) ?? 0) + 1);
  };
  const hasRoom = (owner: CloneState | null) =>
    (running.get(owner) ?? 0) < (awaitsBaseCheck(swarm) ? 1 : ((owner ?? swarm).limits.parallel ?? Infinity));
  const clones = index.current();
  // A clone keeps its place through an outage, or a whole list would begin, only to wait.
  const isKept = (clone: CloneState) => swarm.outages.has(clone.spec.name);
  const due = clones.filter((each) => dueAtMs(swarm, each) <= nowMs);
  if (due.length === 0 && index.backlog().next().done) return [];
  for (const clone of clones) if (clone.placement || isKept(clone)) occupy(clone);
  if (!hasRoom(null) && swarm.outages.size === 0) return [];

  const available = loadOf(nodesOf(swarm, nodes));
  const isFull = () => available.every(({ role, free }) => role !== "worker" || free <= 0);
  const events: LedgerEvent[] = [];
  const queued = new Map<string, string[]>();
  let { machine } = swarm;
  const placeInLine = (clone: CloneState) => {
    const { turns } = mergeQueueOf(swarm, clone);
    return turns.has(clone.spec.name) ? [...turns.keys()].indexOf(clone.spec.name) : Number.MAX_SAFE_INTEGER;
  };
  due.sort((a, b) => Number(isKept(b)) - Number(isKept(a)) || placeInLine(a) - placeInLine(b) || b.depth - a.depth);
  for (const clone of concat(due, index.backlog())) {
    if (!isKept(clone) && !hasRoom(null)) break;
    // Thousands may be waiting for a slot, and nothing has changed for them while every worker is full.
    if (clone.queued === ALL_FULL && running.has(null) && isFull()) {
      if (clone.begun === clone.round) continue;
      break;
    }
    if ((!isKept(clone) && !lineage(swarm, clone).every(hasRoom)) || isBeingMoved(clone, available)) continue;
    const choice = chooseNodes(swarm, clone, available, machine);
    const { name } = clone.spec;
    if (typeof choice === "string") {
      if (choice === clone.queued) continue;
      const names = queued.get(choice) ?? [];
      names.push(name);
      queued.set(choice, names);
      continue;
    }
    const { worker, runner } = choice;
    if (!isKept(clone)) occupy(clone);
    for (const node of [worker, runner]) Object.assign(node, { load: node.load + 1, free: node.free - 1 });
    if (swarm.spec.workspace.mode === "shared") machine = runner.machine;
    const where = { worker: worker.name, runner: runner.name, machine: runner.machine };
    events.push({ type: "placed", clone: name, epoch: clone.epoch + 1, ...where });
  }
  return [...events, ...[...queued].map(([reason, names]) => ({ type: "queued" as const, clones: names, reason }))];
}

function* concat(...lists: Iterable<CloneState>[]): Generator<CloneState> {
  for (const list of lists) yield* list;
}

/**
 * Whether its sandbox is up on a draining runner. The ledger tracks one sandbox for each clone, so that one has to
 * close first.
 */
export function isBeingMoved(clone: CloneState, nodes: readonly NodeInfo[]): boolean {
  return isSandboxUp(clone) && Boolean(findNode(nodes, "runner", clone.sandbox.runner)?.draining);
}

/** What should become of a clone's sandbox. */
export function wantedSandbox(swarm: SwarmState, clone: CloneState, nodes: readonly NodeInfo[]): SandboxState {
  const { state, dropped } = clone.sandbox;
  if (clone.placement || state === "none") return state;
  if (isBeingMoved(clone, nodes)) return clone.outcome ? "none" : "hibernated";
  if (clone.outcome) {
    return clone.spec.sandbox.keep && isSandboxUp(clone) && !dropped && clone.outcome.status !== "stopped"
      ? "kept"
      : "none";
  }
  if (swarm.pause || clone.held || clone.release?.type === "paused") return state === "kept" ? state : "hibernated";
  const isWaiting = clone.release?.type === "parked" || clone.release?.type === "outage";
  return state === "open" && isWaiting ? "idle" : state;
}
