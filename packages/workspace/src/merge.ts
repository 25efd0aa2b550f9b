import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { RoslinError } from "@roslin/base";
import { type Conflict, NO_FILES, type Snapshot, type Span } from "@roslin/protocol";
import { isAtLeast, parseVersion } from "@roslin/system";
import { Git } from "./git.ts";
import { toText } from "./paths.ts";
import type { Store, Version } from "./store.ts";

/** The first version with `merge-tree --write-tree`, which needs no folder to work in. */
const MIN_GIT_VERSION = [2, 38] as const;
const CONFLICT_MARKER = /^(<{7} yours|>{7} theirs)/m;

export async function requireMergeSupport({ git }: Store): Promise<void> {
  const version = await git.line(["--version"]);
  if (isAtLeast(parseVersion(version), [...MIN_GIT_VERSION, 0])) return;
  throw new RoslinError(
    "setup",
    `An isolated workspace needs git ${MIN_GIT_VERSION.join(".")} or later, and this is ${version}.`,
  );
}

/**
 * Git's three-way merge. Where there is a conflict, the snapshot holds conflict markers. Only the .gitattributes at the
 * root of `origin` applies, because the user wrote it. `merge=union` there resolves a list that all clones append to.
 */
export async function merge(
  store: Store,
  { yours, theirs, origin }: Record<"yours" | "theirs" | "origin", Snapshot>,
  author: string,
): Promise<{ snapshot: Snapshot; conflicts: string[] }> {
  const base = await store.baseOf(yours, theirs);
  if (base === theirs || base === yours) return { snapshot: base === theirs ? yours : theirs, conflicts: [] };

  const attributes = await store.git.ask(["cat-file", "blob", `${await store.fetch(origin)}:.gitattributes`]);
  const { tree, conflicts } = await mergeTrees(store, { yours, theirs }, toText(attributes ?? ""));
  return { snapshot: await store.commit(tree, [yours, theirs], author), conflicts: conflicts.map(toText) };
}

/** Makes the change from `before` to `after` in `onto`, as a local snapshot. A path that conflicts is as in `after`. */
export async function cherryPick(
  store: Store,
  onto: Snapshot,
  { before, after }: Span,
): Promise<{ snapshot: Snapshot; conflicts: string[] }> {
  const [base = "", ours = "", picked = ""] = await store.treesOf(before, onto, after);
  if (base === ours) return { snapshot: after, conflicts: [] };
  // Git finds the base of a merge by ancestry, so the three trees get a history of their own.
  const root = await store.localCommit(base, [], "base");
  const [yours, theirs] = [await store.localCommit(ours, [root], "a"), await store.localCommit(picked, [root], "b")];
  const { tree, conflicts } = await mergeTrees(store, { yours, theirs }, "");
  const merged = await store.localCommit(tree, [NO_FILES], "picked");
  const wanted = await store.versionsIn(after, conflicts);
  const edits = conflicts.map((path): [string, Version | null] => [path, wanted.get(path) ?? null]);
  return { snapshot: edits.length > 0 ? await store.edit(merged, edits, "picked") : merged, conflicts };
}

/**
 * The sum of changes that were made one after another, without what others did between them. `entangled` lists the
 * paths where the two cannot be told apart.
 */
export async function netChange(store: Store, spans: Span[]): Promise<Span & { entangled: string[] }> {
  const after = spans.at(-1)?.after ?? NO_FILES;
  const net = { before: after, after, entangled: [] as string[] };
  for (const span of spans.toReversed()) {
    const { snapshot, conflicts } =
      net.before === span.after
        ? { snapshot: span.before, conflicts: [] }
        : await cherryPick(store, net.before, { before: span.after, after: span.before });
    net.before = snapshot;
    net.entangled.push(...conflicts.map(toText));
  }
  return net;
}

async function mergeTrees(store: Store, sides: Record<"yours" | "theirs", string>, attributes: string) {
  // Markers are named after branches, so each merge gets a temporary repository over the same objects.
  const folder = mkdtempSync(join(store.git.folder, "merge-"));
  try {
    const git = Git.own(folder, store.git.env, attributes);
    for (const [name, commit] of Object.entries(sides))
      writeFileSync(join(folder, "refs", "heads", name), `${commit}\n`);
    const [tree = "", ...conflicts] = await git.fields(
      ["merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", "yours", "theirs"],
      { env: { GIT_OBJECT_DIRECTORY: store.objects }, allowExitCode1: true },
    );
    return { tree, conflicts };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** The conflicted paths that still have markers in `now`. With `untouched`, also those unchanged since the merge. */
export async function unresolved(store: Store, { paths, merged }: Conflict, now: Snapshot, untouched: boolean) {
  const changed = new Set((await store.changes(merged, now)).map(({ path }) => toText(path)));
  const left = new Set(untouched ? paths.filter((path) => !changed.has(path)) : []);
  const present = (await store.changes(NO_FILES, now)).filter(({ path }) => paths.includes(toText(path)));
  for await (const [{ path }, file] of store.contents(present)) {
    if (CONFLICT_MARKER.test(file?.content.toString("latin1") ?? "")) left.add(toText(path));
  }
  return [...left];
}
