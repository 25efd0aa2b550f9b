import type { Brief, Caller, LogEntry, SupervisorCalls } from "@roslin/protocol";

/** What the model requests of one life of one clone are made with. */
export interface Desk {
  brief: Brief;
  worker: string;
  supervisor: Caller<SupervisorCalls>;
  /** Renders one of the clone's prompts. */
  say(name: string, view: object): string;
  log(entry: LogEntry): void;
  /** Adds to the clone's record of requests and replies, if one is kept. */
  record(entry: object): void;
}
