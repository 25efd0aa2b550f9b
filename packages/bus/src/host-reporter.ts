import { type Redactor, Serial } from "@roslin/base";
import { MAX_HOSTS } from "@roslin/protocol";
import type { Bus } from "./bus.ts";

/** Tells the supervisor of the hosts that a clone reaches, each once. */
export class HostReporter {
  private readonly known = new Set<string>();
  private readonly unsent: string[] = [];
  private readonly queue = new Serial();

  constructor(
    private readonly bus: Bus,
    private readonly ref: { key: string; clone: string },
    private readonly redactor: Redactor,
  ) {}

  add(host: string): void {
    if (this.known.has(host) || this.known.size >= MAX_HOSTS) return;
    this.known.add(host);
    this.unsent.push(this.redactor.text(host));
    void this.reported();
  }

  /** Resolves when the supervisor has all the hosts so far. */
  reported(): Promise<void> {
    return this.queue.run(async () => {
      if (this.unsent.length > 0) await this.bus.report("reached", { ...this.ref, hosts: this.unsent.splice(0) });
    });
  }
}
