// Measures recall: its speed as a namespace grows, on a real broker, and its quality with a real model of embeddings.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createContext, Session } from "@roslin/daemon";
import { Namespace, recall } from "@roslin/memory";
import { openEmbedder } from "@roslin/models";
import type { Embedder } from "@roslin/protocol";
import { RECALL_SET } from "./recall-set.ts";

const SIZES = [10_000, 100_000];
const WORDS = { vocabulary: 30_000, memory: 30, query: 12 };
const QUERIES = 200;
const DIMENSIONS = 384;

let seed = 1;
function random(): number {
  seed = (seed * 48271) % 2147483647;
  return seed / 2147483647;
}

/** Words as frequent as those of real text, by Zipf's law, so that a query's commonest is in most memories. */
function sentence(length: number): string {
  return Array.from({ length }, () => `w${Math.floor(WORDS.vocabulary ** random()).toString(36)}`).join(" ");
}

/** The cost of comparing vectors does not depend on what is in them. */
const noise: Embedder = {
  name: "noise",
  embed: async (texts) => texts.map(() => Float32Array.from({ length: DIMENSIONS }, () => (random() - 0.5) / 5.66)),
};

async function timed(action: () => Promise<unknown>): Promise<number> {
  const startMs = performance.now();
  await action();
  return performance.now() - startMs;
}

async function spread(count: number, action: (at: number) => Promise<unknown>): Promise<string> {
  const times: number[] = [];
  for (let at = 0; at < count; at++) times.push(await timed(() => action(at)));
  const share = (part: number) => times.sort((a, b) => a - b)[Math.floor(count * part)]?.toFixed(1);
  return `${share(0.5)} ms (p95 ${share(0.95)})`;
}

const ask = (namespace: Namespace, text: string, embedder: Embedder | null) =>
  recall([namespace], { text, limit: 5, embedder, waitMs: Infinity, warn: console.error });

async function measureSpeed(open: (name: string) => Namespace): Promise<void> {
  const namespace = open("speed");
  for (const size of SIZES) {
    while (namespace.size < size) await namespace.remember(sentence(WORDS.memory), null);
    await namespace.embedAll(noise);
    console.log(`${size} memories`);
    console.log(`  first use, with vectors  ${(await timed(() => open("speed").refresh())).toFixed(0)} ms`);
    console.log(
      `  text                     ${await spread(QUERIES, () => ask(namespace, sentence(WORDS.query), null))}`,
    );
    console.log(
      `  text and vectors         ${await spread(QUERIES, () => ask(namespace, sentence(WORDS.query), noise))}`,
    );
  }
}

async function measureQuality(namespace: Namespace, model: Embedder): Promise<void> {
  for (const [memory] of RECALL_SET) await namespace.remember(memory, null);
  await namespace.embedAll(model);
  console.log(
    `embedding one query with ${model.name}: ${await spread(RECALL_SET.length, (at) => model.embed([RECALL_SET[at]?.[2] ?? ""]))}`,
  );
  for (const [title, embedder] of [
    ["text", null],
    ["text and vectors", model],
  ] as const) {
    for (const [kind, column] of [
      ["same words", 1],
      ["other words", 2],
    ] as const) {
      const ranks: number[] = [];
      for (const row of RECALL_SET)
        ranks.push((await ask(namespace, row[column], embedder)).findIndex(({ text }) => text === row[0]));
      const [first, found] = [ranks.filter((rank) => rank === 0).length, ranks.filter((rank) => rank >= 0).length];
      console.log(`${title}, ${kind}: first ${first}, in the first five ${found}, of ${ranks.length}`);
    }
  }
}

const folder = mkdtempSync(join(tmpdir(), "roslin-bench-"));
const context = createContext(folder, { ...process.env, ROSLIN_HOME: folder, ROSLIN_NATS_URL: "" }, console.error);
const client = await Session.connect(context);
const open = (name: string) => new Namespace(name, client.bus.memories.open(name));
try {
  await measureQuality(open("quality"), await openEmbedder({ provider: "local" }, context.env, console.error));
  await measureSpeed(open);
} finally {
  await client.close();
  rmSync(folder, { recursive: true });
}
// The model's process ends with this one.
process.exit();
