import {
  awaitedBy,
  type CloneState,
  type LedgerEvent,
  lineage,
  type NodeInfo,
  type SandboxState,
  type SwarmState,
} from "@roslin/protocol";

/** The nodes that may run a swarm. Neither list is empty. */
export interface Crew {
  workers: NodeInfo[];
  runners: NodeInfo[];
}

export function crewOf(swarm: SwarmState, nodes: readonly NodeInfo[], holder = swarm.holder): Crew | null {
  const allowed = nodes.filter((node) => (holder === null ? node.pool && !swarm.local : node.name === holder));
  const workers = allowed.filter((node) => node.role === "worker");
  const runners = allowed.filter((node) => node.role === "runner" && (swarm.machine ?? node.machine) === node.machine);
  return workers.length > 0 && runners.length > 0 ? { workers, runners } : null;
}

/** When the clone should next have a process: 0 for now, Infinity for not until something changes. */
export function dueAtMs(swarm: SwarmState, clone: CloneState): number {
  const { release } = clone;
  if (clone.outcome || clone.placement || clone.held || release?.type === "paused") return Infinity;
  if (release?.type === "crashed") return release.restartAtMs;
  if (release?.type === "parked") return clone.mail.length > clone.cursor ? 0 : (release.wakeAtMs ?? Infinity);
  return awaitedBy(swarm, clone).length === 0 ? 0 : Infinity;
}

export function hasWork(swarm: SwarmState, nowMs: number): boolean {
  return [...swarm.clones.values()].some((clone) => dueAtMs(swarm, clone) <= nowMs);
}

/** Places due clones within every `parallel` limit. Deeper ones go first, because others are waiting for them. */
export function placements(swarm: SwarmState, crew: Crew, nowMs: number): LedgerEvent[] {
  const running = new Map<CloneState | null, number>();
  const load = new Map<string, number>();
  const occupy = (clone: CloneState, worker: string) => {
    for (const owner of [null, ...lineage(swarm, clone)]) running.set(owner, (running.get(owner) ?? 0) + 1);
    load.set(worker, (load.get(worker) ?? 0) + 1);
  };
  const hasRoom = (owner: CloneState | null) =>
    (running.get(owner) ?? 0) < ((owner ?? swarm).limits.parallel ?? Infinity);
  const clones = [...swarm.clones.values()];
  for (const clone of clones) if (clone.placement) occupy(clone, clone.placement.worker);
  if (!hasRoom(null)) return [];

  const events: LedgerEvent[] = [];
  for (const clone of clones.filter((each) => dueAtMs(swarm, each) <= nowMs).sort((a, b) => b.depth - a.depth)) {
    if (!hasRoom(null)) break;
    const [worker] = crew.workers.toSorted((a, b) => (load.get(a.name) ?? 0) - (load.get(b.name) ?? 0));
    const runner = crew.runners.find((node) => node.name === clone.sandbox.runner) ?? crew.runners[0];
    if (!worker || !runner || !lineage(swarm, clone).every(hasRoom)) continue;
    occupy(clone, worker.name);
    const where = { worker: worker.name, runner: runner.name, machine: runner.machine };
    events.push({ type: "placed", clone: clone.spec.name, epoch: clone.epoch + 1, ...where });
  }
  return events;
}

/** What should become of a clone's sandbox. */
export function wantedSandbox(swarm: SwarmState, clone: CloneState): SandboxState {
  const { state, dropped } = clone.sandbox;
  if (clone.placement || state === "none") return state;
  if (clone.outcome) {
    const isUp = state !== "shelved";
    return clone.spec.sandbox.keep && isUp && !dropped && clone.outcome.status !== "stopped" ? "kept" : "none";
  }
  if (swarm.pause || clone.held || clone.release?.type === "paused") return state === "kept" ? state : "shelved";
  return state === "open" && clone.release?.type === "parked" ? "idle" : state;
}
