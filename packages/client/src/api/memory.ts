import type { Memory } from "@roslin/protocol";

export interface MemoryNamespace {
  list(): Promise<Memory[]>;
  search(query: string, options?: { limit?: number; embeddings?: string }): Promise<(Memory & { score: number })[]>;
  add(
    what: string | { path: string },
    options?: { embeddings?: string },
  ): Promise<{ added: number; replaced: number; skipped: string[] }>;
  forget(id: string): Promise<boolean>;
  clear(): Promise<number>;
  /** Copies in the memories of this name that belong to no project, or to the one in the folder `from`. */
  copy(options?: { from?: string }): Promise<number>;
}

export interface NamespaceSummary {
  namespace: string;
  memories: number;
  /** Set in a list of every project's namespaces: the project's folder, or null if it belongs to none. */
  project?: string | null;
}
