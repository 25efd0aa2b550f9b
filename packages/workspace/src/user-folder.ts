import { existsSync, realpathSync } from "node:fs";
import { join, relative } from "node:path";
import { NO_FILES, type Snapshot } from "@roslin/protocol";
import { isWithin } from "@roslin/system";
import { Copy } from "./copy.ts";
import { Folder } from "./folder.ts";
import { dependenciesAmong } from "./generated.ts";
import { toBytes, toText, withinAny } from "./paths.ts";
import { type Repository, readIgnoreRules } from "./repository.ts";
import { IndexScanner } from "./scanner.ts";
import { isSha1, type Store } from "./store.ts";

interface UserFolderSettings {
  folder: string;
  index: string;
  /** Files and folders whose content never enters a snapshot, unless it has been committed. */
  hidden: string[];
  /** More paths, relative to the folder, that snapshots leave as they were. */
  frozen?: string[];
  /** More patterns to ignore. */
  excludes?: string[];
  onOversize?(path: string): void;
}

/** Reads the user's own folder into snapshots, as their git sees it. It never changes the folder. */
export function openUserFolder(store: Store, { folder, index, hidden, frozen = [], ...more }: UserFolderSettings) {
  const root = realpathSync(folder);
  const rules = readIgnoreRules(root, store.git.env);
  const secret = hidden
    .filter(existsSync)
    .map((path) => realpathSync(path))
    .filter((path) => path !== root && isWithin(path, root))
    .map((path) => toBytes(relative(root, path)));
  const excludes = [...(more.excludes ?? []), ...(rules?.excludes ?? [])];
  const scanner = new IndexScanner(store, { folder: root, index, excludes, forced: rules?.forced, isLenient: true });
  const isFrozen = withinAny([...secret, ...frozen, ...(rules?.ignored ?? [])]);
  const files = new Folder(root);
  return {
    copy: new Copy(store, files, scanner, { author: "user", isFrozen, onOversize: more.onOversize }),
    /** What the user's git ignores by rules that lie outside the folder. */
    excludes: rules?.excludes,
    /** The ignored folders that hold installed dependencies. */
    dependencies: async () => dependenciesAmong(files, rules?.ignored ?? (await scanner.ignored())).map(toText),
  };
}

/**
 * A local snapshot of what a commit holds in the folder, without its submodules. A first snapshot that starts from it
 * need not store the files that git has already. The store must have borrowed the repository's objects.
 */
export async function committedFiles(store: Store, prefix: string, commit: string | null): Promise<Snapshot> {
  const tree = commit !== null && isSha1(commit) && (await store.git.ask(["rev-parse", `${commit}:${prefix}`]));
  if (!tree) return NO_FILES;
  const whole = await store.localCommit(tree, [NO_FILES], "user");
  const submodules = submodulesAmong(await store.git.fields(["ls-tree", "-r", "-d", "-z", tree]));
  return submodules.length === 0
    ? whole
    : store.edit(
        whole,
        submodules.map((path) => [path, null]),
        "user",
      );
}

/** The paths of the submodules in the output of `ls-tree`. */
export function submodulesAmong(entries: string[]): string[] {
  return entries.flatMap((entry) => (entry.startsWith("160000 ") ? entry.slice(entry.indexOf("\t") + 1) : []));
}

/** The objects that a store can borrow to hold `commit`. */
export function borrowable(repository: Repository | null, commit: string | null): string | undefined {
  return repository && commit !== null && isSha1(commit) ? join(repository.commonDir, "objects") : undefined;
}
