export interface Memory {
  /** Derived from the text, or for a solution from the goal, so that a repeat replaces the memory. */
  id: string;
  kind: "note" | "solution";
  text: string;
  atMs: number;
  /** The clone that remembered it, as SWARM/CLONE, or the file that it came from. */
  source: string | null;
  /** In a namespace that belongs to no project: the project folder in which the user added the memory. */
  addedIn?: string;
}

/** A memory that fits a query. `score` is from 0 to 1, and is comparable only within one search. */
export interface MemoryMatch extends Memory {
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
export interface MemoryStore {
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
  /** The goal named its namespace, which then belongs to no project. */
  isNamed?: boolean;
}

/**
 * The owner of default namespaces: a repository or a folder on one machine. A goal sent over the API has no machine.
 */
export interface Project {
  machine: string;
  folder: string;
}

/** The name under which a namespace is stored. Neither a path nor a name can hold a NUL. */
export function storedNamespace(name: string, project: Project | undefined): string {
  return project ? ["", project.machine, project.folder, name].join("\0") : name;
}

export function parseNamespace(stored: string): { name: string; project?: Project } {
  const [, machine = "", folder = "", ...name] = stored.split("\0");
  return stored.startsWith("\0") ? { name: name.join("\0"), project: { machine, folder } } : { name: stored };
}

/** The stored names of the namespace that a clone writes, and then of any other that it may read. */
export function namespacesOf({ own, superior, isNamed }: MemorySpec, project: Project | undefined): string[] {
  return [own, ...(superior === null ? [] : [superior])].map((name) =>
    storedNamespace(name, isNamed ? undefined : project),
  );
}

export const MAX_MEMORY_CHARS = 4000;

// Names of goals and clones hold no "/", ":" or "~", and an item's "~" is escaped, so these namespaces never clash.

export function privateNamespace(goal: string, group: string, item: string | null): string {
  return `${goal}/${group}${item === null ? "" : `:${item.replace(/[%~]/g, (sign) => (sign === "%" ? "%25" : "%7E"))}`}`;
}

export function childMemory(superior: MemorySpec | null, name: string): MemorySpec | null {
  return superior && { ...superior, own: `${superior.own}~${name}`, superior: superior.own, isPrivate: true };
}
