import { createHash, randomUUID } from "node:crypto";
import { Memo, RoslinError, sleep } from "@roslin/base";
import { decode, encode } from "@roslin/protocol";
import type { NatsConnection, ObjectStore } from "nats";
import { persist } from "./connection.ts";
import { BLOB_BUCKET, type Stream } from "./streams.ts";
import { WatchedStream } from "./window.ts";

const IN_TRANSIT = "transit";
const TRANSIT_MS = 60_000;
const ENTRIES = `$O.${BLOB_BUCKET}.M.`;
const CHUNKS = `$O.${BLOB_BUCKET}.C.`;

/** Well under the broker's default payload limit of 1 MiB, which base64 and headers count against. */
const INLINE_BYTES = 256 * 1024;
/** A blob that is stored again loses its old chunks, perhaps under a reader. And a new leader may lag for a moment. */
const RETRY_MS = [50, 500, 2000];

/** `number` counts the records of one subject. */
export type Parcel<T> = ({ value: T } | { blob: string }) & { number?: number };

interface Entry {
  nuid: string;
  size: number;
}

/**
 * Large or shared data, in JetStream's object store. A blob's name begins with its swarm's key, so that it can go when
 * the swarm does. Reading and deleting go to the store's stream: the library would read through a push consumer, which
 * a watcher may not have, and would leave a marker for every blob that it deleted.
 */
export class Blobs {
  private readonly stores = new Memo<ObjectStore>();

  constructor(
    private readonly nats: NatsConnection,
    private readonly stream: Stream,
    private readonly replicas: number,
  ) {}

  async put(key: string, name: string, data: Uint8Array): Promise<void> {
    const store = await this.stores.get(BLOB_BUCKET, async () => {
      await this.stream.ensure(this.replicas);
      return persist("the broker", () => this.nats.jetstream().views.os(BLOB_BUCKET));
    });
    await persist("the broker", () => store.putBlob({ name: `${key}/${name}` }, data));
  }

  get(key: string, name: string): Promise<Uint8Array> {
    return this.fetch(`${key}/${name}`);
  }

  /** One swarm's blobs. */
  of(key: string) {
    return {
      put: (name: string, data: Uint8Array) => this.put(key, name, data),
      get: (name: string) => this.get(key, name),
    };
  }

  async names(key: string): Promise<string[]> {
    return (await this.stream.subjects(`${ENTRIES}>`))
      .map((subject) => Buffer.from(subject.slice(ENTRIES.length), "base64url").toString())
      .flatMap((name) => (name.startsWith(`${key}/`) ? [name.slice(key.length + 1)] : []));
  }

  async removeAll(key: string): Promise<void> {
    for (const name of await this.names(key)) await this.remove(`${key}/${name}`);
  }

  /** Encodes a value of any size as a payload that the broker accepts. With no `key`, it lasts until `drop` or a minute. */
  async wrap<T>(value: T, key: string | null, number?: number): Promise<Uint8Array> {
    const bytes = encode({ value, number } satisfies Parcel<T>);
    if (bytes.length <= INLINE_BYTES) return bytes;
    const hash = key === null ? randomUUID() : createHash("sha256").update(bytes).digest("hex");
    await this.put(key ?? IN_TRANSIT, hash, bytes);
    if (key === null) setTimeout(() => this.remove(`${IN_TRANSIT}/${hash}`).catch(() => {}), TRANSIT_MS).unref();
    return encode({ blob: `${key ?? IN_TRANSIT}/${hash}` } satisfies Parcel<T>);
  }

  async unwrap<T>(payload: Uint8Array): Promise<{ value: T; number?: number }> {
    const parcel = decode<Parcel<T> | null>(payload);
    if (typeof parcel !== "object" || parcel === null) throw new RoslinError("corrupt", "It is empty.");
    if (!("blob" in parcel)) return parcel;
    return this.unwrap(await this.fetch(parcel.blob));
  }

  /** Whether a payload may stand for a blob that this connection can `drop`. */
  mayDrop(payload: Uint8Array): boolean {
    return payload.length < 200 && !(this.stream instanceof WatchedStream) && Buffer.from(payload).includes(IN_TRANSIT);
  }

  /** For the caller, once a call is over. The other side may not do it, or a watcher could have it delete any blob. */
  async drop(payload: Uint8Array): Promise<void> {
    const parcel = decode<Parcel<unknown>>(payload);
    if ("blob" in parcel && parcel.blob.startsWith(`${IN_TRANSIT}/`)) await this.remove(parcel.blob);
  }

  private async fetch(name: string): Promise<Uint8Array> {
    for (const waitMs of [...RETRY_MS, 0]) {
      const entry = await this.entryOf(name);
      const chunks: Uint8Array[] = [];
      if (entry) for await (const { data } of this.stream.read(CHUNKS + entry.nuid, 0)) chunks.push(data);
      const whole = Buffer.concat(chunks);
      if (whole.length === entry?.size) return whole;
      await sleep(waitMs);
    }
    throw new RoslinError("corrupt", `The broker's store has lost the blob ${name}.`);
  }

  private async remove(name: string): Promise<void> {
    const entry = await this.entryOf(name);
    if (entry) await this.stream.purge(CHUNKS + entry.nuid);
    await this.stream.purge(subjectOf(name));
  }

  private async entryOf(name: string): Promise<Entry | null> {
    const stored = await this.stream.last(subjectOf(name));
    return stored && JSON.parse(Buffer.from(stored.data).toString());
  }
}

/** In the URL alphabet, but padded. */
function subjectOf(name: string): string {
  return ENTRIES + Buffer.from(name).toString("base64").replaceAll("+", "-").replaceAll("/", "_");
}
