import type { LedgerEvent, NodeInfo } from "@roslin/protocol";
import type { CloneState, SwarmState } from "@roslin/state";
import { isLocal } from "@roslin/state";
import type { Agenda } from "./rules/agenda.ts";
import { ALL_FULL, type Node } from "./rules/sites.ts";

/** For this long, a slot that has come free is kept for a swarm that waits and has fewer clones running. */
const COURTESY_MS = 250;

interface Tenant {
  swarm: SwarmState;
  wake(): void;
  placed: Map<string, { worker: string; runner: string }>;
  isWaiting: boolean;
}

/** What all the swarms together have running on each node. */
export class Slots {
  private readonly tenants = new Map<string, Tenant>();
  private readonly freedAtMs = new Map<string, number>();

  get isIdle(): boolean {
    return [...this.tenants.values()].every(({ swarm }) => swarm.rested);
  }

  admit(swarm: SwarmState, wake: () => void): void {
    const placed: Tenant["placed"] = new Map();
    for (const [name, { placement, sandbox }] of swarm.clones) {
      if (placement) placed.set(name, { worker: placement.worker, runner: sandbox.runner ?? "" });
    }
    this.tenants.set(swarm.key, { swarm, wake, placed, isWaiting: false });
  }

  dismiss({ key }: SwarmState): void {
    this.tenants.delete(key);
  }

  /** Told before the events are stored, or two swarms that decide at once would both take the last slot. */
  note({ key }: SwarmState, events: LedgerEvent[]): void {
    const placed = this.tenants.get(key)?.placed;
    for (const event of events) if (event.type === "placed") placed?.set(event.clone, event);
  }

  /** Told when a swarm's ledger says all that there is to say. */
  settled(agenda: Agenda): void {
    const { swarm } = agenda;
    const tenant = this.tenants.get(swarm.key);
    if (!tenant || isLocal(swarm)) return;
    const lacksSlot = ({ queued }: CloneState) => queued === ALL_FULL;
    tenant.isWaiting = !swarm.pause && (agenda.current().some(lacksSlot) || [...agenda.backlog()].some(lacksSlot));
  }

  free({ key }: SwarmState, clone: string): void {
    const { placed } = this.tenants.get(key) ?? {};
    const worker = placed?.get(clone)?.worker;
    placed?.delete(clone);
    const waiting = [...this.tenants.values()].filter(({ isWaiting }) => isWaiting);
    if (worker !== undefined && waiting.length > 0) this.freedAtMs.set(worker, performance.now());
    for (const { wake } of waiting.sort((a, b) => a.placed.size - b.placed.size)) wake();
  }

  /** The nodes as the swarm with this key sees them. */
  on(nodes: readonly NodeInfo[], key: string | null): Node[] {
    const loads = new Map<string, number>();
    const own = this.tenants.get(key ?? "")?.placed.size ?? 0;
    let isBehindAnother = false;
    for (const { placed, isWaiting } of this.tenants.values()) {
      isBehindAnother ||= isWaiting && placed.size < own;
      for (const { worker, runner } of placed.values()) {
        for (const id of [`worker ${worker}`, `runner ${runner}`]) loads.set(id, (loads.get(id) ?? 0) + 1);
      }
    }
    return nodes.map((node) => {
      const load = loads.get(`${node.role} ${node.name}`) ?? 0;
      const isKept = isBehindAnother && performance.now() - (this.freedAtMs.get(node.name) ?? -Infinity) < COURTESY_MS;
      return { ...node, load, free: isKept ? 0 : (node.slots ?? Infinity) - load };
    });
  }

  /** The sandboxes that are up on a runner, whether or not their clones have processes. */
  sandboxesOn(runner: string): number {
    return [...this.tenants.values()]
      .flatMap(({ swarm }) => [...swarm.clones.values()])
      .filter(({ sandbox }) => sandbox.runner === runner && sandbox.state !== "none" && sandbox.state !== "hibernated")
      .length;
  }

  wakeAll(): void {
    for (const { wake } of this.tenants.values()) wake();
  }
}
