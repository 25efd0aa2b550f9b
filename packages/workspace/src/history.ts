import { compareTexts, type Snapshot } from "@roslin/protocol";
import { toText } from "./git.ts";
import type { Store } from "./store.ts";

const MOST = { patches: 50, patchChars: 20_000 };

export interface Edit {
  path: string;
  how: "added" | "changed" | "deleted";
  /** A unified diff. Null if there are too many files, or nothing is known of its earlier content. */
  patch: string | null;
}

/** What the checkpoints of one author have changed on the way to `snapshot`, without what was merged in from others. */
export async function editsBy(store: Store, author: string, snapshot: Snapshot): Promise<Edit[]> {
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
    const diff =
      edits.length < MOST.patches ? toText(await git.run(["diff", "--no-ext-diff", "--no-textconv", ...blobs])) : null;
    const patch = diff && (/^@@.*/ms.exec(diff)?.[0].slice(0, MOST.patchChars).toWellFormed() ?? null);
    edits.push({ path, how: isNone(first) ? "added" : isNone(last) ? "deleted" : "changed", patch });
  }
  return edits;
}
