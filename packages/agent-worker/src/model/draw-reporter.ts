import { Batcher } from "@roslin/base";
import type { Caller, SwarmCalls } from "@roslin/protocol";
import type { HeldAllowance } from "./allowance.ts";

/** What `ps` shows of a clone's steps and cost can be this old, and a quarter of a second more. */
const REPORT_MS = 1000;

/** Tells the supervisor what all of a worker's clones have drawn, in one call. No step waits for that. */
export class DrawReporter {
  private readonly changed = new Map<HeldAllowance, string>();
  private readonly batches = new Batcher<null>(() => this.send(), REPORT_MS);

  constructor(private readonly supervisor: Caller<Pick<SwarmCalls, "drawn">>) {}

  /** `key` is that of the allowance's swarm. */
  report(key: string, allowance: HeldAllowance): void {
    if (this.changed.has(allowance)) return;
    this.changed.set(allowance, key);
    this.batches.add(null).catch(() => {});
  }

  /** If it fails, each allowance's next report or its settlement has the same draws. */
  private async send(): Promise<void> {
    const all = [...this.changed].map(([allowance, key]) => ({ allowance, news: { key, ...allowance.news() } }));
    this.changed.clear();
    await this.supervisor(
      "drawn",
      all.map(({ news }) => news),
    );
    for (const { allowance, news } of all) allowance.acknowledge(news);
  }
}
