import { hasCode, RoslinError, Serial } from "@roslin/base";
import type { Records } from "@roslin/bus";
import type { LedgerEvent, LedgerRecord } from "@roslin/protocol";
import { applyToLedger, type SwarmState } from "@roslin/state";

import { CloneIndex } from "./rules/clone-index.ts";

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
      if (hasCode(error, "corrupt") || hasCode(error, "newer_format")) throw new UnreadableLedger(error, state);
      throw error;
    }
    if (!state) throw new RoslinError("not_found", "That swarm has been removed.");
    owner.opened(state);
    return new Ledger(state, records, owner);
  }

  /** Runs `change` alone, so that what it reads of the state is still true when it commits. */
  transact<T>(change: (commit: Commit) => T | Promise<T>): Promise<T> {
    return this.transactions.run(() => {
      if (this.closed) throw this.closed;
      return change((...events) => this.append(events));
    });
  }

  close(): void {
    this.closed = new RoslinError("not_found", `${this.state.name} has been removed.`);
  }

  private async append(events: LedgerEvent[]): Promise<void> {
    if (events.length === 0) return;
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
    const atMs = Date.now();
    const records = events.map((event) => ({ ...event, atMs }));
    await this.records.append(records);
    for (const record of records) {
      applyToLedger(this.state, record);
      this.index.note(record);
      this.owner.wrote(this.state, record);
    }
  }
}
