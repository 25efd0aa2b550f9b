import { plural } from "@roslin/base";
import { type LedgerEvent, type LogEntry, outcomeEntry } from "@roslin/protocol";

/** One record can end every clone of a swarm. Their lines are written this many at a time. */
const MAX_WRITES = 64;

type Logged = Extract<LedgerEvent, { type: "queued" | "ended" }>;

/** Puts what the supervisor has decided into the logs of the clones that it concerns. */
export class EventLogs {
  private waiting: Logged[] = [];
  private next = 0;
  private writers = 0;

  /** `write` must not reject. `onIdle` is called whenever the last waiting line has been written. */
  constructor(
    private readonly write: (clone: string, entry: LogEntry) => Promise<void>,
    private readonly onIdle: () => void,
  ) {}

  get isIdle(): boolean {
    return this.writers === 0;
  }

  add(events: LedgerEvent[]): void {
    for (const event of events) {
      if (event.type !== "queued" && event.type !== "ended") continue;
      this.waiting.push(event);
      if (this.writers < MAX_WRITES) void this.drain();
    }
  }

  private async drain(): Promise<void> {
    this.writers += 1;
    for (let event = this.take(); event; event = this.take()) {
      if (event.type === "ended") await this.write(event.clone, outcomeEntry(event.outcome));
      else await this.write(event.clones[0] ?? "", queuedEntry(event));
    }
    if (--this.writers === 0) this.onIdle();
  }

  /** `shift` would copy a long array each time. */
  private take(): Logged | undefined {
    const event = this.waiting[this.next++];
    if (this.next >= this.waiting.length) [this.waiting, this.next] = [[], 0];
    return event;
  }
}

function queuedEntry({ clones, reason }: Extract<Logged, { type: "queued" }>): LogEntry {
  const others = clones.length > 1 ? `, with ${plural(clones.length - 1, "other")}` : "";
  return { type: "queued", msg: `queued${others}: ${reason}` };
}
