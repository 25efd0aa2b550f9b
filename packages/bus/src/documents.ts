import { RoslinError } from "@roslin/base";
import { storageCodec, subjects } from "@roslin/protocol";
import type { Stream } from "./streams.ts";

/**
 * A small collection of values by id, held in memory by its only writer. A write names the version that it replaces, so
 * a supervisor that has been replaced cannot overwrite its successor's.
 */
export class Documents<T> {
  private readonly stored = new Map<string, { value: T; sequence: number }>();

  private constructor(
    private readonly stream: Stream,
    private readonly collection: string,
  ) {}

  static async open<T>(stream: Stream, collection: string): Promise<Documents<T>> {
    const documents = new Documents<T>(stream, collection);
    for await (const { sequence, data } of stream.read(subjects.document(collection, "*"), 0)) {
      const { id, value } = storageCodec.decode<{ id: string; value: T }>(data).body;
      documents.stored.set(id, { value, sequence });
    }
    return documents;
  }

  get(id: string): T | undefined {
    return this.stored.get(id)?.value;
  }

  entries(): [id: string, value: T][] {
    return [...this.stored].map(([id, { value }]) => [id, value]);
  }

  /** Writes to one id must not overlap. */
  async set(id: string, value: T): Promise<void> {
    const subject = subjects.document(this.collection, id);
    const data = Buffer.from(storageCodec.encode({ id, value }));
    let sequence = await this.stream.append(subject, data, { after: this.stored.get(id)?.sequence ?? 0 });
    // An earlier try of this write may have been stored, and its acknowledgement lost.
    const last = sequence === null ? await this.stream.last(subject) : null;
    if (last && data.equals(last.data)) sequence = last.sequence;
    if (sequence === null) throw new RoslinError("fenced", `Another supervisor has changed ${subject}.`);
    this.stored.set(id, { value, sequence });
  }

  async delete(id: string): Promise<void> {
    if (!this.stored.has(id)) return;
    await this.stream.purge(subjects.document(this.collection, id));
    this.stored.delete(id);
  }
}
