import type { LedgerEvent, NodeInfo } from "@roslin/protocol";
import { type CloneState, isLocal, type SwarmState } from "@roslin/state";
import type { CloneIndex } from "./rules/clone-index.ts";
import { ALL_FULL, type Node } from "./rules/node-choice.ts";

/** For this long, a slot that has come free is kept for a swarm that waits and has fewer clones running. */
const FAIR_SHARE_MS = 250;

interface SwarmUsage {
  swarm: SwarmState;
  wake(): void;
  placed: Map<string, { worker: string; runner: string }>;
  isWaiting: boolean;
}

/** What all the swarms together have running on each node. */
export class Slots {
  private readonly swarms = new Map<string, SwarmUsage>();
  private readonly freedAtMs = new Map<string, number>();

  get isIdle(): boolean {
    return [...this.swarms.values()].every(({ swarm }) => swarm.rested);
  }

  addSwarm(swarm: SwarmState, wake: () => void): void {
    const placed: SwarmUsage["placed"] = new Map();
    for (const [name, { placement, sandbox }] of swarm.clones) {
      if (placement) placed.set(name, { worker: placement.worker, runner: sandbox.runner ?? "" });
    }
    this.swarms.set(swarm.key, { swarm, wake, placed, isWaiting: false });
  }

  removeSwarm({ key }: SwarmState): void {
    this.swarms.delete(key);
  }

  /** Must be called before the events are stored, or two swarms that decide at once would both take the last slot. */
  note({ key }: SwarmState, events: LedgerEvent[]): void {
    const placed = this.swarms.get(key)?.placed;
    for (const event of events) if (event.type === "placed") placed?.set(event.clone, event);
  }

  /** Must be called when the rules have nothing more to add to a swarm's ledger. */
  settled(index: CloneIndex): void {
    const { swarm } = index;
    const usage = this.swarms.get(swarm.key);
    if (!usage || isLocal(swarm)) return;
    const lacksSlot = ({ queued }: CloneState) => queued === ALL_FULL;
    usage.isWaiting = !swarm.pause && index.current().some(lacksSlot);
    for (const clone of swarm.pause ? [] : index.backlog()) {
      usage.isWaiting ||= lacksSlot(clone);
      // Those behind a clone that has not been tried have not been either.
      if (usage.isWaiting || clone.queued === null) break;
    }
  }

  free({ key }: SwarmState, clone: string): void {
    const { placed } = this.swarms.get(key) ?? {};
    const worker = placed?.get(clone)?.worker;
    placed?.delete(clone);
    const waiting = [...this.swarms.values()].filter(({ isWaiting }) => isWaiting);
    if (worker !== undefined && waiting.length > 0) this.freedAtMs.set(worker, performance.now());
    for (const { wake } of waiting.sort((a, b) => a.placed.size - b.placed.size)) wake();
  }

  /** Adds each node's load, and the slots that are free for the swarm with this key. */
  withLoad(nodes: readonly NodeInfo[], key: string | null): Node[] {
    const loads = new Map<string, number>();
    const own = this.swarms.get(key ?? "")?.placed.size ?? 0;
    let isBehindAnother = false;
    for (const { placed, isWaiting } of this.swarms.values()) {
      isBehindAnother ||= isWaiting && placed.size < own;
      for (const { worker, runner } of placed.values()) {
        for (const id of [`worker ${worker}`, `runner ${runner}`]) loads.set(id, (loads.get(id) ?? 0) + 1);
      }
    }
    return nodes.map((node) => {
      const load = loads.get(`${node.role} ${node.name}`) ?? 0;
      const isKept =
        isBehindAnother && performance.now() - (this.freedAtMs.get(node.name) ?? -Infinity) < FAIR_SHARE_MS;
      return { ...node, load, free: isKept ? 0 : (node.slots ?? Infinity) - load };
    });
  }

  /** The sandboxes that are up on a runner, whether or not their clones have processes. */
  sandboxesOn(runner: string): number {
    return [...this.swarms.values()]
      .flatMap(({ swarm }) => [...swarm.clones.values()])
      .filter(({ sandbox }) => sandbox.runner === runner && sandbox.state !== "none" && sandbox.state !== "hibernated")
      .length;
  }

  wakeAll(): void {
    for (const { wake } of this.swarms.values()) wake();
  }
}
