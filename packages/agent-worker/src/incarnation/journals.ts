import type { CloneToWorker } from "@roslin/agent";
import { hasCode, type Redactor, RoslinError } from "@roslin/base";
import type { Bus, Records } from "@roslin/bus";
import { type Bookmark, type Drawn, type Handlers, isName, type JournalRecord } from "@roslin/protocol";
import { type JournalCache, type JournalId, MIN_UNCACHED_MESSAGES } from "./journal-cache.ts";

/** Reads any journal of the swarm for one incarnation, and appends to the clone's own. */
export class Journals {
  /** Resolves when everything appended so far is stored. Once an append has failed, it always rejects. */
  stored: Promise<void> = Promise.resolve();
  private own: Records<JournalRecord>;
  /** The number of messages at which the cache of its own journal is next brought up to date. */
  private cacheDueAt = MIN_UNCACHED_MESSAGES;
  private readonly closed = { aborted: false };

  constructor(
    private readonly bus: Pick<Bus, "journal">,
    private readonly cache: JournalCache,
    private readonly id: JournalId,
    private readonly redactor: Redactor,
    private readonly takeDraws: () => Drawn | undefined,
  ) {
    this.own = bus.journal(id.key, id.clone);
  }

  readonly calls: Handlers<Pick<CloneToWorker, "read" | "readOwn" | "claim" | "append">> = {
    read: async ({ clone, count }) => {
      if (!isName(clone)) throw new RoslinError("bad_input", "That is not a clone's name.");
      const [id, journal] = [{ ...this.id, clone }, this.bus.journal(this.id.key, clone)];
      if (count !== null) return this.cache.foldUpTo(id, journal, count);
      return (await this.cache.fold(id, journal, this.closed)).state;
    },
    readOwn: async () => {
      const { journal, state } = await this.foldOwn();
      this.own = journal;
      return state;
    },
    claim: (record) =>
      this.own.append([record]).then(
        () => true,
        (error) => (hasCode(error, "fenced") ? false : Promise.reject(error)),
      ),
    append: async (records) => {
      const drawn = this.takeDraws();
      const all = records.map((record, at) => this.masked(drawn && at === 0 ? { ...record, drawn } : record));
      this.stored = this.stored.then(() => this.own.append(all));
      await this.stored;
      if (this.own.count >= this.cacheDueAt) this.updateCache();
      return null;
    },
  };

  bookmark(): Bookmark {
    return this.own.bookmark();
  }

  /** Once the clone has gone its swarm can be removed, and a fold that is under way must not leave a file behind. */
  close(): void {
    this.closed.aborted = true;
  }

  private async foldOwn() {
    const journal = this.bus.journal(this.id.key, this.id.clone);
    const { state, dueAt } = await this.cache.fold(this.id, journal, this.closed);
    this.cacheDueAt = dueAt;
    return { journal, state };
  }

  /** No step waits for this. It folds what the broker has stored, so the cache never holds more than the journal. */
  private updateCache(): void {
    this.cacheDueAt = Infinity;
    this.foldOwn().catch(() => {
      this.cacheDueAt = this.own.count + MIN_UNCACHED_MESSAGES;
    });
  }

  /** The supervisor copies a `left` record into the ledger, where users see its outcome or reason. */
  private masked(record: JournalRecord): JournalRecord {
    return record.type === "left" ? this.redactor.deep(record) : record;
  }
}
