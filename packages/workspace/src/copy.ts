import type { Stats } from "node:fs";
import { RoslinError } from "@roslin/base";
import type { Snapshot } from "@roslin/protocol";
import { type File, type Folder, isSafePath } from "./folder.ts";
import { paced } from "./paced.ts";
import { toText } from "./paths.ts";
import type { Scanner } from "./scanner.ts";
import { type Change, type Store, type Version, versionOf } from "./store.ts";

const MIB = 1024 * 1024;
/** What one snapshot may add. */
export const LIMITS = { files: 200_000, fileBytes: 100 * MIB, bytes: 1024 * MIB };
/** The coarsest clock of a file system. A file that is younger could change again without a new timestamp. */
const TICK_MS = 2000;

interface CopySettings {
  author: string;
  /** Whether a snapshot leaves this path as it was, whatever the folder holds. */
  isFrozen?(path: string): boolean;
  /** If this is given, a file that is too large is left as it was, and is no error. */
  onOversize?(path: string): void;
}

/**
 * A folder that is kept in sync with snapshots, by one caller at a time. Git never reads its files into a snapshot, or
 * changes them, because it would follow a link that appeared while it worked.
 */
export class Copy {
  /** The snapshot that `versions` describes. */
  private head: Snapshot | null = null;
  /** What `head` holds at each path that may differ from the scanner's base. */
  private versions = new Map<string, Version | null>();
  /** The size and timestamps with which each file is known to match `versions`. */
  private readonly stamps = new Map<string, string>();

  constructor(
    private readonly store: Store,
    readonly files: Folder,
    private readonly scanner: Scanner,
    private readonly settings: CopySettings,
  ) {}

  /** Takes a snapshot of the folder, whose last snapshot was `head`. If nothing has changed, it returns `head`. */
  async snapshot(head: Snapshot): Promise<Snapshot> {
    const snapshot = await this.localSnapshot(head);
    if (snapshot !== head) await this.store.publish(snapshot, [head]);
    return snapshot;
  }

  /** Like `snapshot`, but the broker does not get it. */
  async localSnapshot(head: Snapshot): Promise<Snapshot> {
    const suspects = await this.suspects(head);
    requireWithinLimits(suspects);
    this.head = null;
    const edits = this.read(suspects);
    this.head = suspects.length === 0 ? head : await this.store.edit(head, edits, this.settings.author);
    return this.head;
  }

  /** Changes the files that differ between the two, and leaves all others. It is safe to repeat if interrupted. */
  async move(from: Snapshot, to: Snapshot): Promise<void> {
    if (from !== to) await this.apply(await this.store.changes(from, to));
  }

  /** Makes the files that `isWanted` accepts what they are in `head`, and returns the paths that it had to change. */
  async restore(head: Snapshot, isWanted: (path: string) => boolean = () => true): Promise<string[]> {
    const suspects = (await this.suspects(head)).filter(([path]) => isWanted(path));
    const held = await this.store.versionsIn(
      head,
      suspects.flatMap(([path]) => (this.versions.has(path) ? [] : path)),
    );
    const changes: Change[] = [];
    for await (const [path] of paced(suspects)) {
      const after = this.versions.get(path) ?? held.get(path) ?? null;
      if (!this.holds(path, after)) changes.push({ path, before: null, after });
    }
    changes.sort((a, b) => Number(a.after !== null) - Number(b.after !== null));
    await this.apply(changes);
    return changes.map(({ path }) => path);
  }

  /** The files that git ignores and `head` lacks, except those of dependencies and caches. */
  async outputs(head: Snapshot): Promise<string[]> {
    await this.follow(head);
    return (await this.scanner.outputs()).filter((path) => !this.versions.get(path));
  }

  private async apply(changes: Change[]): Promise<void> {
    for await (const [{ path }, file] of this.store.contents(changes)) {
      // Python trusts its compiled copy of a file whose size and time, in whole seconds, are unchanged.
      const earliestMs = path.endsWith(".py") ? (this.files.stat(path)?.mtimeMs ?? 0) + 1000 : 0;
      if (file) this.files.write(path, file, true);
      else this.files.remove(path);
      if (file && earliestMs > Date.now()) this.files.setTime(path, new Date(earliestMs));
    }
  }

  private async follow(head: Snapshot): Promise<void> {
    if (this.head === head) return;
    const changes = await this.store.changes(await this.scanner.base(head), head);
    this.versions = new Map(changes.map(({ path, after }) => [path, after]));
    this.stamps.clear();
    this.head = head;
  }

  /** The paths that may differ from `head`, with null for each that is not a file. Those come first. */
  private async suspects(head: Snapshot): Promise<[string, Stats | null][]> {
    await this.follow(head);
    const paths = new Set([...(await this.scanner.scan()), ...this.versions.keys()]);
    const suspects: [string, Stats | null][] = [];
    for await (const path of paced(paths)) {
      if (!isSafePath(path) || this.settings.isFrozen?.(path)) continue;
      const stat = this.fileStat(path);
      const isKnown = stat ? this.stamps.get(path) === stampOf(stat) : this.versions.get(path) === null;
      if (stat && stat.size > LIMITS.fileBytes && this.settings.onOversize) this.settings.onOversize(path);
      else if (!isKnown) suspects.push([path, stat]);
    }
    // A file has to go before a folder can take its name.
    return suspects.sort(([, a], [, b]) => Number(a !== null) - Number(b !== null));
  }

  /** Yields the files that do differ. Only one is in memory at a time. */
  private async *read(suspects: [string, Stats | null][]): AsyncGenerator<[string, File | null]> {
    for await (const [path, stat] of paced(suspects)) {
      const file = stat && readOrExplain(this.files, path);
      const [version, known] = [file && versionOf(file), this.versions.get(path)];
      this.versions.set(path, version);
      if (stat && stat.ctimeMs < Date.now() - TICK_MS) this.stamps.set(path, stampOf(stat));
      else this.stamps.delete(path);
      if (known === undefined || !isSameVersion(known, version)) yield [path, file];
    }
  }

  private holds(path: string, version: Version | null): boolean {
    const stat = this.fileStat(path);
    if (!stat || !version) return !stat && !version;
    const file = stat.size <= LIMITS.fileBytes && readOrExplain(this.files, path);
    return file ? isSameVersion(versionOf(file), version) : false;
  }

  private fileStat(path: string): Stats | null {
    const stat = this.files.stat(path);
    return stat?.isFile() || stat?.isSymbolicLink() ? stat : null;
  }
}

export function isSameVersion(one: Version | null, other: Version | null): boolean {
  return one?.oid === other?.oid && one?.mode === other?.mode;
}

export function stampOf(stat: Stats | null | undefined): string {
  return stat ? [stat.ino, stat.size, stat.mode, stat.mtimeMs, stat.ctimeMs].join() : "";
}

function requireWithinLimits(suspects: [string, Stats | null][]): void {
  const tooLarge = (what: string) =>
    new RoslinError("too_large", `${what}. Delete what is not needed, or add it to .gitignore.`);
  let [files, bytes] = [0, 0];
  for (const [path, stat] of suspects) {
    if (!stat) continue;
    bytes += stat.size;
    if (++files > LIMITS.files) throw tooLarge(`Over ${LIMITS.files} files are new or changed`);
    if (stat.size > LIMITS.fileBytes) throw tooLarge(`${toText(path)} is over ${LIMITS.fileBytes / MIB} MiB`);
    if (bytes > LIMITS.bytes) throw tooLarge(`Over ${LIMITS.bytes / MIB} MiB is new or changed`);
  }
}

function readOrExplain(files: Folder, path: string): File | null {
  try {
    return files.read(path);
  } catch (error) {
    const fix = "Change its permissions, or add it to .gitignore.";
    throw new RoslinError("bad_input", `${toText(path)} cannot be read. ${fix}`, { cause: error });
  }
}
