import { sleep } from "@roslin/base";
import type { Bus } from "@roslin/bus";
import type { Reservation, SwarmState } from "@roslin/state";

const AGAIN_MS = 100;

/** Asks workers to give allowances back. A recall can be lost, or overtake its grant, so it is repeated until it works. */
export class Recalls {
  private readonly asked = new WeakSet<Reservation>();

  constructor(
    private readonly bus: Pick<Bus, "worker">,
    private readonly signal: AbortSignal,
  ) {}

  recall(swarm: SwarmState, id: string): void {
    const reservation = swarm.reservations.get(id);
    if (!reservation || this.asked.has(reservation)) return;
    this.asked.add(reservation);
    void this.insist(swarm, id, reservation);
  }

  private async insist(swarm: SwarmState, id: string, { worker, clone, allowance }: Reservation): Promise<void> {
    while (!this.signal.aborted && swarm.reservations.has(id) && allowance?.status !== "returned") {
      await this.bus
        .worker(worker, 0)("recall", { key: swarm.key, clone, reservation: id })
        .catch(() => {});
      await sleep(AGAIN_MS);
    }
  }
}
