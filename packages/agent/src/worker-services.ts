import type {
  AgentEnd,
  AgentEvent,
  AgentNews,
  ExtensionCall,
  ExtensionResult,
  Item,
  ListSource,
  MemoryMatch,
  Outcome,
  Page,
  PermissionRequest,
  RaceEntry,
  SavedFile,
  SearchResult,
  Setback,
  ToolDefinition,
  WebImage,
  WebResult,
} from "@roslin/protocol";

/**
 * What a clone's worker does for its tools. Namespaces and address rules come from the assignment, never from a call.
 */
export interface WorkerServices {
  remember(request: { text: string }): { id: string; merged: string[] };
  rememberSolution(request: { goal: string; text: string }): { namespace: string; id: string };
  /** Forgets the solutions of the clones that this one started after. */
  retractSolutions(request: null): null;
  /** With `goal`, the solution of that very goal comes first. */
  recall(request: { query: string; limit: number; goal?: string }): MemoryMatch[];
  forget(request: { id: string }): boolean;
  search(request: { query: string }): SearchResult;
  browse(request: {
    url: string;
    page: number;
    scripts: boolean;
    screenshot: boolean;
    pageChars: number;
  }): WebResult<Page> | WebImage;
  /** Validates a result against the clone's schema. */
  validateResult(request: { text: string }): { data: unknown } | { faults: string };
  /** Why a result cannot be the list that other clones are made from, or null if it can. */
  validateList(request: { text: string; by: "plan" | "model" }): string | null;
  /** Does a lister's work, and returns its outcome. */
  listItems(source: ListSource): Outcome;
  /** Reads the `each` of a `clone` call: a list, or the path of one. Its rows must have `fields`. */
  readItems(request: { each: unknown; fields: string[] }): { items: Item[] } | { faults: string };
  /** Has the clone's model choose the winner of its race, and tells the supervisor. */
  judge(entries: RaceEntry[]): Setback | null;
  instructions(request: null): string;
  extensionTools(request: null): ToolDefinition[];
  callExtension(call: ExtensionCall): ExtensionResult<SavedFile>;
  /** Cancels the model turn, search, page or extension call that is under way. */
  cancel(request: null): null;
}

/** What a worker does for a clone that an agent runs. `cancel` ends the wait of `tellAgent` and of `followAgent`. */
export interface AgentServices {
  /** Starts the agent, with its earlier `session` if it still has that. `texts` are results for calls of `tools`. */
  openAgent(request: {
    session: string | null;
    tools: ToolDefinition[];
    texts: { finishing: string; superseded: string };
  }): { type: "opened"; session: string; isResumed: boolean } | AgentEnd;
  /** A text interrupts the agent's turn, and begins a new one. */
  tellAgent(news: AgentNews): null;
  /** Waits for what the agent does next. Its model requests go ahead only during this call. */
  followAgent(request: null): AgentEvent;
  /** If the request came from an earlier process of the agent, consent is kept until it asks for the same again. */
  answerAgent(answer: { request: PermissionRequest; isAllowed: boolean }): null;
}
