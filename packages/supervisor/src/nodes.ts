import { type Bus, type LeaseEntry, LOOK_MS, Watch } from "@roslin/bus";
import { isAlive } from "@roslin/machine";
import { type NodeInfo, Serial, sleep } from "@roslin/protocol";

/** The workers and runners whose leases are good. */
export class Nodes {
  live: readonly NodeInfo[] = [];
  private readonly watch = new Watch();
  private readonly looking = new Serial();

  /** `machine` is set where a node of that machine shares our view of pids, so that its death shows at once. */
  constructor(
    private readonly bus: Bus,
    private readonly machine: string | null,
  ) {}

  async run(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      await this.look((lease) => this.watch.look(lease));
      await sleep(LOOK_MS, signal);
    }
  }

  /** Finds nodes that have only just come. It is out of rhythm, so it does not count against any lease. */
  refresh(): Promise<void> {
    return this.look(() => false);
  }

  private look(hasRunOut: (lease: LeaseEntry<NodeInfo>) => boolean): Promise<void> {
    const { leases } = this.bus;
    return this.looking.run(async () => {
      const live: NodeInfo[] = [];
      for (const name of await leases.names("node.>")) {
        const lease = await leases.get<NodeInfo>(name);
        if (!lease) continue;
        const { machine, process } = lease.value;
        const isDead = machine === this.machine && process !== null && !isAlive(process);
        if (isDead || hasRunOut(lease)) {
          await leases.revoke(lease);
          if (!(await leases.get(name))) {
            this.watch.forget(name);
            continue;
          }
        }
        live.push(lease.value);
      }
      this.live = live;
    });
  }
}
