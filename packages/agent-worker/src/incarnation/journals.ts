import type { CloneToWorker } from "@roslin/agent";
import { hasCode, type Redactor } from "@roslin/base";
import type { Bus, Records } from "@roslin/bus";
import type { CloneRef, Handlers, JournalRecord } from "@roslin/protocol";

const PAGE_RECORDS = 200;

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
    while (page.length < PAGE_RECORDS) {
      const { done, value } = await reader.pass.next();
      if (done) break;
      page.push(value);
    }
    if (page.length === 0) reader.pass = null;
    return page;
  }
}
