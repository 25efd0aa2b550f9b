import { readFileSync, writeFileSync } from "node:fs";
import { readdir, rm, rmdir } from "node:fs/promises";
import { join } from "node:path";
import { applyToJournal, emptyJournal, fromPlainJournal, type PlainJournalState, toPlainJournal } from "@roslin/agent";
import type { Records } from "@roslin/bus";
import { isName, type JournalRecord } from "@roslin/protocol";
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
  bookmark: ReturnType<Journal["bookmark"]>;
  state: PlainJournalState;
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

  /**
   * Folds all of `journal`, which must be unread, and leaves it at its end. The entry is brought up to date if it is
   * due, unless `signal` has aborted. `dueAt` is the number of messages at which it next will be.
   */
  async fold(id: JournalId, journal: Journal, signal: Pick<AbortSignal, "aborted">) {
    const { state, bytes } = await this.resume(id, journal, Infinity);
    let dueAt = dueAfter(journal.count, bytes);
    for await (const record of journal.read()) applyToJournal(state, record);
    const plain = toPlainJournal(state);
    if (journal.count >= dueAt && !signal.aborted)
      dueAt = dueAfter(journal.count, this.save(id, { build: this.build, bookmark: journal.bookmark(), state: plain }));
    return { state: plain, dueAt };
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

  /** Returns the entry's size. A write that fails or is cut short leaves invalid JSON, which reads as no entry. */
  private save({ key, swarm, clone }: JournalId, entry: Entry): number {
    const text = JSON.stringify(entry);
    try {
      writeFileSync(join(this.home.folder("sandboxes", key, FOLDER, swarm), `${clone}.json`), text, { mode: 0o600 });
    } catch {
      // The disk may be full, and the journal is enough.
    }
    return text.length;
  }
}

function dueAfter(messages: number, entryBytes: number): number {
  return messages + Math.max(MIN_UNCACHED_MESSAGES, entryBytes / BYTES_PER_MESSAGE);
}
