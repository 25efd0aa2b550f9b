import { buffer } from "node:stream/consumers";
import type { FileStat, Span } from "@roslin/protocol";
import { toText } from "./paths.ts";
import type { Store } from "./store.ts";

/** The files that a span changes, with their counts of lines. */
export async function diffStat(store: Store, span: Span): Promise<FileStat[]> {
  if (span.before === span.after) return [];
  const fields = await store.git.fields(await diffTree(store, span, "-z", "--raw", "--numstat"));
  // Each file has two raw fields, and after all of those, one with its counts.
  const count = fields.length / 3;
  return fields.slice(2 * count).map((counts, at) => {
    const [added, removed] = counts.split("\t", 2).map((lines) => (lines === "-" ? null : Number(lines)));
    const letter = fields[2 * at]?.at(-1);
    const how = letter === "A" ? "added" : letter === "D" ? "deleted" : "changed";
    return { path: toText(fields[2 * at + 1] ?? ""), how, added: added ?? null, removed: removed ?? null };
  });
}

/** A patch that `git apply` takes. It is bytes, since the files need not be UTF-8. */
export async function diffPatch(store: Store, span: Span): Promise<Buffer> {
  const args = await diffTree(store, span, "--patch", "--binary", "--find-renames");
  return buffer(store.git.stream(args, { config: ["core.quotePath=false"] }));
}

/** The first whole lines of a patch, for reading. It leaves out what binary files hold. */
export async function diffExcerpt(
  store: Store,
  span: Span,
  maxBytes: number,
): Promise<{ patch: string; isCut: boolean }> {
  const args = await diffTree(store, span, "--patch", "--find-renames");
  let bytes = Buffer.alloc(0);
  for await (const chunk of store.git.stream(args, { config: ["core.quotePath=false"] })) {
    bytes = Buffer.concat([bytes, chunk]);
    if (bytes.length > maxBytes) break;
  }
  return { patch: bytes.toString("utf8", 0, bytes.lastIndexOf("\n", maxBytes) + 1), isCut: bytes.length > maxBytes };
}

/** The part of a span that changes these paths, or with null all of it. */
export async function narrowSpan(store: Store, span: Span, paths: Set<string> | null): Promise<Span> {
  if (paths === null) return span;
  const changes = (await store.changes(span.before, span.after)).filter(({ path }) => paths.has(toText(path)));
  return {
    ...span,
    after: await store.edit(
      span.before,
      changes.map(({ path, after }) => [path, after]),
      "part",
    ),
  };
}

async function diffTree(store: Store, { before, after }: Span, ...flags: string[]): Promise<string[]> {
  return ["diff-tree", "-r", ...flags, await store.fetch(before), await store.fetch(after)];
}
