import { messageOf, settlesWithin } from "@roslin/base";
import { type Embedder, type Memory, type MemoryMatch, parseNamespace } from "@roslin/protocol";
import type { Namespace } from "./namespace.ts";

/** Only the start of a query is embedded, since a small model reads no more. */
const QUERY_CHARS = 2000;
/** Below this similarity, a memory that has none of the query's words is taken to be about something else. */
const MIN_SIMILARITY = 0.25;
/** What a perfect match of words adds to a similarity, whose maximum is 1. */
const TEXT_WEIGHT = 0.25;

interface Query {
  text: string;
  limit: number;
  embedder: Embedder | null;
  /** How long to wait for memories that lack a vector. Their embedding continues in the background. */
  waitMs: number;
  /** Filters the memories. By default all are searched. */
  filter?(memory: Memory, namespace: string): boolean;
  /** Called if the embedder fails, in which case the words alone decide. */
  warn(message: string): void;
}

/** The memories that best fit a query, best first. */
export async function recall(namespaces: Namespace[], query: Query): Promise<MemoryMatch[]> {
  await Promise.all(namespaces.map((namespace) => namespace.refresh()));
  const filled = namespaces.filter(({ size }) => size > 0);
  const meaning = filled.length > 0 ? await embedQuery(filled, query) : null;
  const wordScores = filled.map(({ index }) => index.scores(query.text));
  const bestWords =
    Math.max(...wordScores.map((scores) => scores.reduce((most, score) => Math.max(most, score), 0))) || 1;

  const best: MemoryMatch[] = [];
  for (const [at, { name, entries }] of filled.entries()) {
    // Start with the newest, so that it wins a tie.
    for (let number = entries.length - 1; number >= 0; number--) {
      const entry = entries[number];
      if (!entry || query.filter?.(entry.memory, name) === false) continue;
      const words = (wordScores[at]?.[number] ?? 0) / bestWords;
      const similarity =
        meaning && entry.vector?.model === meaning.model ? dot(meaning.values, entry.vector.values) : null;
      if (words === 0 && (similarity ?? 0) < MIN_SIMILARITY) continue;
      const score = similarity === null ? words : (similarity + TEXT_WEIGHT * words) / (1 + TEXT_WEIGHT);
      if (best.length === query.limit && score <= (best.at(-1)?.score ?? 0)) continue;
      best.splice(best.findLastIndex((other) => other.score >= score) + 1, 0, {
        ...entry.memory,
        namespace: parseNamespace(name).name,
        score,
      });
      best.length = Math.min(best.length, query.limit);
    }
  }
  return best;
}

async function embedQuery(namespaces: Namespace[], { text, embedder, waitMs, warn }: Query) {
  if (!embedder) return null;
  const fail = (error: unknown) => warn(`${messageOf(error)}. Memories are ranked by their words alone`);
  try {
    const [values] = await embedder.embed([text.slice(0, QUERY_CHARS).toWellFormed()]);
    const indexing = Promise.all(namespaces.map((namespace) => namespace.embedAll(embedder))).catch(fail);
    await (waitMs === Infinity ? indexing : settlesWithin(indexing, waitMs));
    return values ? { model: embedder.name, values } : null;
  } catch (error) {
    fail(error);
    return null;
  }
}

function dot(a: Float32Array, b: Float32Array): number {
  let sum = 0;
  for (let at = 0; at < a.length && at < b.length; at++) sum += (a[at] as number) * (b[at] as number);
  return sum;
}
