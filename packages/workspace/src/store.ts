import { createHash } from "node:crypto";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Memo, RoslinError } from "@roslin/base";
import { NO_FILES, type Snapshot, storageCodec } from "@roslin/protocol";
import type { Env } from "@roslin/system";
import { type File, MODES } from "./folder.ts";
import { Git } from "./git.ts";

const PART_BYTES = 4 * 1024 * 1024;
/** A smaller pack is unpacked, or a long run would leave thousands for git to search. */
const LOOSE_BYTES = 256 * 1024;

export interface BlobStore {
  put(name: string, data: Uint8Array): Promise<void>;
  get(name: string): Promise<Uint8Array>;
}

/** A snapshot in the broker: a git pack of the objects that its parents lack, split into `parts` blobs and a `tail`. */
interface StoredSnapshot {
  parents: Snapshot[];
  parts: number;
  tail: Uint8Array;
}

export interface Version {
  mode: string;
  oid: string;
}

export interface Change {
  path: string;
  before: Version | null;
  after: Version | null;
}

/** One swarm's snapshots on one machine. Any number of processes may have it open. */
export class Store {
  readonly git: Git;
  private readonly fetches = new Memo<string>();

  constructor(
    folder: string,
    env: Env,
    private readonly blobs: BlobStore,
  ) {
    this.git = new Git(folder, env);
    mkdirSync(join(folder, "whole"), { recursive: true });
  }

  /** Resolves, with its commit, when this machine has the snapshot and all of its ancestors. */
  fetch(snapshot: Snapshot): Promise<string> {
    return this.fetches.get(snapshot, async () => {
      if (snapshot === NO_FILES) return this.commitTree(await this.git.line(["mktree"]), [], "");
      if (!/^[\da-f]{40}$/.test(snapshot)) throw new RoslinError("bad_input", "That is not the id of a snapshot.");
      if (existsSync(this.completionFile(snapshot))) return snapshot;
      const { parents, parts, tail } = storageCodec.decode<StoredSnapshot>(await this.blobs.get(snapshot)).body;
      for (const parent of parents) await this.fetch(parent);
      const { blobs } = this;
      const input = (async function* () {
        for (let part = 0; part < parts; part++) yield await blobs.get(`${snapshot}-${part}`);
        yield tail;
      })();
      const isSmall = parts === 0 && tail.length <= LOOSE_BYTES;
      await this.git.run(isSmall ? ["unpack-objects", "-q"] : ["index-pack", "--stdin", "--fix-thin"], { input });
      writeFileSync(this.completionFile(snapshot), "");
      return snapshot;
    });
  }

  /** Makes a snapshot of a tree, and resolves when the broker has it. */
  async commit(tree: string, parents: Snapshot[], author: string): Promise<Snapshot> {
    const commits = await Promise.all(parents.map((parent) => this.fetch(parent)));
    const snapshot = await this.commitTree(tree, commits, author);
    if (existsSync(this.completionFile(snapshot))) return snapshot;
    const input = `${[snapshot, ...commits.map((commit) => `^${commit}`)].join("\n")}\n`;
    const stored = { parents, parts: 0 };
    let chunks: Buffer[] = [];
    let bytes = 0;
    for await (const chunk of this.git.stream(["pack-objects", "--revs", "--thin", "--stdout", "-q"], { input })) {
      chunks.push(chunk);
      bytes += chunk.length;
      if (bytes < PART_BYTES) continue;
      await this.blobs.put(`${snapshot}-${stored.parts++}`, Buffer.concat(chunks));
      [chunks, bytes] = [[], 0];
    }
    await this.blobs.put(
      snapshot,
      Buffer.from(storageCodec.encode({ ...stored, tail: Buffer.concat(chunks) } satisfies StoredSnapshot)),
    );
    writeFileSync(this.completionFile(snapshot), "");
    return snapshot;
  }

  /** The latest snapshot that both descend from. */
  async baseOf(one: Snapshot, other: Snapshot): Promise<Snapshot> {
    const base = await this.git.line(["merge-base", await this.fetch(one), await this.fetch(other)]);
    return base === (await this.fetch(NO_FILES)) ? NO_FILES : base;
  }

  async contains(later: Snapshot, earlier: Snapshot): Promise<boolean> {
    return later === earlier || (await this.baseOf(later, earlier)) === earlier;
  }

  /** Deletions come first, so that a folder has gone before a file takes its name. */
  async changes(from: Snapshot, to: Snapshot): Promise<Change[]> {
    const fields = await this.git.fields(["diff-tree", "-r", "-z", await this.fetch(from), await this.fetch(to)]);
    const version = (mode = "", oid = "") => (Object.values(MODES).includes(mode) ? { mode, oid } : null);
    const changes: Change[] = [];
    for (let at = 0; at < fields.length; at += 2) {
      const [oldMode, newMode, oldOid, newOid] = fields[at]?.slice(1).split(" ") ?? [];
      changes.push({ path: fields[at + 1] ?? "", before: version(oldMode, oldOid), after: version(newMode, newOid) });
    }
    return changes.sort((a, b) => Number(a.after !== null) - Number(b.after !== null));
  }

  /** Yields each change with the file's new content. Only one file is in memory at a time. */
  async *contents(changes: Change[]): AsyncGenerator<[Change, File | null]> {
    const input = changes.map(({ after }) => (after ? `${after.oid}\n` : "")).join("");
    const output = this.git.stream(["cat-file", "--batch"], { input });
    let rest: Buffer = Buffer.alloc(0);
    const fill = async (length: number) => {
      const chunks = [rest];
      for (let bytes = rest.length; bytes < length; bytes += chunks.at(-1)?.length ?? 0) {
        const { value, done } = await output.next();
        if (done)
          throw new RoslinError("corrupt", `${this.git.folder} is damaged. Delete it, and it is fetched again.`);
        chunks.push(value);
      }
      if (chunks.length > 1) rest = Buffer.concat(chunks);
    };
    try {
      for (const change of changes) {
        if (!change.after) {
          yield [change, null];
          continue;
        }
        // Each is "OID blob SIZE", a newline, the content and another newline.
        while (!rest.includes(10)) await fill(rest.length + 1);
        const start = rest.indexOf(10) + 1;
        const end = start + Number(rest.toString("latin1", 0, start).split(" ")[2] ?? Infinity);
        await fill(end + 1);
        yield [change, { mode: change.after.mode, content: rest.subarray(start, end) }];
        rest = rest.subarray(end + 1);
      }
    } finally {
      await output.return(undefined);
    }
  }

  /** Git searches for common ancestors by date, so dates are real. The root's is 0, to get one id on every machine. */
  private commitTree(tree: string, parents: string[], author: string): Promise<string> {
    const who = `roslin <> ${parents.length === 0 ? 0 : Math.floor(Date.now() / 1000)} +0000`;
    const lines = [`tree ${tree}`, ...parents.map((parent) => `parent ${parent}`), `author ${who}`, `committer ${who}`];
    return this.git.line(["hash-object", "-w", "-t", "commit", "--stdin"], {
      input: `${lines.join("\n")}\n\n${author}\n`,
    });
  }

  /** This file marks a snapshot as complete. If git was killed in a pack, it may have a commit without its files. */
  private completionFile(snapshot: Snapshot): string {
    return join(this.git.folder, "whole", snapshot);
  }
}

export function versionOf({ mode, content }: File): Version {
  return { mode, oid: createHash("sha1").update(`blob ${content.length}\0`).update(content).digest("hex") };
}
