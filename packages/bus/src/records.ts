import { RoslinError } from "@roslin/protocol";
import type { Blobs } from "./blobs.ts";
import type { Stream } from "./streams.ts";

/**
 * The records of one subject: a ledger, a journal or a mailbox. It remembers how far it has read, and an append
 * succeeds only if that is still the end. So a writer cannot add to a history that it has not seen.
 */
export class Records<T> {
  private position = 0;

  constructor(
    private readonly stream: Stream,
    private readonly blobs: Blobs,
    private readonly key: string,
    private readonly subject: string,
  ) {}

  /** The records that this reader has not seen yet. With `signal`, it waits for more until that aborts. */
  async *read(signal?: AbortSignal): AsyncGenerator<T> {
    for await (const stored of this.stream.read(this.subject, this.position, signal)) {
      const record = await this.blobs.unwrap<T>(stored.data);
      this.position = stored.sequence;
      yield record;
    }
  }

  /** The newest record. All before it count as seen. */
  async last(): Promise<T | null> {
    const stored = await this.stream.last(this.subject);
    if (!stored) return null;
    const record = await this.blobs.unwrap<T>(stored.data);
    this.position = stored.sequence;
    return record;
  }

  /** Throws `fenced` if another writer has appended. Not to be called again before it has settled. */
  async append(record: T): Promise<void> {
    const data = Buffer.from(await this.blobs.wrap(record, this.key));
    const sequence = await this.stream.append(this.subject, data, { after: this.position });
    if (sequence !== null) {
      this.position = sequence;
      return;
    }
    // When an acknowledgement is lost, the repeat is refused because of the record that the first attempt stored.
    const found = await this.stream.next(this.subject, this.position);
    if (!found || !data.equals(found.data)) throw new RoslinError("fenced", `Another process owns ${this.subject}.`);
    this.position = found.sequence;
  }

  onStored(listener: () => void): () => void {
    return this.stream.onStored(this.subject, listener);
  }
}
