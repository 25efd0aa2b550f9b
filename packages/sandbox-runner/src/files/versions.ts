import { createHash } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { readJson } from "@roslin/system";

interface Seen {
  digest: string;
  /** The first line that the clone has not been shown. Null if it has seen them all. */
  nextLine: number | null;
}

/** What one clone has seen of each file. A `write` must not replace content that the clone has not seen. */
export class SeenVersions {
  constructor(private readonly folder: string) {}

  /** Why the clone may not write a file that holds `bytes`. It may replace one that it has never read. */
  whyNotWritable(path: string, bytes: Buffer): "stale" | "partly_read" | null {
    const seen = readJson<Seen>(this.fileOf(path));
    if (!seen) return null;
    return seen.digest !== digestOf(bytes) ? "stale" : seen.nextLine === null ? null : "partly_read";
  }

  /** The clone has been shown the lines from `firstLine` up to `nextLine`, or with null to the end. */
  read(path: string, bytes: Buffer, firstLine: number, nextLine: number | null): void {
    const digest = digestOf(bytes);
    const before = readJson<Seen>(this.fileOf(path));
    const known = before?.digest === digest ? before.nextLine : 1;
    if (known === null) return;
    this.save(path, { digest, nextLine: firstLine > known ? known : nextLine && Math.max(known, nextLine) });
  }

  wrote(path: string, bytes: Buffer): void {
    this.save(path, { digest: digestOf(bytes), nextLine: null });
  }

  /** An edit shows a clone nothing, so it has seen the new version only if it had seen the old one. */
  edited(path: string, before: Buffer, after: Buffer): void {
    const seen = readJson<Seen>(this.fileOf(path));
    if (seen?.digest === digestOf(before)) this.save(path, { ...seen, digest: digestOf(after) });
  }

  /** The clone has been told that there is no such file. */
  foundMissing(path: string): void {
    this.save(path, { digest: "", nextLine: null });
  }

  private save(path: string, seen: Seen): void {
    writeFileSync(this.fileOf(path), JSON.stringify(seen));
  }

  private fileOf(path: string): string {
    return join(this.folder, digestOf(path));
  }
}

function digestOf(content: Buffer | string): string {
  return createHash("sha256").update(content).digest("hex").slice(0, 32);
}
