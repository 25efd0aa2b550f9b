import type { JournalEvent, JournalState } from "@roslin/protocol";
import { type Clone, leave } from "./clone.ts";
import { readMail } from "./mail.ts";

/** A wait that is longer than this is not worth a process. */
const PARK_AFTER_MS = 1000;

export function workingChildren({ children }: JournalState): string[] {
  return [...children].flatMap(([name, report]) => (report === null ? [name] : []));
}

/** Waits a moment for mail, and otherwise parks. The supervisor runs the clone again for mail, or at `wakeAtMs`. */
export async function idle(clone: Clone, wakeAtMs: number | null): Promise<JournalEvent> {
  const leftMs = (wakeAtMs ?? Infinity) - clone.now();
  const mail = await readMail(clone, Math.min(PARK_AFTER_MS, leftMs));
  if (mail) return mail;
  if (leftMs <= PARK_AFTER_MS) return { type: "read", cursor: clone.journal.state.cursor, notes: [] };
  return leave(clone, { type: "parked", wakeAtMs });
}
