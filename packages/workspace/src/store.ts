import { createHash } from "node:crypto";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Memo, RoslinError } from "@roslin/base";
import { NO_FILES, type Snapshot } from "@roslin/protocol";
import { dropAfterReboot, type Env } from "@roslin/system";
import { type File, MODES } from "./folder.ts";
import { Git, type GitOptions } from "./git.ts";
import { type BlobStore, getPack, putPack } from "./packs.ts";
import { toBytes } from "./paths.ts";

export interface Version {
  mode: string;
  oid: string;
}

type Content = [path: string, content: File | Version | null];

export interface Change {
  path: string;
  before: Version | null;
  after: Version | null;
}

interface StoreOptions {
  /** The objects folder of a repository whose objects it may use without holding them. */
  borrowed?: string;
}

/** One swarm's snapshots on one machine. Any number of processes may have it open. */
export class Store {
  readonly git: Git;
  private readonly fetches = new Memo<string>();
  private readonly revisions = new Memo<string>();

  /** With no `blobs`, its snapshots stay on this machine. */
  constructor(
    folder: string,
    env: Env,
    private readonly blobs: BlobStore | null,
    { borrowed }: StoreOptions = {},
  ) {
    mkdirSync(folder, { recursive: true });
    if (blobs) dropAfterReboot(join(folder, "boot"), [join(folder, "whole"), join(folder, "objects")]);
    this.git = Git.own(folder, env);
    mkdirSync(join(folder, "whole"), { recursive: true });
    if (borrowed) writeFileSync(join(this.objects, "info", "alternates"), `${borrowed}\n`);
  }

  /** What the broker has can be fetched again. Otherwise a power cut must not take the only copy of a file. */
  private get durability(): string[] {
    return this.blobs ? ["core.fsync=none"] : ["core.fsync=objects", "core.fsyncMethod=batch"];
  }

  get objects(): string {
    return join(this.git.folder, "objects");
  }

  /** Resolves, with its commit, when this machine has the snapshot and all of its ancestors. */
  fetch(snapshot: Snapshot): Promise<string> {
    return this.fetches.get(snapshot, async () => {
      if (snapshot === NO_FILES) return this.commitTree(await this.git.line(["mktree"]), [], "");
      if (!isSha1(snapshot)) throw new RoslinError("bad_input", "That is not the id of a snapshot.");
      if (!this.blobs || existsSync(this.completionFile(snapshot))) return snapshot;
      const { parents, isSmall, input } = await getPack(this.blobs, snapshot);
      for (const parent of parents) await this.fetch(parent);
      await this.git.run(isSmall ? ["unpack-objects", "-q"] : ["index-pack", "--stdin", "--fix-thin"], { input });
      writeFileSync(this.completionFile(snapshot), "");
      return snapshot;
    });
  }

  /** Makes a snapshot of a tree, and resolves when the broker has it. */
  async commit(tree: string, parents: Snapshot[], author: string): Promise<Snapshot> {
    const snapshot = await this.localCommit(tree, parents, author);
    await this.publish(snapshot, parents);
    return snapshot;
  }

  /** Makes a snapshot that only this object knows of, until it is published. */
  async localCommit(tree: string, parents: Snapshot[], author: string): Promise<Snapshot> {
    const commits = await Promise.all(parents.map((parent) => this.fetch(parent)));
    return this.remember(await this.commitTree(tree, commits, author), tree);
  }

  /** Makes a local snapshot of `parent` with some files replaced, or deleted by null. If that changes nothing, it is `parent`. */
  async edit(parent: Snapshot, edits: Iterable<Content> | AsyncIterable<Content>, author: string): Promise<Snapshot> {
    const from = await this.fetch(parent);
    async function* script(): AsyncGenerator<Buffer> {
      const bytes = (text: string) => Buffer.from(text, "latin1");
      const message = toBytes(`${author}\n`);
      yield bytes(
        `commit refs/new\nmark :1\ncommitter ${signature(false)}\ndata ${message.length}\n${message}from ${from}\n`,
      );
      for await (const [path, file] of edits) {
        const quoted = `"${path.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
        if (!file) yield bytes(`D ${quoted}\n`);
        else if ("oid" in file) yield bytes(`M ${file.mode} ${file.oid} ${quoted}\n`);
        else
          yield Buffer.concat([bytes(`M ${file.mode} inline ${quoted}\ndata ${file.content.length}\n`), file.content]);
      }
      // The reset keeps the ref from being written.
      yield bytes(`\nget-mark :1\nls :1 ""\nls ${from} ""\nreset refs/new\ndone\n`);
    }
    const output = await this.git.line(["fast-import", "--quiet", "--done"], {
      input: script(),
      config: this.durability,
    });
    const [commit = "", tree, treeBefore] = output.split("\n");
    return tree === treeBefore ? parent : this.remember(commit, tree?.split(/\s/)[2] ?? "");
  }

  /** Sends a local snapshot to the broker, which must have its parents. */
  async publish(snapshot: Snapshot, parents: Snapshot[]): Promise<void> {
    if (!this.blobs || existsSync(this.completionFile(snapshot))) return;
    const commits = await Promise.all(parents.map((parent) => this.fetch(parent)));
    const input = `${[snapshot, ...commits.map((commit) => `^${commit}`)].join("\n")}\n`;
    const pack = this.git.stream(["pack-objects", "--revs", "--thin", "--stdout", "-q"], { input });
    await putPack(this.blobs, snapshot, parents, pack);
    writeFileSync(this.completionFile(snapshot), "");
  }

  treesOf(...snapshots: Snapshot[]): Promise<string[]> {
    return Promise.all(snapshots.map(async (snapshot) => this.resolve(`${await this.fetch(snapshot)}^{tree}`)));
  }

  /** The object that a revision names. That must be one that never changes, since the answer is kept. */
  resolve(revision: string, options?: GitOptions): Promise<string> {
    return this.revisions.get(revision, () => this.git.line(["rev-parse", "--verify", revision], options));
  }

  /** The versions of those of `paths` that the snapshot holds. */
  async versionsIn(snapshot: Snapshot, paths: string[]): Promise<Map<string, Version | null>> {
    const wanted = new Set(paths);
    const all = paths.length === 0 ? [] : await this.changes(NO_FILES, snapshot);
    return new Map(all.flatMap(({ path, after }) => (wanted.has(path) ? [[path, after]] : [])));
  }

  /** The latest snapshot that both descend from. */
  async baseOf(one: Snapshot, other: Snapshot): Promise<Snapshot> {
    const base = await this.git.line(["merge-base", await this.fetch(one), await this.fetch(other)]);
    return base === (await this.fetch(NO_FILES)) ? NO_FILES : base;
  }

  async contains(later: Snapshot, earlier: Snapshot): Promise<boolean> {
    return later === earlier || (await this.baseOf(later, earlier)) === earlier;
  }

  /** The snapshot and those that it descends from, except all that any of `others` contains. */
  async ancestorsOf(snapshot: Snapshot, others: Snapshot[]): Promise<Set<Snapshot>> {
    const [from = "", ...known] = await Promise.all([snapshot, ...others].map((each) => this.fetch(each)));
    return new Set((await this.git.line(["rev-list", from, "--not", ...known])).split("\n").filter(Boolean));
  }

  /** Deletions come first, so that a folder has gone before a file takes its name. */
  async changes(from: Snapshot, to: Snapshot): Promise<Change[]> {
    return this.diffTrees(await this.fetch(from), await this.fetch(to));
  }

  /** Like `changes`, for any two trees that git can find. */
  async diffTrees(from: string, to: string, options?: GitOptions): Promise<Change[]> {
    const changes =
      from === to ? [] : parseChanges(await this.git.fields(["diff-tree", "-r", "-z", from, to], options));
    return changes.sort((a, b) => Number(a.after !== null) - Number(b.after !== null));
  }

  /** Yields each change with the file's new content. Only one file is in memory at a time. */
  async *contents(changes: Change[]): AsyncGenerator<[Change, File | null]> {
    if (changes.length === 0) return;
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

  private remember(commit: string, tree: string): Promise<Snapshot> {
    void this.revisions.get(`${commit}^{tree}`, async () => tree);
    return this.fetches.get(commit, async () => commit);
  }

  private commitTree(tree: string, parents: string[], author: string): Promise<string> {
    const who = signature(parents.length === 0);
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

/** Git searches for common ancestors by date, so dates are real. A root's is 0, to get one id on every machine. */
function signature(isRoot: boolean): string {
  return `roslin <> ${isRoot ? 0 : Math.floor(Date.now() / 1000)} +0000`;
}

/** Reads git's raw format. A submodule counts as no file. */
export function parseChanges(fields: string[]): Change[] {
  const version = (mode = "", oid = "") => (Object.values(MODES).includes(mode) ? { mode, oid } : null);
  const changes: Change[] = [];
  for (let at = 0; at + 1 < fields.length; at += 2) {
    const [oldMode, newMode, oldOid, newOid] = fields[at]?.trim().slice(1).split(" ") ?? [];
    changes.push({ path: fields[at + 1] ?? "", before: version(oldMode, oldOid), after: version(newMode, newOid) });
  }
  return changes;
}

/** Snapshots are SHA-1 commits, so they can share no objects with a repository that uses SHA-256. */
export function isSha1(oid: string): boolean {
  return /^[\da-f]{40}$/.test(oid);
}

export function versionOf({ mode, content }: File): Version {
  return { mode, oid: createHash("sha1").update(`blob ${content.length}\0`).update(content).digest("hex") };
}
