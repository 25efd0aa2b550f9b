import { appendFileSync, closeSync, existsSync, fsync, openSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { promisify } from "node:util";
import type { Effect } from "@roslin/protocol";
import { readJson, whenDescriptorsAllow } from "@roslin/system";

/**
 * Makes effects happen at most once. An effect is logged, and the log flushed, before it begins. So after a power cut
 * the log lists everything that ran, even if the broker does not. Each result is a separate file, and may be lost.
 */
export class EffectLog {
  private readonly inFlight = new Map<string, Promise<unknown>>();
  private readonly file: string;
  private readonly begun: Map<string, string | null>;

  /** `flushWork` is awaited after each effect, so that no result tells of changes which a power cut can still lose. */
  constructor(
    private readonly folder: string,
    private readonly flushWork?: () => Promise<void> | undefined,
  ) {
    this.file = join(folder, "begun.jsonl");
    this.begun = new Map(existsSync(this.file) ? readFileSync(this.file, "utf8").split("\n").flatMap(parseLine) : []);
  }

  /** These effects may have begun in another copy of the workspace. An empty result makes a repeat get `lost`. */
  markLost(ids: string[]): null {
    for (const id of ids) writeFileSync(this.resultFile(id), "");
    return null;
  }

  hasBegun(id: string): boolean {
    return this.begun.has(id);
  }

  /** `what` is null for an effect that does no harm if it is repeated, such as a check. */
  async begin(id: string, what: string | null): Promise<void> {
    if (this.begun.has(id)) return;
    // The newline comes first, to end a line that a power cut has torn.
    await flush(this.file, "a", `\n${JSON.stringify([id, what])}`);
    // A new file survives a power cut only once its folder has been flushed too.
    if (this.begun.size === 0) await flush(this.folder, "r");
    this.begun.set(id, what);
  }

  /**
   * A repeat gets the first call's result, or `lost` if that call began and saved none. `act` must call `begin` at the
   * last moment: a failure before then has done nothing, so the call can be retried.
   */
  once<T>(id: string, what: string | null, lost: T, act: (begin: () => Promise<void>) => Promise<T>): Promise<T> {
    const file = this.resultFile(id);
    const running = this.inFlight.get(id) as Promise<T> | undefined;
    if (running) return running;
    if (this.begun.has(id) || existsSync(file)) return Promise.resolve(readJson<T>(file) ?? lost);

    const result = act(() => this.begin(id, what))
      .then(async (value) => {
        await this.flushWork?.();
        // A partly written result is invalid JSON, so it reads as no result.
        await whenDescriptorsAllow(() => appendFileSync(file, JSON.stringify(value)));
        return value;
      })
      .finally(() => this.inFlight.delete(id));
    this.inFlight.set(id, result);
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

function parseLine(line: string): [string, string | null][] {
  try {
    return [JSON.parse(line)];
  } catch {
    return [];
  }
}

/** Only the flush is asynchronous. A step waits for all of this, and a trip to another thread costs more than a write. */
async function flush(path: string, flags: "a" | "r", text?: string): Promise<void> {
  const descriptor = openSync(path, flags);
  try {
    if (text) writeFileSync(descriptor, text);
    await promisify(fsync)(descriptor);
  } finally {
    closeSync(descriptor);
  }
}
