import type { WorkerLink } from "@roslin/agent";
import { hasCode, type Redactor } from "@roslin/base";
import type { Bus, Records } from "@roslin/bus";
import type { CloneRef, Handlers, JournalRecord } from "@roslin/protocol";

const PAGE_RECORDS = 200;

interface Reader {
  records: Records<JournalRecord>;
  pass: AsyncGenerator<JournalRecord> | null;
}

/** The journals that one life of a clone reads, and its own, which it writes. */
export class Journals {
  /** Resolves when all that the clone has appended so far is stored. After one append has failed, it always rejects. */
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

  readonly calls: Handlers<Pick<WorkerLink, "read" | "claim" | "append">> = {
    read: ({ clone, anew }) => this.read(clone, anew),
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

  /** The supervisor copies a departure into the ledger, from where people are shown its outcome or its reason. */
  private masked(record: JournalRecord): JournalRecord {
    return record.type === "left" ? this.redactor.deep(record) : record;
  }

  private async read(clone: string, anew: boolean): Promise<JournalRecord[]> {
    const reader = (!anew && this.readers.get(clone)) || { records: this.bus.journal(this.ref.key, clone), pass: null };
    this.readers.set(clone, reader);
    reader.pass ??= reader.records.read();
    const page: JournalRecord[] = [];
    while (page.length < PAGE_RECORDS) {
      const { done, value } = await reader.pass.next();
      if (done) break;
      page.push(value);
    }
    if (page.length === 0) reader.pass = null;
    return page;
  }
}
