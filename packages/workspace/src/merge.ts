import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { RoslinError } from "@roslin/base";
import { type Conflict, NO_FILES, type Snapshot } from "@roslin/protocol";
import { Git, toText } from "./git.ts";
import type { Store } from "./store.ts";

/** The first with `merge-tree --write-tree`, which needs no folder to work in. */
const LEAST_GIT = [2, 38];
const MARK = /^(<{7} yours|>{7} theirs)/m;

export async function requireMerging({ git }: Store): Promise<void> {
  const version = await git.line(["--version"]);
  const [major = 0, minor = 0] = version.match(/\d+/g)?.map(Number) ?? [];
  const [leastMajor = 0, leastMinor = 0] = LEAST_GIT;
  if (major * 1000 + minor >= leastMajor * 1000 + leastMinor) return;
  throw new RoslinError(
    "setup",
    `An isolated workspace needs git ${LEAST_GIT.join(".")} or later, and this is ${version}.`,
  );
}

/**
 * Git's three-way merge. Where there is a conflict, the snapshot holds git's marks. Of all .gitattributes, it heeds only
 * the one at the root of `origin`, which the user wrote, and so `merge=union` there settles a list that all append to.
 */
export async function merge(
  store: Store,
  { yours, theirs, origin }: Record<"yours" | "theirs" | "origin", Snapshot>,
  author: string,
): Promise<{ snapshot: Snapshot; conflicts: string[] }> {
  const base = await store.baseOf(yours, theirs);
  if (base === theirs || base === yours) return { snapshot: base === theirs ? yours : theirs, conflicts: [] };

  // A repository of its own over the same objects, because the marks are named after branches.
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
      { env: { GIT_OBJECT_DIRECTORY: join(store.git.folder, "objects") }, mayDiffer: true },
    );
    return { snapshot: await store.commit(tree, [yours, theirs], author), conflicts: conflicts.map(toText) };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** The paths of a conflict that still have marks in `now`. With `untouched`, also those that are as the merge left them. */
export async function unresolved(store: Store, { paths, merged }: Conflict, now: Snapshot, untouched: boolean) {
  const changed = new Set((await store.changes(merged, now)).map(({ path }) => toText(path)));
  const left = new Set(untouched ? paths.filter((path) => !changed.has(path)) : []);
  const present = (await store.changes(NO_FILES, now)).filter(({ path }) => paths.includes(toText(path)));
  for await (const [{ path }, file] of store.contents(present)) {
    if (MARK.test(file?.content.toString("latin1") ?? "")) left.add(toText(path));
  }
  return [...left];
}
