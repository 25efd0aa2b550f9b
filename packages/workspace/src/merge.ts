import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { RoslinError } from "@roslin/base";
import { type Conflict, NO_FILES, type Snapshot } from "@roslin/protocol";
import { Git, toText } from "./git.ts";
import type { Store } from "./store.ts";

/** The first version with `merge-tree --write-tree`, which needs no folder to work in. */
const MIN_GIT_VERSION = [2, 38];
const CONFLICT_MARKER = /^(<{7} yours|>{7} theirs)/m;

export async function requireMergeSupport({ git }: Store): Promise<void> {
  const version = await git.line(["--version"]);
  const [major = 0, minor = 0] = version.match(/\d+/g)?.map(Number) ?? [];
  const [leastMajor = 0, leastMinor = 0] = MIN_GIT_VERSION;
  if (major * 1000 + minor >= leastMajor * 1000 + leastMinor) return;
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

  // Markers are named after branches, so each merge gets a temporary repository over the same objects.
  const folder = mkdtempSync(join(store.git.folder, "merge-"));
  try {
    const attributes = await store.git
      .run(["cat-file", "blob", `${await store.fetch(origin)}:.gitattributes`])
      .catch(() => "");
    const git = new Git(folder, store.git.env, toText(attributes));
    for (const [name, commit] of Object.entries({ yours, theirs }))
      writeFileSync(join(folder, "refs", "heads", name), `${commit}\n`);
    const [tree = "", ...conflicts] = await git.fields(
      ["merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", "yours", "theirs"],
      { env: { GIT_OBJECT_DIRECTORY: join(store.git.folder, "objects") }, allowExitCode1: true },
    );
    return { snapshot: await store.commit(tree, [yours, theirs], author), conflicts: conflicts.map(toText) };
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
