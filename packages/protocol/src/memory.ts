export interface Memory {
  /** From its text, or for a solution from its goal, so that saying it again replaces it. */
  id: string;
  kind: "note" | "solution";
  text: string;
  atMs: number;
  /** The clone that remembered it, as SWARM/CLONE, or the file that it came from. */
  source: string | null;
}

/** A memory that fits a query. `score` is from 0 to 1, and means something only beside the others of one search. */
export interface Recollection extends Memory {
  namespace: string;
  score: number;
}

export type MemoryRecord =
  | { type: "remembered"; memory: Memory }
  | { type: "forgotten"; id: string }
  /** `of` is when the memory that was embedded had been written. `vector` holds 32-bit floats. */
  | { type: "embedded"; id: string; of: number; model: string; vector: Uint8Array }
  | { type: "cleared" }
  | { type: "named"; name: string };

/** Where one namespace is stored. A record replaces the last one of its slot, so what is forgotten is gone. */
export interface MemoryShelf {
  /** The records that this reader has not seen yet. */
  read(): AsyncIterable<MemoryRecord>;
  put(slot: string, record: MemoryRecord): Promise<void>;
  /** Deletes every record, and leaves one that tells other readers so. */
  clear(): Promise<void>;
}

export interface Embedder {
  /** Vectors of different names cannot be compared. */
  name: string;
  embed(texts: string[]): Promise<Float32Array[]>;
}

/** The namespace that a clone writes, and one more that it may read. */
export interface MemorySpec {
  own: string;
  superior: string | null;
  /** `own` was made from the clone's name. */
  isPrivate: boolean;
}

export const MAX_MEMORY_CHARS = 4000;

// A goal's or a clone's name holds none of "/", ":" and "~", and an item has its "~" escaped, so no two of these clash.

export function privateNamespace(goal: string, group: string, item: string | null): string {
  return `${goal}/${group}${item === null ? "" : `:${item.replace(/[%~]/g, (sign) => (sign === "%" ? "%25" : "%7E"))}`}`;
}

export function childMemory(superior: MemorySpec | null, name: string): MemorySpec | null {
  return superior && { own: `${superior.own}~${name}`, superior: superior.own, isPrivate: true };
}
