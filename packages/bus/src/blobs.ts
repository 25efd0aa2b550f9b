import { createHash, randomUUID } from "node:crypto";
import { Memo, RoslinError, sleep } from "@roslin/base";
import { type Codec, callCodec, storageCodec } from "@roslin/protocol";
import { BLOB_BUCKET } from "./stream-config.ts";
import type { Stream } from "./streams.ts";

const IN_TRANSIT = "transit";
const TRANSIT_MS = 60_000;
const ENTRIES = `$O.${BLOB_BUCKET}.M.`;
const CHUNKS = `$O.${BLOB_BUCKET}.C.`;

/** Well under the broker's default payload limit of 1 MiB, which base64 and headers count against. */
const INLINE_BYTES = 256 * 1024;
const CHUNK_BYTES = INLINE_BYTES;
const OWNER_END = "_";
/** A blob that is stored again loses its old chunks, perhaps under a reader. And a new leader may lag for a moment. */
const RETRY_MS = [50, 500, 2000];

/** A value, or the name of the blob that holds it. `number` counts the messages of one subject. */
type Payload<T> = { value: T; number?: number } | { blob: string };

interface Entry {
  name: string;
  /** The last token of its chunks' subject: its key, the time at which its upload began, and a random part. */
  nuid: string;
  size: number;
  mtime: string;
}

/**
 * Large or shared data, in the layout of JetStream's object store. A blob's name begins with its swarm's key, so that it
 * can go when the swarm does. The library is not used: it would give chunks a name that says nothing of their owner, read
 * through a push consumer, which a watcher may not have, and leave a marker for every blob that it deleted.
 */
export class Blobs {
  private readonly ensured = new Memo<unknown>();

  constructor(
    private readonly stream: Stream,
    private readonly replicas: number,
  ) {}

  /** The entry is stored last, so a blob is whole or absent. */
  async put(key: string, name: string, data: Uint8Array): Promise<void> {
    const whole = `${key}/${name}`;
    await this.ensured.get(BLOB_BUCKET, () => this.stream.ensure(this.replicas));
    const before = await this.entryOf(whole);
    const nuid = [key, Date.now(), randomUUID()].join(OWNER_END);
    const chunks = Math.ceil(data.length / CHUNK_BYTES);
    for (let at = 0; at < chunks; at++)
      await this.stream.append(CHUNKS + nuid, data.subarray(at * CHUNK_BYTES, (at + 1) * CHUNK_BYTES), {
        id: `${nuid}/${at}`,
      });
    const entry = {
      name: whole,
      bucket: BLOB_BUCKET,
      nuid,
      size: data.length,
      chunks,
      mtime: new Date().toISOString(),
    };
    const sequence = await this.stream.append(subjectOf(whole), Buffer.from(JSON.stringify(entry)), { id: nuid });
    if (!before) return;
    await this.stream.purge(subjectOf(whole), sequence ?? 0);
    await this.stream.purge(CHUNKS + before.nuid);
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
    for (const subject of await this.stream.subjects(`${CHUNKS}>`))
      if (subject.startsWith(CHUNKS + key + OWNER_END)) await this.stream.purge(subject);
  }

  /** The owner, size and time of each blob that was stored after the message with sequence `after`. */
  async *stored(after: number): AsyncGenerator<Entry & { key: string; sequence: number }> {
    for await (const { sequence, data } of this.stream.read(`${ENTRIES}>`, after)) {
      const entry: Entry = JSON.parse(Buffer.from(data).toString());
      yield { ...entry, key: entry.name.split("/")[0] ?? "", sequence };
    }
  }

  /**
   * Deletes what killed processes have left from before `beforeMs`: chunks that no entry names, and the blobs of calls.
   * Returns the keys that have no blob from a later time.
   */
  async sweep(beforeMs: number): Promise<string[]> {
    // Listed first, so that an upload which ends meanwhile has its entry among those that are read.
    const loose = new Set(await this.stream.subjects(`${CHUNKS}>`));
    const newestMs = new Map<string, number>();
    for await (const { key, name, nuid, mtime } of this.stored(0)) {
      loose.delete(CHUNKS + nuid);
      newestMs.set(key, Math.max(newestMs.get(key) ?? 0, Date.parse(mtime)));
      if (key === IN_TRANSIT && Date.parse(mtime) < beforeMs) await this.remove(name);
    }
    for (const subject of loose)
      if (Number(subject.slice(CHUNKS.length).split(OWNER_END).at(-2) ?? 0) < beforeMs)
        await this.stream.purge(subject);
    return [...newestMs].flatMap(([key, atMs]) => (atMs < beforeMs ? key : []));
  }

  /** Encodes records of any size as a payload that the broker accepts. A blob that it needs belongs to swarm `key`. */
  async wrapRecords(records: unknown[], number: number, key: string): Promise<Uint8Array> {
    const bytes = storageCodec.encode({ value: records, number });
    if (bytes.length <= INLINE_BYTES) return bytes;
    const hash = createHash("sha256").update(bytes).digest("hex");
    await this.put(key, hash, bytes);
    return storageCodec.encode({ blob: `${key}/${hash}` });
  }

  /** Encodes a request or a reply of any size. Its blob lasts until `drop`, or for a minute. */
  async wrapCall(value: unknown): Promise<Uint8Array> {
    const bytes = callCodec.encode({ value });
    if (bytes.length <= INLINE_BYTES) return bytes;
    const id = randomUUID();
    await this.put(IN_TRANSIT, id, bytes);
    setTimeout(() => this.remove(`${IN_TRANSIT}/${id}`).catch(() => {}), TRANSIT_MS).unref();
    return callCodec.encode({ blob: `${IN_TRANSIT}/${id}` });
  }

  async unwrap<T>(codec: Codec, bytes: Uint8Array): Promise<{ value: T; number?: number; version: number }> {
    const { v: version, body } = codec.decode<Payload<T> | null>(bytes);
    if (typeof body !== "object" || body === null) throw new RoslinError("corrupt", "It is empty.");
    if ("blob" in body) return this.unwrap(codec, await this.fetch(body.blob));
    return { value: body.value, number: body.number, version };
  }

  /** Deletes a finished call's blob, if it has one. If a server did this, a watcher could make it delete any blob. */
  async drop(bytes: Uint8Array): Promise<void> {
    // A payload that names a blob is short, and most others need not be decoded to see that they name none.
    if (this.stream.isReadOnly || bytes.length >= 200 || !Buffer.from(bytes).includes(IN_TRANSIT)) return;
    const { body } = callCodec.decode<Payload<unknown>>(bytes);
    if ("blob" in body && body.blob.startsWith(`${IN_TRANSIT}/`)) await this.remove(body.blob);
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
    if (entry) {
      await this.stream.purge(CHUNKS + entry.nuid);
      // The entry lies beside its chunks, so deleting it frees their space on disk. Another process may have done so.
      await this.stream.delete(entry.sequence).catch(() => {});
    }
    await this.stream.purge(subjectOf(name));
  }

  private async entryOf(name: string): Promise<(Entry & { sequence: number }) | null> {
    const stored = await this.stream.last(subjectOf(name));
    return stored && { ...JSON.parse(Buffer.from(stored.data).toString()), sequence: stored.sequence };
  }
}

/** The object store spells a name in base64 with the URL alphabet, and with padding. */
function subjectOf(name: string): string {
  return ENTRIES + Buffer.from(name).toString("base64").replaceAll("+", "-").replaceAll("/", "_");
}
