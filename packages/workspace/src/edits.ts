import { compareTexts, plural } from "@roslin/base";
import { NO_FILES, type Snapshot, type Span } from "@roslin/protocol";
import { MODES } from "./folder.ts";
import { toText } from "./paths.ts";
import { type Change, parseChanges, type Store, type Version } from "./store.ts";

const LIMITS = { patches: 50, patchChars: 20_000 };

export interface Edit {
  path: string;
  how: "added" | "changed" | "deleted";
  /** A unified diff, or its first lines. */
  patch: string | null;
  /** What `patch` leaves out, in words. */
  omitted: string | null;
}

/** What the checkpoints of one author have changed up to `snapshot`, without what was merged in from others. */
export async function editsBy(
  store: Store,
  author: string,
  snapshot: Snapshot,
  mask: (text: string) => string,
): Promise<Edit[]> {
  const { git } = store;
  const log = [
    "log",
    "--no-merges",
    "--no-renames",
    "--reverse",
    "--topo-order",
    `--grep=^${author}$`,
    "--format=",
    "--raw",
    "--no-abbrev",
    "-z",
  ];
  const fields = await git.fields([...log, await store.fetch(snapshot)]);
  const [first, last] = [new Map<string, Version | null>(), new Map<string, Version | null>()];
  for (const { path, before, after } of parseChanges(fields)) {
    if (!first.has(path)) first.set(path, before);
    last.set(path, after);
  }
  const [before, after] = await Promise.all([store.edit(NO_FILES, first, author), store.edit(NO_FILES, last, author)]);
  return editsIn(store, { before, after }, mask, null);
}

/** The changes of a span to `paths`, or with null to any file, with as much of their diffs as a page can show. */
export async function editsIn(
  store: Store,
  span: Span,
  mask: (text: string) => string,
  paths: Set<string> | null,
): Promise<Edit[]> {
  const changes = (await store.changes(span.before, span.after))
    .filter(({ path }) => paths?.has(toText(path)) ?? true)
    .sort((a, b) => compareTexts(a.path, b.path));
  const patches = await patchesOf(store, changes.slice(0, LIMITS.patches));
  const leftOut = { patch: null, omitted: `Its diff is left out: only the first ${LIMITS.patches} files have one` };
  return changes.map(({ path, before, after }, at) => ({
    path: toText(path),
    how: !before ? "added" : !after ? "deleted" : "changed",
    ...(at < LIMITS.patches ? excerptOf(mask(patches[at] ?? "")) : leftOut),
  }));
}

/** One patch for each change, from one run of git. The files are named by their positions, which needs no quoting. */
async function patchesOf(store: Store, changes: Change[]): Promise<string[]> {
  if (changes.length === 0) return [];
  const side = (key: "before" | "after") =>
    store.edit(
      NO_FILES,
      changes.map((change, at): [string, Version | null] => [
        String(at),
        change[key] && { ...change[key], mode: MODES.plain },
      ]),
      key,
    );
  const commits = await Promise.all([side("before"), side("after")].map(async (made) => store.fetch(await made)));
  const patches: string[] = [];
  for (const patch of toText(await store.git.run(["diff-tree", "-r", "-p", ...commits]))
    .split(/(?<=^|\n)diff --git a\//)
    .slice(1))
    patches[Number.parseInt(patch, 10)] = patch;
  return patches;
}

function excerptOf(diff: string): Pick<Edit, "patch" | "omitted"> {
  const hunks = /^@@.*/ms.exec(diff)?.[0];
  if (hunks === undefined)
    return { patch: null, omitted: /^Binary/m.test(diff) ? "It is not text, so it has no diff" : null };
  if (hunks.length <= LIMITS.patchChars) return { patch: hunks, omitted: null };
  const end = hunks.lastIndexOf("\n", LIMITS.patchChars) + 1;
  const lines = hunks.slice(end).split("\n").length - 1;
  return {
    patch: hunks.slice(0, end),
    omitted: `The diff goes on: ${plural(lines, "more line is", "more lines are")} left out`,
  };
}
