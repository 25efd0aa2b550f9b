import { RoslinError } from "@roslin/base";
import type { STORAGE_VERSION } from "../codec.ts";
import type { RecordedFrame } from "../commands.ts";
import type { JournalRecord } from "../journal.ts";
import type { LedgerRecord } from "../ledger.ts";
import type { Letter } from "../mail.ts";
import type { MemoryRecord } from "../memory.ts";
import { fromFormat1 } from "./format-1.ts";
import { unknownEventIn } from "./known-events.ts";

/** What each store holds. */
export interface StoredRecords {
  ledger: LedgerRecord;
  journal: JournalRecord;
  mail: Letter;
  memory: MemoryRecord;
  terminal: RecordedFrame;
}

export type StoreName = keyof StoredRecords;

/**
 * Pure functions from the records of one storage format to those of the next. A store that is left out did not change.
 * Each maps one record to one record, because the ids of effects and questions are positions in a journal.
 */
type Migration = { [Store in StoreName]?: (record: never) => object };

/** Entry N turns format N into format N + 1. Its type fails to compile if the last format lacks an entry. */
const MIGRATIONS = [{}, fromFormat1] as const satisfies Migration[] & { length: typeof STORAGE_VERSION };

/** A record of storage format `version`, in the current shape. Throws `corrupt` for an event that is not known. */
export function migrate<Store extends StoreName>(store: Store, stored: unknown, version: number): StoredRecords[Store] {
  let record = stored;
  try {
    for (const migration of MIGRATIONS.slice(version) as Migration[])
      record = migration[store]?.(record as never) ?? record;
  } catch (cause) {
    throw new RoslinError("corrupt", `It is not a ${store} record of format ${version}.`, { cause });
  }
  const unknown = unknownEventIn(store, record);
  if (unknown === null) return record as StoredRecords[Store];
  throw new RoslinError("corrupt", `It holds the ${store} event "${unknown}", which this Roslin does not know.`);
}
