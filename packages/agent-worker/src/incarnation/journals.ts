import type { CloneToWorker } from "@roslin/agent";
import { hasCode, type Redactor, RoslinError } from "@roslin/base";
import type { Bus, Records } from "@roslin/bus";
import { type Bookmark, type Drawn, type Handlers, isName, type JournalRecord } from "@roslin/protocol";
import { type JournalCache, type JournalId, newTail, type Tail } from "./journal-cache.ts";

/** Reads any journal of the swarm for one incarnation, and appends to the clone's own. */
export class Journals {
  /** Resolves when everything appended so far is stored. Once an append has failed, it always rejects. */
  stored: Promise<void> = Promise.resolve();
  private own: Records<JournalRecord>;
  private tail: Tail | null;
  private isClosed = false;

  constructor(
    private readonly bus: Pick<Bus, "journal">,
    private readonly cache: JournalCache,
    private readonly id: JournalId,
    private readonly redactor: Redactor,
    private readonly takeDraws: () => Drawn | undefined,
  ) {
    this.own = bus.journal(id.key, id.clone);
    this.tail = newTail(this.own, 0);
  }

  readonly calls: Handlers<Pick<CloneToWorker, "read" | "readOwn" | "claim" | "append">> = {
    read: async ({ clone, count }) => {
      if (!isName(clone)) throw new RoslinError("bad_input", "That is not a clone's name.");
      const id = { ...this.id, clone };
      if (count !== null) return this.cache.foldUpTo(id, this.bus.journal(id.key, clone), count);
      return (await this.fold(id)).state;
    },
    readOwn: async () => {
      const { journal, state, tail } = await this.fold(this.id);
      [this.own, this.tail] = [journal, tail];
      return state;
    },
    claim: (record) =>
      this.store([record]).then(
        () => true,
        (error) => (hasCode(error, "fenced") ? false : Promise.reject(error)),
      ),
    append: async (records) => {
      const drawn = this.takeDraws();
      const all = records.map((record, at) => this.masked(drawn && at === 0 ? { ...record, drawn } : record));
      this.stored = this.stored.then(() => this.store(all));
      await this.stored;
      return null;
    },
  };

  bookmark(): Bookmark {
    return this.own.bookmark();
  }

  /** Once the clone has gone its swarm can be removed, and a fold that is under way must not leave a file behind. */
  close(): void {
    this.isClosed = true;
  }

  /** Folds a journal, and brings its entry up to date if that is due. */
  private async fold(id: JournalId) {
    const journal = this.bus.journal(id.key, id.clone);
    const { state, tail } = await this.cache.fold(id, journal);
    const isDue = journal.count >= tail.dueAt && !this.isClosed;
    return { journal, state, tail: isDue ? this.cache.save(id, journal, state) : tail };
  }

  /** Only what the broker has stored is folded, so the cache never holds more than the journal. */
  private async store(records: JournalRecord[]): Promise<void> {
    await this.own.append(records);
    this.tail?.records.push(...records);
    if (!this.tail || this.own.count < this.tail.dueAt || this.isClosed) return;
    const state = this.cache.withTail(this.id, this.tail);
    // If the entry has been replaced or lost, it is left to the clone's next start.
    this.tail = state && this.cache.save(this.id, this.own, state);
  }

  /** The supervisor copies a `left` record into the ledger, where users see its outcome or reason. */
  private masked(record: JournalRecord): JournalRecord {
    return record.type === "left" ? this.redactor.deep(record) : record;
  }
}
