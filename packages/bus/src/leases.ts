import { decode, encode, Memo, sleep } from "@roslin/protocol";
import { type KV, type NatsConnection, NatsError } from "nats";
import { persist } from "./connection.ts";

const BUCKET = "roslin_leases";
const WRONG_LAST_SEQUENCE = 10071;

const RENEW_MS = 1500;
/** A holder that cannot reach the broker for this many renewals gives up. */
const MISSED_RENEWALS = 4;
/** How often to call `Watch.look`. */
export const LOOK_MS = 1000;
/** A lease has run out when this many looks in a row find it unrenewed. */
const SILENT_LOOKS = 8;

export interface LeaseEntry<T> {
  name: string;
  revision: number;
  value: T;
}

export interface Lease {
  /** The revision at which it was taken. Every later holder has a higher one. */
  epoch: number;
  lost: AbortSignal;
  release(): Promise<void>;
}

/**
 * Tells a lease that has run out from one that has not. It counts looks, not time: after a laptop's sleep or an outage
 * of the broker every lease is old, and none has been given the chance to renew.
 */
export class Watch {
  private readonly seen = new Map<string, { revision: number; looks: number }>();

  /** Whether the lease has run out. */
  look({ name, revision }: LeaseEntry<unknown>): boolean {
    const before = this.seen.get(name);
    const looks = before?.revision === revision ? before.looks + 1 : 0;
    this.seen.set(name, { revision, looks });
    return looks >= SILENT_LOOKS;
  }

  forget(name: string): void {
    this.seen.delete(name);
  }
}

export class Leases {
  private readonly buckets = new Memo<KV>();

  constructor(private readonly nats: NatsConnection) {}

  async get<T>(name: string): Promise<LeaseEntry<T> | null> {
    const entry = await this.use((kv) => kv.get(name));
    return entry?.operation === "PUT" ? { name, revision: entry.revision, value: decode<T>(entry.value) } : null;
  }

  async names(pattern: string): Promise<string[]> {
    const manager = await this.nats.jetstreamManager({ checkAPI: false });
    const prefix = `$KV.${BUCKET}.`;
    const info = await this.use(() => manager.streams.info(`KV_${BUCKET}`, { subjects_filter: prefix + pattern }));
    return Object.keys(info.state.subjects ?? {}).map((subject) => subject.slice(prefix.length));
  }

  /** Takes a lease that is free, or the one that `from` describes, and keeps it renewed. Null if another did first. */
  async take<T>(name: string, value: T, from: LeaseEntry<unknown> | null = null): Promise<Lease | null> {
    const data = Buffer.from(encode(value));
    const first = await persist("the broker", () => this.swap(name, data, from?.revision ?? 0));
    if (first === null) return null;
    let revision = first;
    const lost = new AbortController();
    const released = new AbortController();
    const renewing = (async () => {
      for (let missed = 0; missed < MISSED_RENEWALS; ) {
        await sleep(RENEW_MS, released.signal);
        if (released.signal.aborted) return;
        const next = await this.swap(name, data, revision).catch(() => undefined);
        if (next === null) break;
        missed = next === undefined ? missed + 1 : 0;
        revision = next ?? revision;
      }
      lost.abort();
    })();
    const release = async () => {
      released.abort();
      await renewing;
      if (!lost.signal.aborted) await this.revoke({ name, revision, value });
    };
    return { epoch: first, lost: lost.signal, release };
  }

  /** Frees a lease unless it has been renewed since `entry` was read. It leaves no marker behind. */
  async revoke(entry: LeaseEntry<unknown>): Promise<void> {
    const manager = await this.nats.jetstreamManager({ checkAPI: false, timeout: RENEW_MS });
    await manager.streams.purge(`KV_${BUCKET}`, { filter: `$KV.${BUCKET}.${entry.name}`, seq: entry.revision + 1 });
  }

  /** Writes `data` if the lease is still at `revision`. */
  private async swap(name: string, data: Buffer, revision: number): Promise<number | null> {
    const kv = await this.bucket();
    try {
      return await kv.put(name, data, { previousSeq: revision });
    } catch (error) {
      if (!(error instanceof NatsError) || error.api_error?.err_code !== WRONG_LAST_SEQUENCE) throw error;
      // An earlier write of ours may have been stored and its acknowledgement lost. A value names its holder.
      const current = await kv.get(name);
      return current && data.equals(current.value) ? current.revision : null;
    }
  }

  private bucket(): Promise<KV> {
    const views = this.nats.jetstream({ timeout: RENEW_MS * 2 }).views;
    return this.buckets.get(BUCKET, () => views.kv(BUCKET, { history: 1, allow_direct: false }));
  }

  private use<T>(action: (kv: KV) => Promise<T>): Promise<T> {
    return persist("the broker", async () => action(await this.bucket()));
  }
}
