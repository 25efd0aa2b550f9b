import { RoslinError } from "@roslin/base";
import type { Caller, JournalRecord } from "@roslin/protocol";
import { applyToJournal, emptyJournal, fromPlainJournal, type JournalState } from "@roslin/state";
import type { CloneToWorker } from "./calls.ts";

/** Reads a clone's own journal and claims it. From then on, the appends of any earlier incarnation fail. */
export async function claimJournal(worker: Caller<CloneToWorker>, epoch: number): Promise<JournalState> {
  // A first incarnation expects no records, so it skips the read. An earlier one that is still alive can append
  // between the read and the claim. Either way the claim then fails, and the journal is read again.
  for (let isEmpty = epoch === 1; ; isEmpty = false) {
    const state = isEmpty ? emptyJournal() : fromPlainJournal(await worker("readOwn", null));
    if (state.epoch >= epoch) throw new RoslinError("fenced", "A later process has taken this clone over.");
    const claim: JournalRecord = { type: "claimed", epoch, atMs: Date.now() };
    if (!(await worker("claim", claim))) continue;
    applyToJournal(state, claim);
    return state;
  }
}
