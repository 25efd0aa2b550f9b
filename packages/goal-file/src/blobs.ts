import { createHash } from "node:crypto";

/** The texts that a spec refers to by hash, each kept once. */
export class Blobs {
  readonly byHash: Record<string, string> = {};
  readonly paths: Record<string, string> = {};

  add(text: string, path?: string | null): string {
    const hash = createHash("sha256").update(text).digest("hex");
    this.byHash[hash] = text;
    if (path) this.paths[hash] = path;
    return hash;
  }
}
