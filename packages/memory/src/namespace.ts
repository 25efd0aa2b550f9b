import { createHash } from "node:crypto";
import { Memo, RoslinError, Serial } from "@roslin/base";
import { type Embedder, MAX_MEMORY_CHARS, type Memory, type MemoryRecord, type MemoryStore } from "@roslin/protocol";
import { TextIndex } from "./text-index.ts";

const BATCH = 32;

interface IndexedMemory {
  memory: Memory;
  /** The embedding, as a unit vector. */
  vector: { model: string; values: Float32Array } | null;
}

/** One namespace, as a fold over its store. Any number of processes may have it open, so each use first catches up. */
export class Namespace {
  /** The memories, at their numbers in `index`. A removed one leaves a null. */
  entries: (IndexedMemory | null)[] = [];
  index = new TextIndex();
  private readonly numbers = new Map<string, number>();
  private readonly queue = new Serial();
  private readonly indexing = new Memo<void>();

  constructor(
    readonly name: string,
    private readonly store: MemoryStore,
  ) {}

  /** Oldest first. */
  async list(): Promise<Memory[]> {
    await this.refresh();
    return this.entries.flatMap((entry) => entry?.memory ?? []);
  }

  get size(): number {
    return this.numbers.size;
  }

  refresh(): Promise<void> {
    return this.queue.run(() => this.catchUp());
  }

  /** Stores a note. It replaces any that say the same in slightly different words, and `merged` lists their ids. */
  async remember(typed: string, source: string | null, addedIn?: string): Promise<{ id: string; merged: string[] }> {
    const text = typed.trim().toWellFormed();
    if (text === "") throw new RoslinError("bad_input", "There is nothing to remember: the text is empty.");
    if (text.length > MAX_MEMORY_CHARS)
      throw new RoslinError("too_large", `A memory may have up to ${MAX_MEMORY_CHARS} characters. Split it.`);
    return this.change(async () => {
      // Each project that adds a text has an entry of its own.
      const isOthers = (memory?: Memory) => Boolean(addedIn && memory?.addedIn && memory.addedIn !== addedIn);
      const id = idOf(isOthers(this.entryOf(idOf(text))?.memory) ? `${addedIn}\0${text}` : text);
      const normalized = normalize(text);
      const alike = this.index
        .candidatesFor(normalized)
        .flatMap((number) => this.entries[number]?.memory ?? [])
        .filter((other) => normalize(other.text) === normalized && !isOthers(other));
      const merged = alike.filter((other) => other.kind === "note" && other.id !== id).map((other) => other.id);
      // The new one is stored first, so a crash in between leaves both and loses nothing.
      if (!this.numbers.has(id)) await this.put({ id, kind: "note", text, atMs: Date.now(), source, addedIn });
      for (const other of merged) await this.erase(other);
      return { id, merged };
    });
  }

  /** There is one solution for each goal: the latest. Returns its id. */
  async rememberSolution(goal: string, text: string, source: string): Promise<string> {
    const id = solutionId(goal);
    await this.change(() => this.put({ id, kind: "solution", text, atMs: Date.now(), source }));
    return id;
  }

  /** Imports memories from another home unchanged. If two have the same id, the newer one is kept. */
  restore(memories: Memory[]): Promise<void> {
    return this.change(async () => {
      for (const memory of memories)
        if (memory.atMs > (this.entryOf(memory.id)?.memory.atMs ?? 0)) await this.put(memory);
    });
  }

  solutionOf(goal: string): Memory | undefined {
    return this.entryOf(solutionId(goal))?.memory;
  }

  /** False if it has no such memory. */
  forget(id: string): Promise<boolean> {
    return this.change(async () => {
      if (!this.numbers.has(id)) return false;
      await this.erase(id);
      return true;
    });
  }

  /** Returns how many there were. */
  clear(): Promise<number> {
    return this.change(async () => {
      await this.store.clear();
      return this.size;
    });
  }

  /** Gives every memory a vector of this model, newest first, replacing that of any other. */
  embedAll(embedder: Embedder): Promise<void> {
    const work = async () => {
      const lacking = this.entries.filter(
        (entry): entry is IndexedMemory => entry !== null && entry.vector?.model !== embedder.name,
      );
      while (lacking.length > 0) {
        const memories = lacking.splice(-BATCH).map(({ memory }) => memory);
        const vectors = await embedder.embed(memories.map(({ text }) => text));
        await this.change(async () => {
          for (const [at, { id, atMs: of }] of memories.entries()) {
            const values = vectors[at];
            if (!values || !this.numbers.has(id)) continue;
            const vector = new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
            await this.store.put(vectorKey(id), { type: "embedded", id, of, model: embedder.name, vector });
          }
        });
      }
    };
    return this.indexing.get(embedder.name, work).finally(() => this.indexing.forget(embedder.name));
  }

  /** A write goes only to the store and is then read back, so every process applies writes in the same order. */
  private change<T>(write: () => Promise<T>): Promise<T> {
    return this.queue.run(async () => {
      await this.catchUp();
      const result = await write();
      await this.catchUp();
      return result;
    });
  }

  private put(memory: Memory): Promise<void> {
    return this.store.put(memory.id, { type: "remembered", memory });
  }

  private async erase(id: string): Promise<void> {
    for (const key of [id, vectorKey(id)]) await this.store.put(key, { type: "forgotten", id });
  }

  private async catchUp(): Promise<void> {
    for await (const record of this.store.read()) this.apply(record);
  }

  private apply(record: MemoryRecord): void {
    if (record.type === "remembered") {
      this.drop(record.memory.id);
      this.numbers.set(record.memory.id, this.entries.push({ memory: record.memory, vector: null }) - 1);
      this.index.add(record.memory.text);
    } else if (record.type === "embedded") {
      const entry = this.entryOf(record.id);
      // A copy, because floats have to be aligned, and a view would keep the whole message alive.
      const values = new Float32Array(new Uint8Array(record.vector).buffer);
      if (entry?.memory.atMs === record.of) entry.vector = { model: record.model, values };
    } else if (record.type === "forgotten") {
      this.drop(record.id);
    } else if (record.type === "cleared") {
      this.entries = [];
      this.index = new TextIndex();
      this.numbers.clear();
    }
  }

  private drop(id: string): void {
    const number = this.numbers.get(id);
    if (number === undefined) return;
    this.entries[number] = null;
    this.index.remove(number);
    this.numbers.delete(id);
  }

  private entryOf(id: string): IndexedMemory | null {
    return this.entries[this.numbers.get(id) ?? -1] ?? null;
  }
}

/** Drops only what cannot change the meaning: spacing, "the", "now", a first capital letter and a final stop. */
function normalize(text: string): string {
  const words = text.replace(/(?<=[\p{L}\p{N}])[.!。]$/u, "").split(/\s+/);
  const [first = "", ...rest] = words.filter((word) => !/^([Tt]he|now)$/.test(word));
  return [first.replace(/^\p{Lu}(?=\p{Ll}*$)/u, (letter) => letter.toLowerCase()), ...rest].join(" ");
}

function idOf(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 12);
}

function solutionId(goal: string): string {
  return idOf(`solution\0${goal}`);
}

function vectorKey(id: string): string {
  return `${id}-vector`;
}
