import type {
  AskedQuestion,
  AskResult,
  Budget,
  SendResult,
  Snapshot,
  SpawnRequest,
  SpawnResult,
} from "@roslin/protocol";

/** What a clone asks of its swarm's supervisor. An `id` need only be unique within the clone. */
export interface SwarmLink {
  budget(request: null): Budget;
  spawn(request: { id: string; child: SpawnRequest }): SpawnResult;
  send(request: { id: string; to: string; text: string; seen: number }): SendResult;
  ask(request: AskedQuestion): AskResult;
  /** The clones that are waiting for its answer. */
  askers(request: null): string[];
  /** Null until it is first in line to merge. Then it has the last merge, and no other will land before it steps aside. */
  joinMergeQueue(request: null): { head: Snapshot | null } | null;
  leaveMergeQueue(request: null): null;
  land(request: { onto: Snapshot | null; snapshot: Snapshot }): boolean;
}
