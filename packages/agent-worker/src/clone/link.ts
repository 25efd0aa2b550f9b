import type { Brief, Connection, LogEntry, ModelRequest, Prompts, Thought } from "@roslin/protocol";

/** What a clone asks of its worker, over the pipe between them. */
export interface WorkerLink {
  /** `room` is how many tokens a request to its model may hold, or null if it has none. */
  hello(request: null): { brief: Brief; connection: Connection; prompts: Prompts; room: number | null };
  think(request: { request: ModelRequest; step: number | null }): Thought;
  log(entry: LogEntry): null;
}
