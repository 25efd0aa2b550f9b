import { compareTexts, Serial, sleep } from "@roslin/base";
import { type Bus, LEASE_POLL_MS, type LeaseEntry, LeaseWatcher } from "@roslin/bus";
import { displayName, type NodeInfo, type NodeView, whyIncompatible } from "@roslin/protocol";
import { isAlive, type Logger } from "@roslin/system";
import { Slots } from "./slots.ts";

const SILENT_POLLS = 8;
/** While idle, the leases are polled this many times less often. Polling is most of an idle supervisor's cost. */
const IDLE_SLOWDOWN = 5;
const ROLES = ["supervisor", "worker", "runner"];

/** A supervisor, as its lease describes it. */
export type Peer = Pick<NodeInfo, "name" | "machine" | "process" | "version" | "protocol"> & { role: "supervisor" };

/** The workers, runners and other supervisors whose leases are good. */
export class Nodes {
  /** The nodes that can be given work. */
  live: readonly NodeInfo[] = [];
  readonly slots = new Slots();
  /** The supervisors, and the nodes that are refused. */
  private others: (NodeInfo | Peer)[] = [];
  private readonly watcher = new LeaseWatcher(SILENT_POLLS);
  private readonly polling = new Serial();

  /**
   * With `isSole`, this machine's nodes share our process table, so a dead one is noticed without waiting for its
   * lease.
   */
  constructor(
    private readonly bus: Bus,
    private readonly self: Peer,
    private readonly isSole: boolean,
    private readonly log: Logger,
  ) {}

  async run(signal: AbortSignal): Promise<void> {
    for (let beat = 0; !signal.aborted; beat++) {
      if (!this.isIdle || beat % IDLE_SLOWDOWN === 0) await this.poll((lease) => this.watcher.hasExpired(lease));
      await sleep(LEASE_POLL_MS, signal);
    }
  }

  /** Finds nodes that have just joined. This extra poll does not count towards any lease's expiry. */
  refresh(): Promise<void> {
    return this.poll(() => false);
  }

  views(): NodeView[] {
    const { self, slots } = this;
    const bare = { reason: null, load: 0, slots: null, labels: [], accepts: [] };
    const identity = ({ role, name, machine, version, process }: NodeInfo | Peer) => ({
      name: displayName(name),
      role: role as NodeView["role"],
      machine,
      version,
      pid: process?.pid ?? null,
    });
    const nonWorking = [self, ...this.others.filter(({ name, role }) => name !== self.name && role !== "caller")].map(
      (node): NodeView => {
        const reason = this.refusalOf(node);
        return {
          ...identity(node),
          ...bare,
          status: reason ? "refused" : node === self ? "active" : "standby",
          reason,
        };
      },
    );
    const pool = slots
      .withLoad(
        this.live.filter(({ pool }) => pool),
        null,
      )
      .map(
        (node): NodeView => ({
          ...identity(node),
          status: node.draining ? "draining" : node.role === "worker" && node.free <= 0 ? "full" : "ready",
          reason: null,
          load: node.role === "worker" ? node.load : slots.sandboxesOn(node.name),
          slots: node.role === "worker" ? node.slots : null,
          labels: node.labels,
          accepts: node.accepts,
        }),
      );
    return [...nonWorking, ...pool].sort(
      (a, b) => ROLES.indexOf(a.role) - ROLES.indexOf(b.role) || compareTexts(a.name, b.name),
    );
  }

  /** No swarm is running, and every node is on this machine, where its death shows at the next poll. */
  private get isIdle(): boolean {
    return this.isSole && this.slots.isIdle && this.live.every(({ machine }) => machine === this.self.machine);
  }

  private poll(hasExpired: (lease: LeaseEntry<unknown>) => boolean): Promise<void> {
    const { leases } = this.bus;
    return this.polling.run(async () => {
      const present: (NodeInfo | Peer)[] = [];
      for (const lease of await leases.all<NodeInfo | Peer>("node.>")) {
        const { machine, process } = lease.value;
        const isDead = this.isSole && machine === this.self.machine && process && !isAlive(process);
        if (isDead || hasExpired(lease)) {
          await leases.revoke(lease);
          if (!(await leases.get(lease.name))) {
            this.watcher.forget(lease.name);
            continue;
          }
        }
        present.push(lease.value);
      }
      this.take(present);
    });
  }

  private take(present: (NodeInfo | Peer)[]): void {
    const isUsable = (node: NodeInfo | Peer): node is NodeInfo => node.role !== "supervisor" && !this.refusalOf(node);
    const before = JSON.stringify(this.live);
    const others = present.filter((node) => !isUsable(node));
    for (const node of others) {
      const refusal = !this.others.some(({ name }) => name === node.name) && this.refusalOf(node);
      if (refusal) this.log.warn(refusal);
    }
    this.others = others;
    this.live = present.filter(isUsable);
    if (JSON.stringify(this.live) !== before) this.slots.wakeAll();
  }

  private refusalOf(node: NodeInfo | Peer): string | null {
    return whyIncompatible(`The ${node.role} ${displayName(node.name)}`, node, this.self);
  }
}
