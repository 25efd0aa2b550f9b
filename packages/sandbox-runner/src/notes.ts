import { appendFileSync, existsSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { readJson } from "@roslin/machine";

/** Makes effects happen at most once. An id is noted on disk before its effect, and its result after. */
export class Notes {
  private readonly underWay = new Map<string, Promise<unknown>>();

  constructor(private readonly folder: string) {}

  /** For effects that may have begun in another copy of the workspace. */
  forfeit(ids: string[]): void {
    for (const id of ids) writeFileSync(join(this.folder, basename(id)), "");
  }

  /**
   * A repeat gets the result of the first. If that began and left none, it gets `lost`. `act` calls `begin` at the last
   * moment: a failure before then has done nothing, and may be tried again.
   */
  once<T>(id: string, lost: T, act: (begin: () => void) => Promise<T>): Promise<T> {
    const file = join(this.folder, basename(id));
    const running = this.underWay.get(id) as Promise<T> | undefined;
    if (running) return running;
    if (existsSync(file)) return Promise.resolve(readJson<T>(file) ?? lost);
    const result = act(() => writeFileSync(file, ""))
      .then((value) => {
        // Half of a result is no JSON, and so reads as none.
        appendFileSync(file, JSON.stringify(value));
        return value;
      })
      .finally(() => this.underWay.delete(id));
    this.underWay.set(id, result);
    return result;
  }
}
