import type {
  ExtensionCall,
  ExtensionResult,
  MemoryMatch,
  Page,
  SearchHit,
  ToolDefinition,
  WebResult,
} from "@roslin/protocol";

/** What a clone's worker does for it besides thinking. No call names a namespace or an address rule: its brief does. */
export interface Equipment {
  remember(request: { text: string }): { id: string; merged: string[] };
  rememberSolution(request: { goal: string; text: string }): null;
  /** With `goal`, the solution of that very goal comes first. */
  recall(request: { query: string; limit: number; goal?: string }): MemoryMatch[];
  forget(request: { id: string }): boolean;
  search(request: { query: string }): WebResult<{ hits: SearchHit[] }>;
  browse(request: { url: string; page: number; scripts: boolean; pageChars: number }): WebResult<Page>;
  /** Tries a result against the clone's schema. */
  vet(request: { text: string }): { data: unknown } | { faults: string };
  instructions(request: null): string;
  addedTools(request: null): ToolDefinition[];
  callAdded(call: ExtensionCall): ExtensionResult;
  /** Gives up the turn, search, page or added tool's call that is under way. */
  cut(request: null): null;
}
