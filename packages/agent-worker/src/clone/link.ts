import type { ModelFacts } from "@roslin/agent";
import type { Brief, Connection, LogEntry, ModelRequest, Prompts, Thought } from "@roslin/protocol";

/** What a clone asks of its worker, over the pipe between them. */
export interface WorkerLink {
  hello(request: null): { brief: Brief; connection: Connection; prompts: Prompts; model: ModelFacts | null };
  think(request: { request: ModelRequest; step: number | null }): Thought;
  log(entry: LogEntry): null;
}
