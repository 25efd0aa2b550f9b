import { appendFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { appendFile, open } from "node:fs/promises";
import { basename, join } from "node:path";
import type { Effect } from "@roslin/protocol";
import { readJson } from "@roslin/system";

/**
 * Makes effects happen at most once. An effect is logged, and the log flushed to the disk, before it begins. So after a
 * power cut the log knows all that ran, even if the broker does not. Each result is a file of its own, and may be lost.
 */
export class EffectLog {
  private readonly underWay = new Map<string, Promise<unknown>>();
  private readonly file: string;
  private readonly begun: Map<string, string | null>;

  constructor(private readonly folder: string) {
    this.file = join(folder, "begun.jsonl");
    this.begun = new Map(existsSync(this.file) ? readFileSync(this.file, "utf8").split("\n").flatMap(entryIn) : []);
  }

  /** For effects that may have begun in another copy of the workspace. */
  forfeit(ids: string[]): void {
    for (const id of ids) writeFileSync(this.resultFile(id), "");
  }

  /** `what` is null for an effect that does no harm if it is repeated, such as a check. */
  async begin(id: string, what: string | null): Promise<void> {
    if (this.begun.has(id)) return;
    // The newline comes first, to end a line that a power cut has torn.
    await appendFile(this.file, `\n${JSON.stringify([id, what])}`, { flush: true });
    if (this.begun.size === 0) await flushFolder(this.folder);
    this.begun.set(id, what);
  }

  /**
   * A repeat gets the result of the first. If that began and left none, it gets `lost`. `act` calls `begin` at the last
   * moment: a failure before then has done nothing, and may be tried again.
   */
  once<T>(id: string, what: string | null, lost: T, act: (begin: () => Promise<void>) => Promise<T>): Promise<T> {
    const file = this.resultFile(id);
    const running = this.underWay.get(id) as Promise<T> | undefined;
    if (running) return running;
    if (this.begun.has(id) || existsSync(file)) return Promise.resolve(readJson<T>(file) ?? lost);

    const result = act(() => this.begin(id, what))
      .then((value) => {
        // Half of a result is no JSON, and so reads as none.
        appendFileSync(file, JSON.stringify(value));
        return value;
      })
      .finally(() => this.underWay.delete(id));
    this.underWay.set(id, result);
    return result;
  }

  after(last: number): Effect[] {
    const later = [...this.begun].filter(([id]) => Number(id) > last);
    return later.map(([id, what]) => ({ id, what, result: what === null ? null : readJson(this.resultFile(id)) }));
  }

  private resultFile(id: string): string {
    return join(this.folder, basename(id));
  }
}

function entryIn(line: string): [string, string | null][] {
  try {
    return [JSON.parse(line)];
  } catch {
    return [];
  }
}

/** A new file is on the disk only when its folder is. */
async function flushFolder(folder: string): Promise<void> {
  const handle = await open(folder, "r");
  await handle.sync().finally(() => handle.close());
}
