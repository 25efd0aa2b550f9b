import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { type Memories, type Memory, oneLine, plural, RoslinError, sanitize } from "@roslin/client";
import { defineCommand, type Invocation, textOption } from "../command.ts";
import type { Colors } from "../console.ts";
import { table } from "../render/table.ts";
import { allWords, WORDS } from "./words.ts";

interface Request extends Invocation {
  memories: Memories;
  namespace: string | undefined;
  words: string[];
  flags: { all?: boolean; from?: string; embeddings?: string; limit: number };
}

const ACTIONS = { list, search, add, forget, copy };

export const memory = defineCommand({
  usage: "memory <action> [namespace] [words..]",
  describe: "List, search, add to or forget what clones remember",
  args: {
    action: { choices: ["list", "search", "add", "forget", "copy"] as const, demandOption: true },
    namespace: {
      type: "string",
      describe: "GOAL/CLONE, a goal's name for its shared one, or a named one",
    },
    words: { ...WORDS, describe: "A query; a text, file or folder to add; or ids to forget" },
    all: {
      type: "boolean",
      describe: "List every project's namespaces; forget all of a namespace, or with none named, of every one",
    },
    project: textOption("A folder of the project whose namespaces are meant. Default: this one"),
    from: textOption("The project to copy from. Default: the namespace of that name that belongs to none"),
    embeddings: textOption("Also rank or index with this model: local, openai/ID or ollama/ID"),
    limit: { type: "number", default: 10, requiresArg: true, describe: "The most that a search prints" },
  },
  run: ({ action, namespace, words, _, ...flags }, invocation) =>
    invocation.roslin.withMemories(flags.project, async (memories) => {
      await ACTIONS[action]({
        ...invocation,
        memories,
        namespace,
        words: allWords(words, _),
        flags,
      });
    }),
});

async function list({ memories, namespace, flags, console }: Request): Promise<void> {
  if (namespace === undefined) {
    const namespaces = await memories.namespaces(flags.all);
    const rows = namespaces.map((each) => [
      sanitize(oneLine(each.namespace, 200)),
      String(each.memories),
      sanitize(each.project ?? ""),
    ]);
    console.result({ namespaces }, ({ dim }) =>
      rows.length === 0
        ? [`Nothing is remembered ${flags.all ? "yet" : "in this project. --all lists every project's"}.`]
        : table([["NAMESPACE", "MEMORIES", flags.all ? "PROJECT" : ""].map(dim), ...rows]),
    );
    return;
  }
  await memories.requireKnown(namespace);
  const all = await memories.list(namespace);
  console.result({ namespace, memories: all }, (colors) => describe(all, colors));
}

async function search({ memories, namespace, words, flags, console }: Request): Promise<void> {
  if (namespace === undefined || words.length === 0) throw usage("search NAMESPACE QUERY");
  if (!(Number.isInteger(flags.limit) && flags.limit >= 1))
    throw new RoslinError("bad_input", "--limit takes a whole number above 0.");
  const found = await memories.search(namespace, words.join(" "), flags.limit, flags.embeddings);
  console.result({ namespace, memories: found }, (colors) => describe(found, colors));
}

async function add({ memories, namespace, words, flags, console, roslin }: Request): Promise<void> {
  if (namespace === undefined || words.length === 0) throw usage("add NAMESPACE TEXT, or a FILE or FOLDER of notes");
  // A single word that looks like a path is taken as one even if it is missing, since it is no fact worth remembering.
  const isPath = (word: string) =>
    existsSync(resolve(roslin.context.cwd, word)) || /^\.{0,2}\/\S*$|^[^\s:]+(\/|\.md|\.txt)$/.test(word);
  const sources = words.every((word) => word !== "" && isPath(word))
    ? words.map((path) => ({ path }))
    : [{ text: words.join(" ") }];
  const total = { namespace, added: 0, replaced: 0, skipped: [] as string[] };
  for (const source of sources) {
    const { added, replaced, skipped } = await memories.add(namespace, source, flags.embeddings);
    Object.assign(total, {
      added: total.added + added,
      replaced: total.replaced + replaced,
      skipped: [...total.skipped, ...skipped],
    });
  }
  if (total.added === 0 && total.skipped.length > 0) throw new RoslinError("bad_input", total.skipped.join("\n"));
  for (const why of total.skipped) console.warn(why);
  console.result(total, () => [
    sanitize(
      `Added ${counted(total.added)} to ${namespace}${total.replaced ? `, in place of ${total.replaced}` : ""}.`,
    ),
  ]);
}

async function forget({ memories, namespace, words: ids, flags, console }: Request): Promise<void> {
  if (Boolean(flags.all) === ids.length > 0) throw usage("forget NAMESPACE ID…, or forget [NAMESPACE] --all");
  if (namespace !== undefined) await memories.requireKnown(namespace);
  let forgotten = flags.all ? await memories.clear(namespace ?? null) : 0;
  if (namespace !== undefined && ids.length > 0) {
    const known = new Set((await memories.list(namespace)).map(({ id }) => id));
    const unknown = ids.find((id) => !known.has(id));
    if (unknown !== undefined)
      throw new RoslinError("not_found", `${namespace} has no memory ${unknown}. See: roslin memory list ${namespace}`);
    for (const id of ids) forgotten += Number(await memories.forget(namespace, id));
  }
  console.result({ forgotten }, () => [`Forgot ${counted(forgotten)}.`]);
}

async function copy({ memories, namespace, words, flags, console }: Request): Promise<void> {
  if (namespace === undefined || words.length > 0) throw usage("copy NAMESPACE [--from FOLDER]");
  const copied = await memories.copy(namespace, flags.from);
  console.result({ namespace, copied }, () => [sanitize(`Copied ${counted(copied)} to this project's ${namespace}.`)]);
}

function describe(memories: Memory[], { dim }: Colors): string[] {
  if (memories.length === 0) return ["There is nothing."];
  return memories.flatMap(({ id, text }) =>
    sanitize(text)
      .split("\n")
      .map((line, at) => `${at === 0 ? dim(id) : " ".repeat(id.length)}  ${line}`.trimEnd()),
  );
}

function counted(count: number): string {
  return plural(count, "memory", "memories");
}

function usage(form: string): RoslinError {
  return new RoslinError("bad_input", `Write: roslin memory ${form}. \`roslin memory list\` shows the namespaces.`);
}
