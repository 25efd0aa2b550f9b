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
  /** The clones that are waiting for this clone's answer. */
  askers(request: null): string[];
  /** Null until the clone is first in the queue. Then `head` is the last merge, and stays so until the clone leaves. */
  joinMergeQueue(request: null): { head: Snapshot | null } | null;
  leaveMergeQueue(request: null): null;
  land(request: { onto: Snapshot | null; snapshot: Snapshot }): boolean;
}
