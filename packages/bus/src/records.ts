import { createHash } from "node:crypto";
import { hasCode, RoslinError } from "@roslin/base";
import { type Bookmark, migrate, type StoredRecords, type StoreName, storageCodec } from "@roslin/protocol";
import type { Blobs } from "./blobs.ts";
import type { StoredMessage } from "./consumer.ts";
import type { Stream } from "./streams.ts";

/**
 * The records of one subject: a ledger, a journal or a mailbox. It remembers how far it has read, and an append
 * succeeds only if that is still the end. So a writer cannot add to a history that it has not seen.
 */
export class Records<T extends StoredRecords["ledger" | "journal" | "mail"]> {
  /** The messages seen. They are numbered so that a gap is noticed: a broker silently drops one that is damaged. */
  count = 0;
  private position = 0;
  private newest: Uint8Array = new Uint8Array();

  constructor(
    private readonly stream: Stream,
    private readonly blobs: Blobs,
    private readonly key: string,
    private readonly subject: string,
  ) {}

  /** The records that this reader has not seen yet. With `signal`, it waits for more until that aborts. */
  async *read(signal?: AbortSignal): AsyncGenerator<T> {
    for await (const stored of this.stream.read(this.subject, this.position, signal)) {
      yield* await this.parse(stored, this.count + 1);
    }
  }

  bookmark(): Bookmark {
    return { position: this.position, count: this.count, digest: digestOf(this.newest) };
  }

  /**
   * Skips to a bookmark, if the subject still has its message. After a power cut or a repair that may be gone, or
   * another may have its sequence.
   */
  async seek({ position, count, digest }: Bookmark): Promise<boolean> {
    const stored = await this.stream.next(this.subject, position - 1);
    if (stored?.sequence !== position || digestOf(stored.data) !== digest) return false;
    [this.position, this.count, this.newest] = [position, count, stored.data];
    return true;
  }

  /** The newest record. All before it count as seen. */
  async last(): Promise<T | null> {
    const stored = await this.stream.last(this.subject);
    return stored && ((await this.parse(stored, null)).at(-1) ?? null);
  }

  /**
   * Stores all of them or none, as one message. Throws `fenced` if another writer has appended. Not to be called again
   * before it has settled.
   */
  async append(records: T[]): Promise<void> {
    const data = Buffer.from(await this.blobs.wrapRecords(records, this.count + 1, this.key));
    const sequence = await this.stream.append(this.subject, data, { after: this.position });
    // When an acknowledgement is lost, the repeat is refused because of the record that the first attempt stored.
    const stored = sequence === null ? await this.stream.next(this.subject, this.position) : { sequence, data };
    if (!stored || !data.equals(stored.data)) throw new RoslinError("fenced", `Another process owns ${this.subject}.`);
    this.position = stored.sequence;
    this.count += 1;
    this.newest = data;
  }

  onMessage(listener: () => void): () => void {
    return this.stream.onMessage(this.subject, listener);
  }

  private async parse({ data, sequence }: StoredMessage, expected: number | null): Promise<T[]> {
    // While a cluster changes its leader, it can store both an append and the repeat of it.
    if (this.count > 0 && expected !== null && Buffer.compare(data, this.newest) === 0) {
      this.position = sequence;
      return [];
    }
    try {
      const { value, number, version } = await this.blobs.unwrap<unknown>(storageCodec, data);
      if (number === undefined || !Array.isArray(value)) throw new RoslinError("corrupt", "It is not a record.");
      if (expected !== null && number !== expected)
        throw new RoslinError("corrupt", `It is record ${number}, where ${expected} should be.`);
      const records = value.map((record) => migrate(this.stream.kind as StoreName, record, version) as T);
      [this.position, this.count, this.newest] = [sequence, number, data];
      return records;
    } catch (error) {
      if (!hasCode(error, "corrupt")) throw error;
      const where = `Its ${this.stream.kind} is damaged at message ${sequence} of ${this.stream.name}.`;
      throw new RoslinError("corrupt", `${where} ${error.message} What came before is untouched.`, { cause: error });
    }
  }
}

function digestOf(data: Uint8Array): string {
  return createHash("sha256").update(data).digest("hex");
}
