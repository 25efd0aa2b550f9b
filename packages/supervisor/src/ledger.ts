import { hasCode, RoslinError, Serial, SleepDetector } from "@roslin/base";
import type { Records } from "@roslin/bus";
import type { LedgerEvent, LedgerRecord } from "@roslin/protocol";
import { applyToLedger, type SwarmState } from "@roslin/state";

import { CloneIndex } from "./rules/clone-index.ts";

/** A swarm's clock runs on the time of day. */
const wallClock = new SleepDetector(() => Date.now());

export interface Owner {
  /** The revision of this supervisor's lease. */
  epoch: number;
  /** After a failed append it is unknown what the ledger holds, so the process has to end and read it afresh. */
  fail(error: unknown): void;
  opened(swarm: SwarmState): void;
  wrote(swarm: SwarmState, record: LedgerRecord): void;
}

/** Stores all of the events or none. */
export type Commit = (...events: LedgerEvent[]) => Promise<void>;

/** Whether reading failed because of what is stored, so that another try would fail too. */
export function isUnreadable(error: unknown): error is RoslinError {
  return hasCode(error, "corrupt") || hasCode(error, "newer_format");
}

/** A ledger that cannot be read to its end. `state` is from the records before the fault. */
export class UnreadableLedger extends RoslinError {
  constructor(
    { code, message }: RoslinError,
    readonly state: SwarmState | null,
  ) {
    super(code, `${state?.name ?? "A swarm"} cannot be read. ${message}`);
  }
}

/** The only writer of one swarm's ledger. */
export class Ledger {
  readonly index: CloneIndex;
  private readonly transactions = new Serial();
  private closed: RoslinError | null = null;
  /** How much of this process's sleep the swarm's clock has allowed for. */
  private sleptMs = wallClock.read().sleptMs;

  private constructor(
    readonly state: SwarmState,
    private readonly records: Records<LedgerRecord>,
    private readonly owner: Owner,
  ) {
    this.index = new CloneIndex(state);
  }

  static async open(records: Records<LedgerRecord>, owner: Owner): Promise<Ledger> {
    let state: SwarmState | null = null;
    try {
      for await (const record of records.read()) state = applyToLedger(state, record);
    } catch (error) {
      if (isUnreadable(error)) throw new UnreadableLedger(error, state);
      throw error;
    }
    if (!state) throw new RoslinError("not_found", "That swarm has been removed.");
    owner.opened(state);
    return new Ledger(state, records, owner);
  }

  /** Runs `change` alone, so that what it reads of the state is still true when it commits. */
  transact<T>(change: (commit: Commit) => T | Promise<T>): Promise<T> {
    return this.transactions.run(async () => {
      if (this.closed) throw this.closed;
      if (this.isClockAhead()) await this.append([]);
      return change(async (...events) => {
        if (events.length > 0) await this.append(events);
      });
    });
  }

  /** The time by which to judge a time limit. It leaves out any sleep that has not been recorded yet. */
  nowMs(): number {
    const { nowMs, sleptMs } = wallClock.read();
    return nowMs - (this.isClockRunning ? sleptMs - this.sleptMs : 0);
  }

  close(): void {
    this.closed = new RoslinError("not_found", `${this.state.name} has been removed.`);
  }

  /** A wait for a model is timed too, for `outage_time`. */
  private get isClockRunning(): boolean {
    const { clock, outages, pause } = this.state;
    return clock.sinceMs !== null || (outages.size > 0 && !pause);
  }

  /** Whether the clock has run while this supervisor slept, or while there was none. A record corrects it. */
  private isClockAhead(): boolean {
    return this.isClockRunning && (this.state.epoch !== this.owner.epoch || wallClock.read().sleptMs > this.sleptMs);
  }

  private async append(events: LedgerEvent[]): Promise<void> {
    try {
      if (this.state.epoch !== this.owner.epoch) await this.claim();
      await this.write(events);
    } catch (error) {
      const restarting = new RoslinError("unavailable", "The supervisor is restarting.", { cause: error });
      this.closed = hasCode(error, "disk_full") ? error : restarting;
      this.owner.fail(error);
      throw this.closed;
    }
  }

  /**
   * Claims the ledger. That waits for the first write, so that only reading an old swarm leaves its ledger unchanged.
   */
  private async claim(): Promise<void> {
    const { epoch } = this.owner;
    if (this.state.epoch > epoch) throw new RoslinError("fenced", `A later supervisor owns ${this.state.name}.`);
    await this.write([{ type: "claimed", epoch }]);
  }

  private async write(events: LedgerEvent[]): Promise<void> {
    const { nowMs: atMs, sleptMs } = wallClock.read();
    const ms = sleptMs - this.sleptMs;
    // A claim leaves out all the time before it.
    const isDue = ms > 0 && this.isClockRunning && this.state.epoch === this.owner.epoch;
    const all: LedgerEvent[] = isDue ? [{ type: "slept", ms }, ...events] : events;
    const records = all.map((event) => ({ ...event, atMs }));
    if (records.length > 0) await this.records.append(records);
    this.sleptMs = sleptMs;
    for (const record of records) {
      applyToLedger(this.state, record);
      this.index.note(record);
      this.owner.wrote(this.state, record);
    }
  }
}
