import { readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";

/** Keeps the files of one clone's output under a total size, by deleting those that were written longest ago. */
export class OutputFolder {
  /** Each file's size, oldest first. The folder is listed only once, since nothing else writes to it. */
  private sizes: Map<string, number> | null = null;
  private total = 0;

  constructor(
    readonly path: string,
    private readonly maxBytes = 128 * 1024 * 1024,
  ) {}

  makeRoom(bytes: number): void {
    const sizes = this.list();
    for (const [name, size] of sizes) {
      if (this.total + bytes <= this.maxBytes) return;
      rmSync(join(this.path, name), { force: true });
      sizes.delete(name);
      this.total -= size;
    }
  }

  /** Call this after each write. */
  grew(name: string, bytes: number): void {
    const sizes = this.list();
    const before = sizes.get(name) ?? 0;
    sizes.delete(name);
    sizes.set(name, before + bytes);
    this.total += bytes;
  }

  private list(): Map<string, number> {
    if (this.sizes) return this.sizes;
    const files = readdirSync(this.path).map((name) => ({ name, stat: statSync(join(this.path, name)) }));
    files.sort((a, b) => a.stat.mtimeMs - b.stat.mtimeMs);
    this.total = files.reduce((total, { stat }) => total + stat.size, 0);
    this.sizes = new Map(files.map(({ name, stat }) => [name, stat.size]));
    return this.sizes;
  }
}
