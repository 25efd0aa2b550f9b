import type {
  AskedQuestion,
  AskResult,
  Budget,
  Candidate,
  MergeTurn,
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
  joinMergeQueue(request: { own: Snapshot; result?: string | null }): MergeTurn;
  offerMerge(request: { candidate: Candidate }): MergeTurn;
  leaveMergeQueue(request: null): null;
  baseChecked(request: { failure: string | null }): null;
}
