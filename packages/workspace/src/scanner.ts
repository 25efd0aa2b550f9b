import { mkdirSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { oneLine, RoslinError, sleep } from "@roslin/base";
import { NO_FILES, type Snapshot } from "@roslin/protocol";
import { Folder, MODES } from "./folder.ts";
import { outputsAmong } from "./generated.ts";
import type { GitOptions } from "./git.ts";
import { type Store, versionOf } from "./store.ts";

/** To check a submodule for changes, git runs itself inside it, with settings that a clone may have written. */
const NO_SUBMODULES = "--ignore-submodules=all";
const MARKER = ".roslin-marker";

/** Finds the paths at which a folder may differ from one snapshot, its base. */
export interface Scanner {
  /** If it has no base yet, it takes `head`. */
  base(head: Snapshot): Promise<Snapshot>;
  scan(): Promise<string[]>;
  /** The ignored files that are not in the base, except those of dependencies and caches. */
  outputs(): Promise<string[]>;
}

export interface ScanSettings {
  folder: string;
  /** The path of the scanner's git index file. */
  index: string;
  /** More patterns to ignore, as in a .gitignore at the folder's root. */
  excludes?: string[];
  /** Files that count although a pattern ignores them. */
  forced?: string[];
  /** A folder that cannot be read is skipped, and is no error. */
  isLenient?: boolean;
}

/** Has git compare the whole folder with an index of the base. */
export class IndexScanner implements Scanner {
  private loaded: Snapshot | null = null;

  constructor(
    private readonly store: Store,
    private readonly settings: ScanSettings,
  ) {
    mkdirSync(settings.folder, { recursive: true });
    // Patterns passed in a file rank below the folder's own .gitignore, as they do in the user's repository.
    writeFileSync(`${settings.index}.excludes`, (settings.excludes ?? []).join("\n"));
  }

  /** Fills the folder with a snapshot, which becomes the base. Nothing else may be writing there. */
  async checkOut(snapshot: Snapshot): Promise<void> {
    await this.readTree(snapshot, "--reset", "-u");
    this.loaded = snapshot;
  }

  /** Git reads again every file that is as new as its index, to the second. This makes a checkout's index newer. */
  async ageIndex(): Promise<void> {
    await sleep(1020 - (Date.now() % 1000));
    utimesSync(this.settings.index, new Date(), new Date());
  }

  async base(head: Snapshot): Promise<Snapshot> {
    if (this.loaded !== null) return this.loaded;
    await this.readTree(head);
    // This records the timestamps of each file that matches, so that it need not be read again.
    const refresh = ["update-index", "-q", "--ignore-submodules", "--refresh"];
    if (head !== NO_FILES) await this.store.git.run(refresh, { ...this.inFolder(), allowExitCode1: true });
    this.loaded = head;
    return head;
  }

  async scan(): Promise<string[]> {
    const [touched, untracked] = await Promise.all([
      this.loaded === NO_FILES ? [] : this.list("diff-files", "--name-only", NO_SUBMODULES),
      this.untracked(),
    ]);
    return [...touched, ...untracked, ...(this.settings.forced ?? [])];
  }

  /** What the ignore rules exclude. A folder that is excluded whole is one entry. */
  ignored(): Promise<string[]> {
    return this.others("--ignored", "--directory");
  }

  async outputs(): Promise<string[]> {
    return outputsAmong(new Folder(this.settings.folder), await this.ignored());
  }

  /** Git lists a repository inside the folder as "NAME/", and goes into it only if the index has something there. */
  private async untracked(): Promise<string[]> {
    const { mode, oid } = versionOf({ mode: MODES.plain, content: Buffer.alloc(0) });
    for (const marked = new Set<string>(); ; ) {
      const paths = await this.others();
      const nested = paths.filter((path) => path.endsWith("/") && !marked.has(path));
      if (nested.length === 0) return paths;
      for (const path of nested) marked.add(path);
      const input = nested.map((path) => `${mode} ${oid}\t${path}${MARKER}\0`).join("");
      await this.store.git.run(["update-index", "-z", "--replace", "--index-info"], { ...this.inFolder(), input });
    }
  }

  private others(...flags: string[]): Promise<string[]> {
    const rules = ["--exclude-standard", `--exclude-from=${this.settings.index}.excludes`];
    return this.list("ls-files", "--others", ...rules, ...flags);
  }

  private async readTree(snapshot: Snapshot, ...flags: string[]): Promise<void> {
    for (const file of [this.settings.index, `${this.settings.index}.lock`]) rmSync(file, { force: true });
    await this.store.git.run(["read-tree", ...flags, await this.store.fetch(snapshot)], {
      ...this.inFolder(),
      config: ["checkout.workers=0"],
    });
  }

  private list(command: string, ...flags: string[]): Promise<string[]> {
    const onWarning = this.settings.isLenient ? undefined : refuseUnreadable;
    return this.store.git.fields([command, "-z", ...flags], { ...this.inFolder(), onWarning });
  }

  private inFolder(): GitOptions {
    return { env: { GIT_WORK_TREE: this.settings.folder, GIT_INDEX_FILE: this.settings.index } };
  }
}

/**
 * Finds an overlay's changes in its upper layer, so a scan costs the same however many files lie beneath. That layer
 * must hold every .gitignore.
 */
export class OverlayScanner implements Scanner {
  private readonly added: IndexScanner;
  private readonly upper: Folder;

  constructor(
    store: Store,
    private readonly layers: { snapshot: Snapshot; lower: Folder; merged: Folder },
    /** Its folder is the upper layer. */
    settings: ScanSettings,
  ) {
    this.added = new IndexScanner(store, settings);
    this.upper = new Folder(settings.folder);
  }

  async base(): Promise<Snapshot> {
    await this.added.base(NO_FILES);
    return this.layers.snapshot;
  }

  async scan(): Promise<string[]> {
    const found = { hasAdditions: false };
    const replaced = [...this.replaced("", found)];
    // Only git can tell which of the new files are ignored.
    return found.hasAdditions ? [...(await this.added.scan()), ...replaced] : replaced;
  }

  async outputs(): Promise<string[]> {
    return (await this.added.outputs()).filter((path) => this.layers.lower.stat(path)?.isDirectory() !== false);
  }

  /** The files of the lower layer, below `folder`, that the upper one hides or covers. */
  private *replaced(folder: string, found: { hasAdditions: boolean }): Generator<string> {
    const { lower, merged } = this.layers;
    const covering = new Map(this.upper.list(folder).map(({ name, isFolder }) => [name, isFolder]));
    // A folder that was deleted and made again hides all that lies beneath it, with no entry for each.
    const visible = new Set(merged.list(folder).map(({ name }) => name));
    const beneath = new Map(lower.list(folder).map(({ name, isFolder }) => [name, isFolder]));
    found.hasAdditions ||= [...covering].some(
      ([name, isFolder]) => name !== ".git" && visible.has(name) && beneath.get(name) !== isFolder,
    );
    for (const [name, isFolder] of beneath) {
      if (visible.has(name) && !covering.has(name)) continue;
      const path = folder ? `${folder}/${name}` : name;
      if (isFolder) yield* this.replaced(path, found);
      else yield path;
    }
  }
}

/** Git skips a folder that it cannot open, and its files would be lost without a word. */
function refuseUnreadable(warnings: string): void {
  const [, path, why] = /could not open directory '(.*)': (Permission denied)/.exec(warnings) ?? [];
  if (path)
    throw new RoslinError("bad_input", `${oneLine(path, 200)} cannot be read (${why}). Change its permissions.`);
  if (/File name too long|could not open directory '.{4000}/.test(warnings))
    throw new RoslinError(
      "bad_input",
      "A path is longer than the 4,095 bytes that git can read. Shorten or delete it.",
    );
}
