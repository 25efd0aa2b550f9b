import type { CloneToWorker } from "@roslin/agent";
import { hasCode, type Redactor } from "@roslin/base";
import type { Bus, Records } from "@roslin/bus";
import { type CloneRef, type Handlers, type ImagePart, imagesOf, type JournalRecord } from "@roslin/protocol";

const PAGE_RECORDS = 200;
/** A page becomes one string on its way to the clone, so it also ends once its images have this much base64. */
const PAGE_IMAGE_CHARS = 4_000_000;

interface Reader {
  records: Records<JournalRecord>;
  /** The read in progress. When it has ended, the next one goes on from the same place. */
  pass: AsyncGenerator<JournalRecord> | null;
}

/** Reads any journal of the swarm for one incarnation, and appends to the clone's own. */
export class Journals {
  /** Resolves when everything appended so far is stored. Once an append has failed, it always rejects. */
  stored: Promise<void> = Promise.resolve();
  private readonly own: Records<JournalRecord>;
  private readonly readers = new Map<string, Reader>();

  constructor(
    private readonly bus: Bus,
    private readonly ref: CloneRef,
    private readonly redactor: Redactor,
  ) {
    this.own = bus.journal(ref.key, ref.clone);
    this.readers.set(ref.clone, { records: this.own, pass: null });
  }

  readonly calls: Handlers<Pick<CloneToWorker, "read" | "claim" | "append">> = {
    read: ({ clone, fromStart }) => this.read(clone, fromStart),
    claim: (record) =>
      this.own.append([record]).then(
        () => true,
        (error) => (hasCode(error, "fenced") ? false : Promise.reject(error)),
      ),
    append: async (records) => {
      this.stored = this.stored.then(() => this.own.append(records.map((record) => this.masked(record))));
      await this.stored;
      return null;
    },
  };

  /** The supervisor copies a `left` record into the ledger, where users see its outcome or reason. */
  private masked(record: JournalRecord): JournalRecord {
    return record.type === "left" ? this.redactor.deep(record) : record;
  }

  private async read(clone: string, fromStart: boolean): Promise<JournalRecord[]> {
    const reader = (!fromStart && this.readers.get(clone)) || {
      records: this.bus.journal(this.ref.key, clone),
      pass: null,
    };
    this.readers.set(clone, reader);
    reader.pass ??= reader.records.read();
    const page: JournalRecord[] = [];
    for (let imageChars = 0; page.length < PAGE_RECORDS && imageChars < PAGE_IMAGE_CHARS; ) {
      const { done, value } = await reader.pass.next();
      if (done) break;
      page.push(value);
      for (const { data } of imagesIn(value)) imageChars += data.length;
    }
    if (page.length === 0) reader.pass = null;
    return page;
  }
}

function imagesIn(record: JournalRecord): ImagePart[] {
  if (record.type === "done") return record.images ?? [];
  if (record.type === "compacted") return record.messages.flatMap(imagesOf);
  return record.type === "began" ? (record.forkedHistory?.messages.flatMap(imagesOf) ?? []) : [];
}
