import type { ModelFacts } from "@roslin/agent";
import type { Brief, Connection, CutShort, LogEntry, ModelRequest, Prompts, Thought, Turn } from "@roslin/protocol";

/** What a clone asks of its worker, over the pipe between them. */
export interface WorkerLink {
  hello(request: null): { brief: Brief; connection: Connection; prompts: Prompts; model: ModelFacts | null };
  turn(request: { request: ModelRequest; turn: Turn }): Thought | CutShort;
  /** Gives up the turn that is under way, if one is. */
  cut(request: null): null;
  aside(request: ModelRequest): Thought;
  log(entry: LogEntry): null;
}
