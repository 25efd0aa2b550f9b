import { compareTexts, plural } from "@roslin/base";
import type { Snapshot } from "@roslin/protocol";
import { toText } from "./git.ts";
import type { Store } from "./store.ts";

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
  const versions = new Map<string, { first: string; last: string }>();
  for (let at = 0; at + 1 < fields.length; at += 2) {
    const [, , before = "", last = ""] = fields[at]?.trim().split(" ") ?? [];
    const path = toText(fields[at + 1] ?? "");
    versions.set(path, { first: versions.get(path)?.first ?? before, last });
  }

  const empty = await git.line(["hash-object", "-w", "--stdin"]);
  const isNone = (oid: string) => /^0+$/.test(oid);
  const edits: Edit[] = [];
  for (const [path, { first, last }] of [...versions].sort(([a], [b]) => compareTexts(a, b))) {
    if (first === last) continue;
    const blobs = [first, last].map((oid) => (isNone(oid) ? empty : oid));
    const shown =
      edits.length < LIMITS.patches
        ? excerptOf(mask(toText(await git.run(["diff", "--no-ext-diff", "--no-textconv", ...blobs]))))
        : { patch: null, omitted: `Its diff is left out: only the first ${LIMITS.patches} files have one` };
    edits.push({ path, how: isNone(first) ? "added" : isNone(last) ? "deleted" : "changed", ...shown });
  }
  return edits;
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
