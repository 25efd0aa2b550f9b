import { createHash, randomUUID } from "node:crypto";
import { decode, encode, Memo, RoslinError } from "@roslin/protocol";
import type { NatsConnection, ObjectStore } from "nats";
import { persist } from "./connection.ts";

const BUCKET = "roslin_blobs";
const IN_TRANSIT = "transit";

/** Well under the broker's default payload limit of 1 MiB, which base64 and headers count against. */
const INLINE_BYTES = 256 * 1024;

type Parcel<T> = { value: T } | { blob: string };

/** Large or shared data. A blob's name begins with its swarm's key, so that it can go when the swarm does. */
export class Blobs {
  private readonly stores = new Memo<ObjectStore>();

  constructor(private readonly nats: NatsConnection) {}

  async put(key: string, hash: string, data: Uint8Array): Promise<void> {
    await this.use((store) => store.putBlob({ name: `${key}/${hash}` }, data));
  }

  get(key: string, hash: string): Promise<Uint8Array> {
    return this.fetch(`${key}/${hash}`);
  }

  async removeAll(key: string): Promise<void> {
    const all = await this.use((store) => store.list());
    for (const { name } of all) if (name.startsWith(`${key}/`)) await this.use((store) => store.delete(name));
  }

  /**
   * Encodes a value of any size as a payload that the broker accepts. With no `key` the payload is for one reader,
   * who deletes its blob.
   */
  async wrap<T>(value: T, key: string | null): Promise<Uint8Array> {
    const bytes = encode({ value } satisfies Parcel<T>);
    if (bytes.length <= INLINE_BYTES) return bytes;
    const hash = key === null ? randomUUID() : createHash("sha256").update(bytes).digest("hex");
    await this.put(key ?? IN_TRANSIT, hash, bytes);
    return encode({ blob: `${key ?? IN_TRANSIT}/${hash}` } satisfies Parcel<T>);
  }

  async unwrap<T>(payload: Uint8Array): Promise<T> {
    const parcel = decode<Parcel<T>>(payload);
    if (!("blob" in parcel)) return parcel.value;
    const bytes = await this.fetch(parcel.blob);
    if (parcel.blob.startsWith(`${IN_TRANSIT}/`)) await this.use((store) => store.delete(parcel.blob));
    return this.unwrap(bytes);
  }

  private async fetch(name: string): Promise<Uint8Array> {
    const data = await this.use((store) => store.getBlob(name));
    if (!data) throw new RoslinError("not_found", `The broker's store has lost the blob ${name}.`);
    return data;
  }

  private use<T>(action: (store: ObjectStore) => Promise<T>): Promise<T> {
    const open = () => this.nats.jetstream().views.os(BUCKET);
    return persist("the broker", async () => action(await this.stores.get(BUCKET, open)));
  }
}
