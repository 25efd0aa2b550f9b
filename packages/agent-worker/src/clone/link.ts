import type { Equipment, ModelFacts } from "@roslin/agent";
import type { Brief, Connection, CutShort, LogEntry, ModelRequest, Prompts, Thought, Turn } from "@roslin/protocol";

/** What a clone asks of its worker, over the pipe between them. */
export interface WorkerLink extends Equipment {
  hello(request: null): { brief: Brief; connection: Connection; prompts: Prompts; model: ModelFacts | null };
  turn(request: { request: ModelRequest; turn: Turn }): Thought | CutShort;
  aside(request: ModelRequest): Thought;
  log(entry: LogEntry): null;
}

export interface CloneLink {
  /** It is to leave before its next step. */
  evict(request: null): null;
}

/** The exit code of a clone that has been evicted, or that could reach nobody. Neither counts as a crash. */
export const MOVE_ON = 75;
