import type { Clone } from "@roslin/agent";
import type { Records } from "@roslin/bus";
import {
  applyToJournal,
  emptyJournal,
  hasCode,
  type JournalEvent,
  type JournalRecord,
  type JournalState,
  RoslinError,
} from "@roslin/protocol";

/** Folds a journal and claims it. From then on, the appends of any earlier life fail. */
export async function openJournal(records: Records<JournalRecord>, epoch: number): Promise<Clone["journal"]> {
  const state = emptyJournal();
  const append = async (event: JournalEvent) => {
    const record = { ...event, atMs: Date.now() };
    await records.append([record]);
    applyToJournal(state, record);
  };
  for (;;) {
    for await (const record of records.read()) applyToJournal(state, record);
    if (state.epoch >= epoch) throw new RoslinError("fenced", "A later process has taken this clone over.");
    try {
      await append({ type: "claimed", epoch });
      return { state, append };
    } catch (error) {
      // An earlier life that is not quite dead got a record in first. Read that too, and claim again.
      if (!hasCode(error, "fenced")) throw error;
    }
  }
}

/** Another clone's journal, as it stood after `count` records. */
export async function readJournal(records: Records<JournalRecord>, count: number): Promise<JournalState> {
  const state = emptyJournal();
  for await (const record of records.read()) if (state.count < count) applyToJournal(state, record);
  return state;
}
