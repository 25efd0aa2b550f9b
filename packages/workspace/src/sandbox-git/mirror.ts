import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { readJson, replaceFile } from "@roslin/system";
import { branchesOf } from "../branch.ts";
import { stampOf } from "../copy.ts";
import { toText } from "../paths.ts";
import type { Repository } from "../repository.ts";
import { forSandbox, readConfig } from "./config.ts";
import { IndexMirror } from "./index-mirror.ts";
import { PrivateGit } from "./private-git.ts";

/** Other refs, such as those that replace objects, change what the user's git shows or does. */
const SHARED_REFS = ["refs/heads", "refs/tags", "refs/remotes", "refs/notes"];
/** What says that a merge is under way. A commit made without them would lose a parent. */
const MERGE_FILES = ["MERGE_HEAD", "MERGE_MODE", "MERGE_MSG", "CHERRY_PICK_HEAD", "REVERT_HEAD"];

/** The refs, and under "HEAD" its commit or "ref: NAME". */
type Refs = Map<string, string>;

/** What both sides held when they were last the same. */
interface Base {
  refs: [string, string][];
  files: Record<string, string | null>;
  stashes: string[];
}

/**
 * Keeps a user's repository and the private `.git` of a shared workspace's sandboxes alike. Only objects, refs, HEAD and
 * the index come back from the sandboxes, and where both sides have changed, the user's side wins.
 */
export class GitMirror {
  readonly private: PrivateGit;
  private readonly index: IndexMirror;
  private readonly file: string;
  private synced = "";

  /**
   * `borrowed` is the path of the user's objects in the sandbox. A ref that cannot come back is saved below
   * `refs/roslin/NAME`.
   */
  constructor(
    readonly repository: Repository,
    folder: string,
    private readonly borrowed: string,
    private readonly name: string,
  ) {
    mkdirSync(folder, { recursive: true });
    this.private = new PrivateGit(join(folder, "git"));
    this.index = new IndexMirror(repository, this.private, folder);
    this.file = join(folder, "base.json");
  }

  async open(): Promise<void> {
    await this.sync();
    for (const path of ["shallow", "info/exclude", "info/attributes"]) {
      const users = join(this.repository.commonDir, path);
      if (existsSync(users)) this.private.write(path, readFileSync(users, "latin1"));
    }
  }

  /** Returns what could not come back, in words. It starts no process unless a side has changed. */
  async sync(): Promise<string[]> {
    const stamp = this.stamp();
    if (stamp === this.synced) return [];
    const base = readJson<Base>(this.file);
    const notices: string[] = [];
    const mine = this.privateRefs();
    // A clone that has wrecked its repository, as `rm -rf .git` does, has not asked for the user's to be wrecked too.
    const isWrecked =
      !mine.has("HEAD") || ["packed-refs", "objects/info/alternates"].some((path) => !this.private.files.stat(path));
    if (base && !isWrecked) {
      // Objects are taken last, so that they include those of the refs and the index that were read.
      this.index.stage();
      await this.private.giveObjects(this.repository.git, join(this.repository.commonDir, "objects"));
      const isHeadKept = await this.giveRefs(new Map(base.refs), mine, notices);
      await this.index.give(isHeadKept);
    }
    if (isWrecked) this.private.initialize(forSandbox(await readConfig(this.repository.git)), [this.borrowed]);
    if (isWrecked && base) notices.push("The repository was damaged in the sandbox, and has been restored.");
    const theirs = await this.userRefs();
    this.takeRefs(mine, theirs);
    await this.index.take(isWrecked);
    const files = Object.fromEntries(MERGE_FILES.map((name) => [name, this.syncFile(name, base?.files[name] ?? null)]));
    replaceFile(this.file, JSON.stringify({ refs: [...theirs], files, stashes: base?.stashes ?? [] } satisfies Base));
    this.synced = stamp;
    return notices;
  }

  /** A stash may hold the user's own uncommitted work, so any that a clone has left joins the user's stashes. */
  async giveStashes(): Promise<void> {
    const base = readJson<Base>(this.file);
    const entries = [...(this.private.read("logs/refs/stash") ?? "").matchAll(/^\w+ ([\da-f]+) [^\t\n]*\t(.*)$/gm)];
    for (const [, oid = "", message = ""] of entries) {
      if (!base || base.stashes.includes(oid) || !(await this.isComplete(oid))) continue;
      await this.repository.git.run(["update-ref", "--create-reflog", "-m", toText(message), "refs/stash", oid]);
      base.stashes.push(oid);
      replaceFile(this.file, JSON.stringify(base));
    }
  }

  /** Returns whether the user's HEAD is now at the same commit as the private one. */
  private async giveRefs(base: Refs, mine: Refs, notices: string[]): Promise<boolean> {
    const changed = [...new Set([...mine.keys(), ...base.keys()])].filter((name) => mine.get(name) !== base.get(name));
    const theirs = await this.userRefs();
    const branches = changed.length > 0 ? await branchesOf(this.repository) : null;
    const own = theirs.get("HEAD")?.replace(/^ref: /, "");
    const isElsewhere = (ref = "") =>
      ref !== own && Boolean(branches?.get(toText(ref).replace("refs/heads/", ""))?.worktree);
    // HEAD moves before a deletion, and after the branch that it names has been made.
    const rank = (name: string) => (name === "HEAD" ? 1 : mine.has(name) ? 0 : 2);
    for (const name of changed.sort((a, b) => rank(a) - rank(b))) {
      const [wanted, held] = [mine.get(name), theirs.get(name)];
      if (wanted === held) continue;
      const isInUse = isElsewhere(name) || isElsewhere(wanted?.replace(/^ref: /, ""));
      if (held === base.get(name) && !isInUse && (await this.setRef(name, wanted, held))) {
        if (wanted === undefined) theirs.delete(name);
        else theirs.set(name, wanted);
        continue;
      }
      const why = isInUse ? "another worktree has that branch checked out" : "it has changed outside the sandbox";
      const saved = wanted !== undefined && (await this.keep(name, wanted));
      notices.push(`The change to ${toText(name)} is taken back: ${why}.${saved ? ` Its commit is in ${saved}.` : ""}`);
    }
    const commitOf = (refs: Refs) => refs.get(refs.get("HEAD")?.replace(/^ref: /, "") ?? "") ?? refs.get("HEAD");
    return commitOf(theirs) === commitOf(mine) || commitOf(mine) === commitOf(base);
  }

  /** False if the ref is no longer at `held`, or `wanted` lacks objects. */
  private async setRef(name: string, wanted: string | undefined, held: string | undefined): Promise<boolean> {
    const { git } = this.repository;
    if (wanted?.startsWith("ref: ")) return (await git.ask(["symbolic-ref", name, toText(wanted.slice(5))])) !== null;
    if (wanted !== undefined && !(await this.isComplete(wanted))) return false;
    const expected = name === "HEAD" ? [] : [held ?? ""];
    const args = wanted === undefined ? ["-d", toText(name)] : [toText(name), wanted];
    if (wanted === undefined && held !== undefined) {
      // Deleting a branch deletes its reflog too, so commits that only it holds would be lost.
      const holders = await git.ask(["for-each-ref", "--count=2", "--contains", held]);
      if (!holders?.includes("\n")) await this.keep(name, held);
    }
    return (await git.ask(["update-ref", "--no-deref", "-m", "roslin", ...args, ...expected])) !== null;
  }

  private async keep(name: string, oid: string): Promise<string | null> {
    const ref = `refs/roslin/${this.name}/${basename(toText(name))}-${oid.slice(0, 8)}`;
    const isKept = (await this.isComplete(oid)) && (await this.repository.git.ask(["update-ref", ref, oid])) !== null;
    return isKept ? ref : null;
  }

  private async isComplete(oid: string): Promise<boolean> {
    const args = ["rev-list", "--objects", "--quiet", oid, "--not", "--all"];
    return /^[\da-f]+$/.test(oid) && (await this.repository.git.ask(args)) !== null;
  }

  /** Only refs that differ are touched, since another clone's git may be changing others at this moment. */
  private takeRefs(mine: Refs, theirs: Refs): void {
    const stale = [...new Set([...mine.keys(), ...theirs.keys()])].filter(
      (name) => mine.get(name) !== theirs.get(name),
    );
    if (stale.length === 0 && this.private.files.stat("packed-refs")) return;
    const packed = [...theirs].flatMap(([name, oid]) => (name === "HEAD" ? [] : `${oid} ${name}\n`));
    this.private.write("packed-refs", packed.join(""));
    for (const name of stale) {
      if (name === "HEAD") this.private.write(name, `${theirs.get(name)}\n`);
      else if (mine.has(name)) this.private.write(name, null);
    }
  }

  /** Returns the content that both sides then have. */
  private syncFile(name: string, base: string | null): string | null {
    const users = new PrivateGit(this.repository.gitDir);
    const [mine, theirs] = [this.private.read(name), users.read(name)];
    if (mine === theirs) return mine;
    if (theirs === base) users.write(name, mine);
    else this.private.write(name, theirs);
    return theirs === base ? mine : theirs;
  }

  private privateRefs(): Refs {
    const refs = new Map(
      [...this.private.refs()].filter(([name]) => SHARED_REFS.some((top) => name.startsWith(`${top}/`))),
    );
    const head = /^(ref: refs\/heads\/\S+|[\da-f]{40,64})$/.exec(this.private.read("HEAD")?.trim() ?? "");
    return head ? refs.set("HEAD", head[0]) : refs;
  }

  private async userRefs(): Promise<Refs> {
    const { git } = this.repository;
    const [lines, branch] = await Promise.all([
      git.line(["for-each-ref", "--format=%(refname) %(objectname)", ...SHARED_REFS]),
      git.ask(["symbolic-ref", "-q", "HEAD"]),
    ]);
    const refs = new Map(lines.split("\n").flatMap((line) => (line ? [line.split(" ") as [string, string]] : [])));
    return refs.set("HEAD", branch ? `ref: ${branch}` : await git.line(["rev-parse", "HEAD"]));
  }

  /** Git changes a ref by a rename, which shows in the timestamp of its folder. */
  private stamp(): string {
    const { gitDir, commonDir } = this.repository;
    const folders = (path: string): string[] => {
      const entries = lstatSync(path, { throwIfNoEntry: false })?.isDirectory() ? entriesOf(path) : [];
      return [path, ...entries.flatMap((entry) => (entry.isDirectory() ? folders(join(path, entry.name)) : []))];
    };
    const paths = [gitDir, commonDir, this.private.folder].flatMap((root) => [
      ...["HEAD", "index", "packed-refs", "reftable", ...MERGE_FILES].map((name) => join(root, name)),
      ...folders(join(root, "refs")),
    ]);
    return paths.map((path) => stampOf(lstatSync(path, { throwIfNoEntry: false }))).join(" ");
  }
}

/** A folder of refs goes when its last ref does, which may be at this moment. */
function entriesOf(folder: string) {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}
