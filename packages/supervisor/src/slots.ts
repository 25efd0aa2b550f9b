import type { LedgerEvent, NodeInfo } from "@roslin/protocol";
import { type CloneState, isLocal, isSandboxUp, type SwarmState } from "@roslin/state";
import type { CloneIndex } from "./rules/clone-index.ts";
import { ALL_FULL, type Node } from "./rules/node-choice.ts";

/** For this long, a slot that has come free is kept for a swarm that waits and has fewer clones running. */
const FAIR_SHARE_MS = 250;

type Place = Record<"worker" | "runner", string>;

interface SwarmUsage {
  swarm: SwarmState;
  wake(): void;
  placed: Map<string, Place>;
  isWaiting: boolean;
}

/** What all the swarms together have running on each node. */
export class Slots {
  private readonly swarms = new Map<string, SwarmUsage>();
  private readonly loads = { worker: new Map<string, number>(), runner: new Map<string, number>() };
  private readonly freedAtMs = new Map<string, number>();

  get isIdle(): boolean {
    return [...this.swarms.values()].every(({ swarm }) => swarm.rested);
  }

  addSwarm(swarm: SwarmState, wake: () => void): void {
    this.swarms.set(swarm.key, { swarm, wake, placed: new Map(), isWaiting: false });
    for (const [name, { placement, sandbox }] of swarm.clones)
      if (placement) this.move(swarm.key, name, { worker: placement.worker, runner: sandbox.runner ?? "" });
  }

  removeSwarm({ key }: SwarmState): void {
    for (const clone of this.swarms.get(key)?.placed.keys() ?? []) this.move(key, clone, null);
    this.swarms.delete(key);
  }

  /** Must be called before the events are stored, or two swarms that decide at once would both take the last slot. */
  note({ key }: SwarmState, events: LedgerEvent[]): void {
    for (const event of events) if (event.type === "placed") this.move(key, event.clone, event);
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
    const worker = this.move(key, clone, null)?.worker;
    const waiting = [...this.swarms.values()].filter(({ isWaiting }) => isWaiting);
    if (worker !== undefined && waiting.length > 0) this.freedAtMs.set(worker, performance.now());
    for (const { wake } of waiting.sort((a, b) => a.placed.size - b.placed.size)) wake();
  }

  /** Adds each node's load, and the slots that are free for the swarm with this key. */
  withLoad(nodes: readonly NodeInfo[], key: string | null): Node[] {
    const own = this.swarms.get(key ?? "")?.placed.size ?? 0;
    const isBehindAnother = [...this.swarms.values()].some(({ placed, isWaiting }) => isWaiting && placed.size < own);
    return nodes.map((node) => {
      const load = node.role === "caller" ? 0 : (this.loads[node.role].get(node.name) ?? 0);
      const isKept =
        isBehindAnother && performance.now() - (this.freedAtMs.get(node.name) ?? -Infinity) < FAIR_SHARE_MS;
      return { ...node, load, free: isKept ? 0 : (node.slots ?? Infinity) - load };
    });
  }

  /** The sandboxes that are up on a runner, whether or not their clones have processes. */
  sandboxesOn(runner: string): number {
    return [...this.swarms.values()]
      .flatMap(({ swarm }) => [...swarm.clones.values()])
      .filter((clone) => clone.sandbox.runner === runner && isSandboxUp(clone)).length;
  }

  wakeAll(): void {
    for (const { wake } of this.swarms.values()) wake();
  }

  /** Counts a clone at a place, or with null nowhere. Returns where it was. */
  private move(key: string, clone: string, to: Place | null): Place | undefined {
    const placed = this.swarms.get(key)?.placed;
    const from = placed?.get(clone);
    if (from) this.count(from, -1);
    if (placed && to) this.count(to, 1);
    if (to) placed?.set(clone, to);
    else placed?.delete(clone);
    return from;
  }

  private count(place: Place, change: number): void {
    for (const role of ["worker", "runner"] as const) {
      const load = (this.loads[role].get(place[role]) ?? 0) + change;
      if (load > 0) this.loads[role].set(place[role], load);
      else this.loads[role].delete(place[role]);
    }
  }
}
