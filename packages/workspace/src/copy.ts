import { existsSync, mkdirSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { relative } from "node:path";
import { RoslinError } from "@roslin/base";
import type { Snapshot } from "@roslin/protocol";
import { Folder, isSafePath } from "./folder.ts";
import { type GitOptions, toBytes, toText } from "./git.ts";
import type { IgnoreRules } from "./repository.ts";
import { type Store, type Version, versionOf } from "./store.ts";

const MIB = 1024 * 1024;
/** What one snapshot may add. */
const LIMITS = { files: 200_000, fileBytes: 100 * MIB, bytes: 1024 * MIB };
/** To check a submodule for changes, git runs itself inside it, with settings that a clone may have written. */
const NO_SUBMODULES = "--ignore-submodules=all";
const NO_OID = "0".repeat(40);

interface CopySettings {
  folder: string;
  /** The path of this copy's git index file. */
  index: string;
  author: string;
  /** Files and folders that are left out, as if they were ignored. */
  hidden?: string[];
  /** More patterns to ignore, as in a .gitignore at its root. */
  excludes?: string[];
  /** What the user's repository ignores and tracks in the folder. It overrides the patterns. */
  ignoreRules?: IgnoreRules;
}

/**
 * A folder that is kept in sync with snapshots, by one caller at a time. Git finds the changed files, but never reads
 * them into a snapshot or writes them, because it would follow a link that appeared while it worked.
 */
export class Copy {
  private readonly files: Folder;
  private readonly hidden: Set<string>;
  /** The snapshot that the index is known to hold. */
  private indexed: Snapshot | null = null;

  constructor(
    private readonly store: Store,
    private readonly settings: CopySettings,
  ) {
    mkdirSync(settings.folder, { recursive: true });
    const root = realpathSync(settings.folder);
    this.files = new Folder(root);
    const hidden = (settings.hidden ?? [])
      .filter(existsSync)
      .map((path) => toBytes(relative(root, realpathSync(path))));
    this.hidden = new Set([...hidden, ...(settings.ignoreRules?.ignored ?? [])]);
  }

  /** Takes a snapshot of the folder, whose last snapshot was `head`. If nothing has changed, it returns `head`. */
  async snapshot(head: Snapshot): Promise<Snapshot> {
    await this.loadIndex(head);
    const [touched, untracked] = await Promise.all([
      this.list("diff-files", "--name-only", NO_SUBMODULES),
      this.untracked(),
    ]);
    if (touched.length + untracked.length === 0) return head;
    this.indexed = null;
    // A file that has become a folder must leave the index before git will look inside it.
    const gone = touched.filter((path) => !this.isFile(path));
    await this.updateIndex(gone.map((path) => [path, null]));
    const added = await this.expandNestedRepositories(gone.length > 0 ? await this.untracked() : untracked);
    await this.updateIndex(await this.storeContents([...touched, ...added].filter((path) => this.isFile(path))));
    const [tree, before] = await Promise.all([
      this.store.git.line(["write-tree"], this.inFolder()),
      this.store.git.line(["rev-parse", `${await this.store.fetch(head)}^{tree}`]),
    ]);
    this.indexed = tree === before ? head : await this.store.commit(tree, [head], this.settings.author);
    return this.indexed;
  }

  /** Changes the files that differ between the two, and leaves all others. It is safe to repeat if interrupted. */
  async move(from: Snapshot, to: Snapshot): Promise<void> {
    const changes = await this.store.changes(from, to);
    const wasIndexed = this.indexed === from;
    this.indexed = null;
    for await (const [{ path }, file] of this.store.contents(changes)) {
      if (file) this.files.write(path, file, true);
      else this.files.remove(path);
    }
    if (!wasIndexed) return;
    await this.updateIndex(changes.map(({ path, after }) => [path, after]));
    this.indexed = to;
  }

  private async loadIndex(head: Snapshot): Promise<void> {
    if (this.indexed === head) return;
    for (const file of [this.settings.index, `${this.settings.index}.lock`]) rmSync(file, { force: true });
    await this.store.git.run(["read-tree", await this.store.fetch(head)], this.inFolder());
    await this.refresh();
    this.indexed = head;
  }

  private async untracked(): Promise<string[]> {
    // Patterns passed in a file rank below the folder's own .gitignore, as they do in the user's repository.
    const { excludes = [], index } = this.settings;
    const more = excludes.length > 0 ? [`--exclude-from=${index}.excludes`] : [];
    if (excludes.length > 0) writeFileSync(`${index}.excludes`, excludes.join("\n"));
    const isHidden = (path: string) =>
      path.split("/").some((_, at, parts) => this.hidden.has(parts.slice(0, at + 1).join("/")));
    const paths = await this.list("ls-files", "--others", "--exclude-standard", ...more);
    return [...paths, ...(this.settings.ignoreRules?.forced ?? [])].filter(
      (path) => isSafePath(path.replace(/\/$/, "")) && !isHidden(path),
    );
  }

  /** Git lists a repository inside the folder as "NAME/", and goes into it only if the index has something there. */
  private async expandNestedRepositories(listed: string[]): Promise<string[]> {
    const markers = new Set<string>();
    for (let paths = listed; ; paths = await this.untracked()) {
      const fresh = paths
        .map((path) => `${path}.roslin-marker`)
        .filter((marker) => marker.endsWith("/.roslin-marker") && !markers.has(marker));
      if (fresh.length === 0) {
        await this.updateIndex([...markers].map((marker) => [marker, null]));
        return paths;
      }
      for (const marker of fresh) markers.add(marker);
      const empty = versionOf({ mode: "100644", content: Buffer.alloc(0) });
      await this.updateIndex(fresh.map((marker) => [marker, empty]));
    }
  }

  /** Stores the contents of these files as git objects, and returns the version of each. */
  private async storeContents(paths: string[]): Promise<[string, Version | null][]> {
    const { files } = this;
    const fix = "Delete what is not needed, or add it to .gitignore.";
    if (paths.length > LIMITS.files)
      throw new RoslinError("too_large", `Over ${LIMITS.files} files are new or changed. ${fix}`);
    let bytes = 0;
    for (const path of paths) {
      const size = files.stat(path)?.size ?? 0;
      bytes += size;
      if (size > LIMITS.fileBytes)
        throw new RoslinError("too_large", `${toText(path)} is over ${LIMITS.fileBytes / MIB} MiB. ${fix}`);
      if (bytes > LIMITS.bytes)
        throw new RoslinError("too_large", `Over ${LIMITS.bytes / MIB} MiB is new or changed. ${fix}`);
    }
    const versions: [string, Version | null][] = [];
    function* blobs() {
      for (const path of paths) {
        const file = readOrExplain(files, path);
        versions.push([path, file && versionOf(file)]);
        if (file) yield Buffer.concat([Buffer.from(`blob\ndata ${file.content.length}\n`), file.content]);
      }
    }
    if (paths.length > 0) await this.store.git.run(["fast-import", "--quiet"], { input: blobs() });
    return versions;
  }

  private async updateIndex(versions: [path: string, version: Version | null][]): Promise<void> {
    if (versions.length === 0) return;
    const input = versions
      .map(([path, version]) => `${version?.mode ?? 0} ${version?.oid ?? NO_OID}\t${path}\0`)
      .join("");
    await this.store.git.run(["update-index", "-z", "--replace", "--index-info"], { ...this.inFolder(), input });
    if (versions.some(([, version]) => version)) await this.refresh();
  }

  /** Makes git record the timestamps of each file that matches the index, so that it need not be read again. */
  private async refresh(): Promise<void> {
    await this.store.git.run(["update-index", "-q", "--ignore-submodules", "--refresh"], {
      ...this.inFolder(),
      allowExitCode1: true,
    });
  }

  private isFile(path: string): boolean {
    const stat = this.files.stat(path);
    return stat !== null && (stat.isFile() || stat.isSymbolicLink());
  }

  private list(command: string, ...flags: string[]): Promise<string[]> {
    return this.store.git.fields([command, "-z", ...flags], this.inFolder());
  }

  private inFolder(): GitOptions {
    return { env: { GIT_WORK_TREE: this.files.root, GIT_INDEX_FILE: this.settings.index } };
  }
}

function readOrExplain(files: Folder, path: string) {
  try {
    return files.read(path);
  } catch (error) {
    const fix = "Change its permissions, or add it to .gitignore.";
    throw new RoslinError("bad_input", `${toText(path)} cannot be read. ${fix}`, { cause: error });
  }
}
