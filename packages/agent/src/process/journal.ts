import { RoslinError } from "@roslin/base";
import type { Caller, JournalRecord } from "@roslin/protocol";
import { applyToJournal, emptyJournal, type JournalState } from "@roslin/state";
import type { CloneToWorker } from "./calls.ts";

/** Folds a clone's own journal and claims it. From then on, the appends of any earlier incarnation fail. */
export async function claimJournal(worker: Caller<CloneToWorker>, clone: string, epoch: number): Promise<JournalState> {
  const state = emptyJournal();
  // A first incarnation expects no records, so it skips the read. An earlier one that is still alive can append
  // between the read and the claim. Either way the claim then fails, and the journal is read again.
  for (let isRead = epoch === 1; ; isRead = false) {
    if (!isRead) for await (const record of recordsOf(worker, clone, false)) applyToJournal(state, record);
    if (state.epoch >= epoch) throw new RoslinError("fenced", "A later process has taken this clone over.");
    const claim: JournalRecord = { type: "claimed", epoch, atMs: Date.now() };
    if (!(await worker("claim", claim))) continue;
    applyToJournal(state, claim);
    return state;
  }
}

/** Another clone's journal, as it stood after `count` records. */
export async function readJournal(worker: Caller<CloneToWorker>, clone: string, count: number): Promise<JournalState> {
  const state = emptyJournal();
  for await (const record of recordsOf(worker, clone, true)) if (state.count < count) applyToJournal(state, record);
  return state;
}

async function* recordsOf(
  worker: Caller<CloneToWorker>,
  clone: string,
  fromStart: boolean,
): AsyncGenerator<JournalRecord> {
  let page = await worker("read", { clone, fromStart });
  for (; page.length > 0; page = await worker("read", { clone, fromStart: false })) yield* page;
}
