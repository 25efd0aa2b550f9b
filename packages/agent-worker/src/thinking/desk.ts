import type { Assignment, Caller, LogEntry, SupervisorCalls } from "@roslin/protocol";

export type Settlement = Parameters<SupervisorCalls["settle"]>[0];

/** What the model requests of one life of one clone are made with. */
export interface Desk {
  assignment: Assignment;
  worker: string;
  supervisor: Caller<SupervisorCalls>;
  /** Renders one of the clone's prompts. */
  say(name: string, view: object): string;
  /** Resolves when all that the clone has recorded so far is stored. */
  journalled(): Promise<void>;
  /** A reply is acted on while it is being settled. The clone's next request, and its end, wait for that. */
  settleLater(settlement: Settlement): void;
  secretsIn(text: string): Settlement["secrets"];
  log(entry: LogEntry): void;
  /** Adds to the clone's record of requests and replies, if one is kept. */
  record(entry: object): void;
}
