import { readFileSync, writeFileSync } from "node:fs";
import { readdir, rm, rmdir } from "node:fs/promises";
import { join } from "node:path";
import type { Records } from "@roslin/bus";
import { type Bookmark, isName, type JournalRecord } from "@roslin/protocol";
import { applyToJournal, emptyJournal, fromPlainJournal, type PlainJournalState, toPlainJournal } from "@roslin/state";
import type { Home } from "@roslin/system";

/** A journal of fewer messages than this has no entry. A step is about two. */
export const MIN_UNCACHED_MESSAGES = 100;
/** A larger entry is rewritten less often, so that this much is the most that is written for each message. */
const BYTES_PER_MESSAGE = 8 * 1024;
const FOLDER = ".journals";

type Journal = Records<JournalRecord>;

export interface JournalId {
  key: string;
  swarm: string;
  clone: string;
}

interface Entry {
  build: string;
  bookmark: Bookmark;
  state: PlainJournalState;
}

/** The stored records that come after an entry. A worker keeps them, so that it need not read them back. */
export interface Tail {
  after: Bookmark;
  records: JournalRecord[];
  /** The number of messages at which the entry is to be brought up to date. */
  dueAt: number;
}

/**
 * Folds journals, and keeps the fold of each long one in a file on this machine, so that only the records after it have
 * to be read. Nothing depends on a file: one that is missing or torn, is from another build, or does not match the
 * journal, is ignored. The files lie among their swarm's sandboxes, and are deleted with those.
 */
export class JournalCache {
  /** `build` differs whenever the fold's code does. */
  constructor(
    private readonly home: Home,
    private readonly build: string,
  ) {}

  /** Folds all of `journal`, which must be unread, and leaves it at its end. */
  async fold(id: JournalId, journal: Journal): Promise<{ state: PlainJournalState; tail: Tail }> {
    const { state, bytes } = await this.resume(id, journal, Infinity);
    const tail = newTail(journal, bytes);
    for await (const record of journal.read()) {
      // A long tail is saved at once, from the state.
      if (journal.count < tail.dueAt) tail.records.push(structuredClone(record));
      applyToJournal(state, record);
    }
    return { state: toPlainJournal(state), tail };
  }

  /** Saves the fold of `journal` as far as that has been read, and returns the empty tail that follows. */
  save({ key, swarm, clone }: JournalId, journal: Journal, state: PlainJournalState): Tail {
    const text = JSON.stringify({ build: this.build, bookmark: journal.bookmark(), state } satisfies Entry);
    try {
      writeFileSync(join(this.home.folder("sandboxes", key, FOLDER, swarm), `${clone}.json`), text, { mode: 0o600 });
    } catch {
      // The disk may be full, and the journal is enough. A write that is cut short leaves invalid JSON, which is no entry.
    }
    return newTail(journal, text.length);
  }

  /** The entry with `tail` folded onto it. Null if the entry is no longer the one that the tail follows. */
  withTail(id: JournalId, { after, records }: Tail): PlainJournalState | null {
    const entry = after.count === 0 ? null : this.load(id).entry;
    if (after.count > 0 && (entry?.build !== this.build || entry.bookmark.digest !== after.digest)) return null;
    const state = entry ? fromPlainJournal(entry.state) : emptyJournal();
    for (const record of records) applyToJournal(state, record);
    return toPlainJournal(state);
  }

  /** The state that an unread `journal` had after `count` records. */
  async foldUpTo(id: JournalId, journal: Journal, count: number): Promise<PlainJournalState> {
    const { state } = await this.resume(id, journal, count);
    for await (const record of journal.read()) {
      if (state.count >= count) break;
      applyToJournal(state, record);
    }
    return toPlainJournal(state);
  }

  /** Deletes a swarm's files, for a machine that has no runner to do that. */
  async remove(swarm: string): Promise<void> {
    if (!isName(swarm)) return;
    const sandboxes = join(this.home.path, "sandboxes");
    for (const key of await readdir(sandboxes).catch(() => [])) {
      const folder = join(sandboxes, key, FOLDER);
      try {
        await rm(join(folder, swarm), { recursive: true });
        await rmdir(folder);
        await rmdir(join(sandboxes, key));
      } catch {
        // The folder is another swarm's, or what is left in it is the runner's.
      }
    }
  }

  private async resume(id: JournalId, journal: Journal, maxCount: number) {
    const { entry, bytes } = this.load(id);
    const fits = entry?.build === this.build && entry.state.count <= maxCount && (await journal.seek(entry.bookmark));
    return fits ? { state: fromPlainJournal(entry.state), bytes } : { state: emptyJournal(), bytes: 0 };
  }

  private load({ key, swarm, clone }: JournalId): { entry: Entry | null; bytes: number } {
    try {
      const text = readFileSync(join(this.home.path, "sandboxes", key, FOLDER, swarm, `${clone}.json`), "utf8");
      return { entry: JSON.parse(text), bytes: text.length };
    } catch {
      return { entry: null, bytes: 0 };
    }
  }
}

export function newTail(journal: Journal, entryBytes: number): Tail {
  const dueAt = journal.count + Math.max(MIN_UNCACHED_MESSAGES, entryBytes / BYTES_PER_MESSAGE);
  return { after: journal.bookmark(), records: [], dueAt };
}
