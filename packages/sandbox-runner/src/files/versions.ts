import { createHash } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { readJson } from "@roslin/system";
import { moved, type Span, type Splice, subtract } from "./spans.ts";

interface Seen {
  digest: string;
  /** The bytes that the clone has not been shown. */
  unread: Span[];
}

/** Stands for the end of a file, whose size may not be known. */
const END = Number.MAX_SAFE_INTEGER;

/** What one clone has seen of each file. A `write` must not replace content that the clone has not seen. */
export class SeenVersions {
  constructor(private readonly folder: string) {}

  /** Why the clone may not write a file that holds `bytes`. It may replace one that it has never read. */
  whyNotWritable(path: string, bytes: Buffer): "stale" | "partly_read" | null {
    const unread = this.unreadOf(path, bytes);
    if (unread === "never") return null;
    return unread === "stale" ? unread : unread.length > 0 ? "partly_read" : null;
  }

  read(path: string, bytes: Buffer, shown: Span): void {
    const known = this.unreadOf(path, bytes);
    const unread = subtract(Array.isArray(known) ? known : [{ from: 0, to: END }], shown);
    this.save(path, { digest: digestOf(bytes), unread });
  }

  wrote(path: string, bytes: Buffer): void {
    this.save(path, { digest: digestOf(bytes), unread: [] });
  }

  /** What a clone had not seen of the old version, it has not seen of the new one either. */
  edited(path: string, before: Buffer, after: Buffer, rounds: Splice[][]): void {
    const known = this.unreadOf(path, before);
    if (!Array.isArray(known)) return;
    // Splices count characters, and what is kept counts bytes.
    const inCharacters = converted(known, (at) => before.toString("utf8", 0, at).length);
    const unread = converted(rounds.reduce(moved, inCharacters), (at) =>
      Buffer.byteLength(after.toString().slice(0, at)),
    );
    this.save(path, { digest: digestOf(after), unread });
  }

  /** The clone has been told that there is no such file. */
  foundMissing(path: string): void {
    this.save(path, { digest: "", unread: [] });
  }

  private unreadOf(path: string, bytes: Buffer): Span[] | "never" | "stale" {
    const seen = readJson<Seen>(this.fileOf(path));
    if (!seen) return "never";
    return seen.digest === digestOf(bytes) ? seen.unread : "stale";
  }

  private save(path: string, seen: Seen): void {
    writeFileSync(this.fileOf(path), JSON.stringify(seen));
  }

  private fileOf(path: string): string {
    return join(this.folder, digestOf(path));
  }
}

function converted(spans: Span[], convert: (at: number) => number): Span[] {
  return spans.map(({ from, to }) => ({ from: convert(from), to: convert(to) })).filter(({ from, to }) => from < to);
}

function digestOf(content: Buffer | string): string {
  return createHash("sha256").update(content).digest("hex").slice(0, 32);
}
