import { type LedgerEvent, type NodeInfo, needsCaller, type SandboxState } from "@roslin/protocol";
import { type CloneState, isBlocked, isLocal, lineage, type SwarmState } from "@roslin/state";
import type { Agenda } from "./agenda.ts";
import { ALL_FULL, type Node, siteOf } from "./sites.ts";

/** The nodes that may run a swarm. Null if it is one that only its holder may run, and that has gone. */
export function crewOf<T extends NodeInfo>(swarm: SwarmState, nodes: readonly T[]): T[] | null {
  if (!isLocal(swarm)) return nodes.filter(({ pool }) => pool);
  const pair = nodes.filter(({ name }) => name === swarm.swarmHost);
  return pair.length === 2 ? pair : null;
}

/** Its tools are the functions of a program, and that is not running. */
export function lacksCaller({ spec, caller }: SwarmState, nodes: readonly NodeInfo[]): boolean {
  return caller === null ? needsCaller(spec) : !nodes.some(({ name }) => name === caller);
}

/** When the clone should next have a process: 0 for now, Infinity for not until something changes. */
export function dueAtMs(swarm: SwarmState, clone: CloneState): number {
  const { release } = clone;
  if (clone.outcome || clone.placement || clone.held || release?.type === "paused") return Infinity;
  if (release?.type === "crashed") return release.restartAtMs;
  if (release?.type === "parked") return clone.mail.length > clone.cursor ? 0 : (release.wakeAtMs ?? Infinity);
  return isBlocked(swarm, clone) ? Infinity : 0;
}

export function hasWork(swarm: SwarmState, nowMs: number): boolean {
  return [...swarm.clones.values()].some((clone) => dueAtMs(swarm, clone) <= nowMs);
}

/** Places due clones within every `parallel` limit. Deeper ones go first, because others are waiting for them. */
export function placements(agenda: Agenda, nodes: Node[], nowMs: number): LedgerEvent[] {
  const { swarm } = agenda;
  const running = new Map<CloneState | null, number>();
  const occupy = (clone: CloneState) => {
    for (const owner of [null, ...lineage(swarm, clone)]) running.set(owner, (running.get(owner) ?? 0) + 1);
  };
  const hasRoom = (owner: CloneState | null) =>
    (running.get(owner) ?? 0) < ((owner ?? swarm).limits.parallel ?? Infinity);
  const clones = agenda.current();
  for (const clone of clones) if (clone.placement) occupy(clone);
  if (!hasRoom(null)) return [];

  const crew = nodes.map((node) => ({ ...node }));
  const isFull = () => crew.every(({ role, free }) => role !== "worker" || free <= 0);
  const events: LedgerEvent[] = [];
  const queued = new Map<string, string[]>();
  let { machine } = swarm;
  const due = clones.filter((each) => dueAtMs(swarm, each) <= nowMs).sort((a, b) => b.depth - a.depth);
  for (const clone of inTurn(due, agenda.backlog())) {
    if (!hasRoom(null)) break;
    // Thousands may be waiting, and for these nothing can have changed that is worth a look.
    if (clone.queued === ALL_FULL && running.has(null) && isFull()) continue;
    if (!lineage(swarm, clone).every(hasRoom) || isBeingMoved(clone, crew)) continue;
    const site = siteOf(swarm, clone, crew, machine);
    const { name } = clone.spec;
    if (typeof site === "string") {
      if (site !== clone.queued)
        queued
          .set(site, queued.get(site) ?? [])
          .get(site)
          ?.push(name);
      continue;
    }
    const { worker, runner } = site;
    occupy(clone);
    for (const node of [worker, runner]) Object.assign(node, { load: node.load + 1, free: node.free - 1 });
    if (swarm.spec.workspace.mode === "shared") machine = runner.machine;
    const where = { worker: worker.name, runner: runner.name, machine: runner.machine };
    events.push({ type: "placed", clone: name, epoch: clone.epoch + 1, ...where });
  }
  return [...events, ...[...queued].map(([reason, names]) => ({ type: "queued" as const, clones: names, reason }))];
}

function* inTurn(...lists: Iterable<CloneState>[]): Generator<CloneState> {
  for (const list of lists) yield* list;
}

/** Its sandbox is open on a runner that is draining. The ledger knows of one sandbox a clone, so that has to go first. */
export function isBeingMoved({ sandbox }: CloneState, nodes: readonly NodeInfo[]): boolean {
  const isUp = sandbox.state !== "none" && sandbox.state !== "hibernated";
  return isUp && nodes.some(({ role, name, draining }) => role === "runner" && name === sandbox.runner && draining);
}

/** What should become of a clone's sandbox. */
export function wantedSandbox(swarm: SwarmState, clone: CloneState, nodes: readonly NodeInfo[]): SandboxState {
  const { state, dropped } = clone.sandbox;
  if (clone.placement || state === "none") return state;
  if (isBeingMoved(clone, nodes)) return clone.outcome ? "none" : "hibernated";
  if (clone.outcome) {
    const isUp = state !== "hibernated";
    return clone.spec.sandbox.keep && isUp && !dropped && clone.outcome.status !== "stopped" ? "kept" : "none";
  }
  if (swarm.pause || clone.held || clone.release?.type === "paused") return state === "kept" ? state : "hibernated";
  return state === "open" && clone.release?.type === "parked" ? "idle" : state;
}
