import { Batcher, groupBy, hasCode, plural } from "@roslin/base";
import { type CloneEntry, type LedgerEvent, type LogEntry, logLineOf, outcomeEntry } from "@roslin/protocol";
import type { SwarmState } from "@roslin/state";
import type { SupervisorContext } from "./context.ts";
import { isLive } from "./rules/node-index.ts";

/** One record can end every clone of a swarm. A worker is sent this many of their lines at a time. */
const LINES_PER_CALL = 500;

/** Puts what the supervisor has decided into the logs of the clones that it concerns. */
export class EventLogs {
  private readonly batches = new Batcher<CloneEntry>((entries) => this.writeAll(entries), 0);
  private unwritten = 0;

  /** `onIdle` is called whenever the last waiting line has been written. */
  constructor(
    private readonly swarm: SwarmState,
    private readonly context: SupervisorContext,
    private readonly onIdle: () => void,
  ) {}

  get isIdle(): boolean {
    return this.unwritten === 0;
  }

  add(events: LedgerEvent[]): void {
    for (const event of events) {
      if (event.type === "ended") void this.write(event.clone, outcomeEntry(event.outcome));
      if (event.type === "queued") void this.write(event.clones[0] ?? "", queuedEntry(event));
    }
  }

  /** It never rejects: a failure is only logged. */
  write(clone: string, entry: LogEntry): Promise<void> {
    this.unwritten += 1;
    return this.batches.add({ clone, entry });
  }

  private async writeAll(entries: CloneEntry[]): Promise<void> {
    const { swarm } = this;
    const byWorker = groupBy(entries, ({ clone }) => swarm.clones.get(clone)?.worker ?? swarm.swarmHost);
    const writing = [...byWorker].map(async ([worker, all]) => {
      for (let at = 0; at < all.length; at += LINES_PER_CALL)
        await this.send(worker, all.slice(at, at + LINES_PER_CALL)).catch((err) =>
          this.context.log.warn({ swarm: swarm.name, err }, "log lines were not written"),
        );
    });
    await Promise.all(writing);
    this.unwritten -= entries.length;
    if (this.isIdle) this.onIdle();
  }

  /** Writes through the clones' worker if that answers, so that the lines reach the log files too. */
  private async send(worker: string | null, entries: CloneEntry[]): Promise<void> {
    const { bus, nodes } = this.context;
    const swarm = this.swarm.name;
    const isWritten =
      worker !== null &&
      isLive(nodes.live, "worker", worker) &&
      (await bus
        .worker(worker, 0)("log", { swarm, entries })
        .then(
          () => true,
          (error) => (hasCode(error, "unavailable") ? false : Promise.reject(error)),
        ));
    if (isWritten) return;
    for (const { clone, entry } of entries) bus.writeLog(swarm, clone, JSON.stringify(logLineOf(swarm, clone, entry)));
    await bus.logs.flush();
  }
}

function queuedEntry({ clones, reason }: Extract<LedgerEvent, { type: "queued" }>): LogEntry {
  const others = clones.length > 1 ? `, with ${plural(clones.length - 1, "other")}` : "";
  return { type: "queued", msg: `queued${others}: ${reason}` };
}
