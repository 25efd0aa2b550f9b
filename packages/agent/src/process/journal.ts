import { RoslinError } from "@roslin/base";
import type { Caller, JournalRecord } from "@roslin/protocol";
import { applyToJournal, emptyJournal, type JournalState } from "@roslin/state";
import type { WorkerLink } from "./link.ts";

/** Folds a clone's own journal and claims it. From then on, the appends of any earlier life fail. */
export async function claimJournal(worker: Caller<WorkerLink>, clone: string, epoch: number): Promise<JournalState> {
  const state = emptyJournal();
  // A first life expects no records. And an earlier life that is not quite dead can get one in after the reading.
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
export async function readJournal(worker: Caller<WorkerLink>, clone: string, count: number): Promise<JournalState> {
  const state = emptyJournal();
  for await (const record of recordsOf(worker, clone, true)) if (state.count < count) applyToJournal(state, record);
  return state;
}

async function* recordsOf(worker: Caller<WorkerLink>, clone: string, anew: boolean): AsyncGenerator<JournalRecord> {
  let page = await worker("read", { clone, anew });
  for (; page.length > 0; page = await worker("read", { clone, anew: false })) yield* page;
}
