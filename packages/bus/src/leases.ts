import { Memo, Notifier, sleep } from "@roslin/base";
import { pack, unpack } from "@roslin/protocol";
import { type KV, type NatsConnection, NatsError } from "nats";
import { retryUnanswered, WRONG_LAST_SEQUENCE } from "./connection.ts";

const BUCKET = "roslin_leases";
export const SUPERVISOR_LEASE = "supervisor";

const RENEW_MS = 1500;
const ANSWER_MS = 2000;
/**
 * A holder gives up after this many renewals in a row with no answer. That outlasts an election in the broker's
 * cluster.
 */
const MISSED_RENEWALS = 12;
/** For this long after a renewal, no watcher can have concluded that the lease has run out. */
const SAFE_MS = 6000;
/** How often to call `LeaseWatcher.hasExpired`. */
export const LEASE_POLL_MS = 1000;

export interface LeaseEntry<T> {
  name: string;
  revision: number;
  value: T;
}

export interface Lease {
  /** The revision at which it was taken. Every later holder has a higher one. */
  epoch: number;
  lost: AbortSignal;
  /** Whether it is still held. After a freeze or an outage, that waits for the next renewal. */
  confirm(): Promise<boolean>;
  update(value: unknown): void;
  release(): Promise<void>;
}

/**
 * Tells a lease that has run out from one that has not. It counts polls, not time: after a laptop's sleep or an outage
 * of the broker every lease is old, and none has been given the chance to renew.
 */
export class LeaseWatcher {
  private readonly seen = new Map<string, { revision: number; polls: number }>();

  /** A lease has run out when this many polls in a row find it unrenewed. */
  constructor(private readonly silentPolls: number) {}

  /** Counts one poll of the lease. */
  hasExpired({ name, revision }: LeaseEntry<unknown>): boolean {
    const before = this.seen.get(name);
    const polls = before?.revision === revision ? before.polls + 1 : 0;
    this.seen.set(name, { revision, polls });
    return polls >= this.silentPolls;
  }

  forget(name: string): void {
    this.seen.delete(name);
  }
}

/** A lease's value has no envelope, so any two versions of Roslin can read each other's and report a mismatch. */
export class Leases {
  private readonly buckets = new Memo<KV>();

  constructor(
    private readonly nats: NatsConnection,
    private readonly replicas: number,
  ) {}

  async get<T>(name: string): Promise<LeaseEntry<T> | null> {
    const entry = await this.use((kv) => kv.get(name));
    return entry?.operation === "PUT" ? { name, revision: entry.revision, value: unpack(entry.value) as T } : null;
  }

  async all<T>(pattern: string): Promise<LeaseEntry<T>[]> {
    const manager = await this.nats.jetstreamManager({ checkAPI: false, timeout: ANSWER_MS });
    const prefix = `$KV.${BUCKET}.`;
    const info = await this.use(() => manager.streams.info(`KV_${BUCKET}`, { subjects_filter: prefix + pattern }));
    const names = Object.keys(info.state.subjects ?? {}).map((subject) => subject.slice(prefix.length));
    return (await Promise.all(names.map((name) => this.get<T>(name)))).flatMap((entry) => entry ?? []);
  }

  /** Takes a lease that is free, or the one that `from` describes, and keeps it renewed. Null if another did first. */
  async take<T>(name: string, value: T, from: LeaseEntry<unknown> | null = null): Promise<Lease | null> {
    const written = [Buffer.from(pack(value))];
    let renewedAtMs = performance.now();
    const first = await retryUnanswered("the broker", () => this.compareAndSet(name, written, from?.revision ?? 0));
    if (first === null) return null;
    let revision = first;
    const lost = new AbortController();
    const released = new AbortController();
    const updated = new Notifier();
    const renewing = (async () => {
      for (let missed = 0, sentAtMs = renewedAtMs; missed < MISSED_RENEWALS; ) {
        await updated.wait(sentAtMs + RENEW_MS - performance.now(), released.signal);
        if (released.signal.aborted) return;
        sentAtMs = performance.now();
        const next = await this.compareAndSet(name, written, revision).catch(() => undefined);
        if (next === null) break;
        missed = next === undefined ? missed + 1 : 0;
        if (next !== undefined) [revision, renewedAtMs] = [next, sentAtMs];
      }
      lost.abort();
    })();
    const over = AbortSignal.any([lost.signal, released.signal]);
    return {
      epoch: first,
      lost: lost.signal,
      async confirm() {
        while (!over.aborted && performance.now() - renewedAtMs > SAFE_MS) await sleep(100);
        return !over.aborted;
      },
      update(next) {
        written.unshift(Buffer.from(pack(next)));
        updated.notify();
      },
      release: async () => {
        released.abort();
        await renewing;
        if (!lost.signal.aborted) await this.revoke({ name, revision, value });
      },
    };
  }

  /** Frees a lease unless it has been renewed since `entry` was read. It leaves no marker behind. */
  async revoke(entry: LeaseEntry<unknown>): Promise<void> {
    const manager = await this.nats.jetstreamManager({ checkAPI: false, timeout: ANSWER_MS });
    await this.use(() =>
      manager.streams.purge(`KV_${BUCKET}`, { filter: `$KV.${BUCKET}.${entry.name}`, seq: entry.revision + 1 }),
    );
  }

  /** Writes the first of a holder's values, if the lease is still at `revision`. */
  private async compareAndSet(name: string, written: Buffer[], revision: number): Promise<number | null> {
    const kv = await this.bucket();
    try {
      return await kv.put(name, written[0] ?? "", { previousSeq: revision });
    } catch (error) {
      if (!(error instanceof NatsError) || error.api_error?.err_code !== WRONG_LAST_SEQUENCE) throw error;
      // An earlier write of ours may have been stored and its acknowledgement lost. A value names its holder.
      const current = await kv.get(name);
      return current && written.some((data) => data.equals(current.value)) ? current.revision : null;
    }
  }

  private bucket(): Promise<KV> {
    const views = this.nats.jetstream({ timeout: ANSWER_MS }).views;
    return this.buckets.get(BUCKET, () =>
      views.kv(BUCKET, { history: 1, allow_direct: false, replicas: this.replicas }),
    );
  }

  private use<T>(action: (kv: KV) => Promise<T>): Promise<T> {
    return retryUnanswered("the broker", async () => action(await this.bucket()));
  }
}
