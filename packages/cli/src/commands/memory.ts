import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { Memories, type Memory, oneLine, plural, RoslinError } from "@roslin/sdk";
import { defineCommand, EXIT, type Invocation, textOption, withClient } from "../command.ts";
import { type Colors, harmless } from "../console.ts";
import { table } from "../render/table.ts";
import { WORDS } from "./words.ts";

interface Request extends Invocation {
  memories: Memories;
  namespace: string | undefined;
  words: string[];
  flags: { all?: boolean; embeddings?: string; limit: number };
}

const ACTIONS = { list, search, add, forget };

export const memory = defineCommand({
  usage: "memory <action> [namespace] [words..]",
  describe: "List, search, add to or forget what clones remember",
  options: (yargs) =>
    yargs
      .positional("action", { choices: ["list", "search", "add", "forget"] as const, demandOption: true })
      .positional("namespace", {
        type: "string",
        describe: "GOAL/CLONE, a goal's name for its shared one, or a named one",
      })
      .positional("words", { ...WORDS, describe: "A query; a text, file or folder to add; or ids to forget" })
      .options({
        all: { type: "boolean", describe: "Forget all of the namespace, or with none named, of every one" },
        embeddings: textOption("Also rank or index with this model: local, openai/ID or ollama/ID"),
        limit: { type: "number", default: 10, requiresArg: true, describe: "The most that a search prints" },
      }),
  run: ({ action, namespace, words, _, ...flags }, invocation) =>
    withClient(invocation.context, async (client) => {
      await ACTIONS[action]({
        ...invocation,
        memories: new Memories(client),
        namespace,
        words: [...(words ?? []), ..._.slice(1).map(String)],
        flags,
      });
      return EXIT.succeeded;
    }),
});

async function list({ memories, namespace, console }: Request): Promise<void> {
  if (namespace === undefined) {
    const namespaces = await memories.namespaces();
    const rows = namespaces.map((each) => [harmless(oneLine(each.namespace, 200)), String(each.memories)]);
    console.result({ namespaces }, ({ dim }) =>
      rows.length === 0 ? ["Nothing is remembered yet."] : table([["NAMESPACE", "MEMORIES"].map(dim), ...rows]),
    );
    return;
  }
  const all = await (await memories.existing(namespace)).list();
  console.result({ namespace, memories: all }, (colors) => describe(all, colors));
}

async function search({ memories, namespace, words, flags, console }: Request): Promise<void> {
  if (namespace === undefined || words.length === 0) throw usage("search NAMESPACE QUERY");
  if (!(Number.isInteger(flags.limit) && flags.limit >= 1))
    throw new RoslinError("bad_input", "--limit takes a whole number above 0.");
  const found = await memories.search(namespace, words.join(" "), flags.limit, flags.embeddings);
  console.result({ namespace, memories: found }, (colors) => describe(found, colors));
}

async function add({ memories, namespace, words, flags, console, context }: Request): Promise<void> {
  if (namespace === undefined || words.length === 0) throw usage("add NAMESPACE TEXT, or a FILE or FOLDER of notes");
  // A lone word that is shaped like a path is a slip for one, and no fact worth remembering.
  const isPath = (word: string) =>
    existsSync(resolve(context.cwd, word)) || /^\.{0,2}\/\S*$|^[^\s:]+(\/|\.md|\.txt)$/.test(word);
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
    harmless(
      `Added ${counted(total.added)} to ${namespace}${total.replaced ? `, in place of ${total.replaced}` : ""}.`,
    ),
  ]);
}

async function forget({ memories, namespace, words: ids, flags, console }: Request): Promise<void> {
  if (Boolean(flags.all) === ids.length > 0) throw usage("forget NAMESPACE ID…, or forget [NAMESPACE] --all");
  const names = namespace === undefined ? (await memories.namespaces()).map((each) => each.namespace) : [namespace];
  let forgotten = 0;
  for (const name of names) {
    const opened = await memories.existing(name);
    const known = new Set((await opened.list()).map(({ id }) => id));
    const unknown = ids.find((id) => !known.has(id));
    if (unknown !== undefined)
      throw new RoslinError("not_found", `${name} has no memory ${unknown}. See: roslin memory list ${name}`);
    for (const id of ids) forgotten += Number(await opened.forget(id));
    if (flags.all) forgotten += await opened.clear();
  }
  console.result({ forgotten }, () => [`Forgot ${counted(forgotten)}.`]);
}

function describe(memories: Memory[], { dim }: Colors): string[] {
  if (memories.length === 0) return ["There is nothing."];
  return memories.flatMap(({ id, text }) =>
    harmless(text)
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
