import type { JournalEvent, TaskResult } from "../journal.ts";
import type { LedgerEvent } from "../ledger.ts";
import type { Mail } from "../mail.ts";
import type { MemoryRecord } from "../memory.ts";

// A fold that skipped an event would give a false state. The compiler keeps these tables equal to their unions.

const LEDGER: Record<LedgerEvent["type"], true> = {
  created: true,
  claimed: true,
  imported: true,
  paused: true,
  held: true,
  stalled: true,
  starved: true,
  slept: true,
  retried: true,
  queued: true,
  resumed: true,
  limited: true,
  switched: true,
  spawned: true,
  enlisted: true,
  revised: true,
  listed: true,
  placed: true,
  started: true,
  released: true,
  sandboxed: true,
  reached: true,
  entered: true,
  judged: true,
  lined_up: true,
  stepped_aside: true,
  offered: true,
  landed: true,
  base_checked: true,
  rebased: true,
  saved: true,
  posted: true,
  heard: true,
  asked: true,
  answered: true,
  reserved: true,
  drawn: true,
  settled: true,
  ended: true,
  reopened: true,
  dropped: true,
  rested: true,
};

const JOURNAL: Record<JournalEvent["type"], true> = {
  claimed: true,
  imported: true,
  forked: true,
  sandbox_replaced: true,
  began: true,
  copy_opened: true,
  saved: true,
  unsaved: true,
  tested: true,
  merged: true,
  read: true,
  replied: true,
  ran_low: true,
  warned: true,
  compacted: true,
  cleared: true,
  agent_opened: true,
  agent_began: true,
  agent_asked: true,
  asked: true,
  intended: true,
  effects_found: true,
  effects_reported: true,
  abandoned: true,
  ran: true,
  done: true,
  left: true,
};

const TASK_RESULTS: Record<TaskResult["kind"], true> = {
  plain: true,
  set_up: true,
  passed_early: true,
  executed: true,
  job_started: true,
  job_changed: true,
  waited: true,
  woke: true,
  extension_returned: true,
  spawned: true,
  fanned_out: true,
  sent: true,
  instructed: true,
  withheld: true,
  plan_succeeded: true,
  rejected: true,
  reminded: true,
  accepted: true,
  merge_failed: true,
  merge_superseded: true,
  conflict: true,
  turn_ended: true,
};

const MAIL: Record<Mail["type"], true> = {
  message: true,
  hush: true,
  question: true,
  answer: true,
  turn: true,
  compact: true,
  outcome: true,
  paused: true,
  job: true,
  deadlock: true,
};

const MEMORY: Record<MemoryRecord["type"], true> = {
  remembered: true,
  forgotten: true,
  embedded: true,
  cleared: true,
  named: true,
};

/** The name of the record's event if that is not known, and otherwise null. */
export function unknownEventIn(store: string, record: unknown): string | null {
  const { type, kind, mail } = Object(record);
  const unlessIn = (known: object, name: string) => (Object.hasOwn(known, name) ? null : String(name));
  if (store === "ledger") return unlessIn(LEDGER, type);
  if (store === "journal") return type === "done" ? unlessIn(TASK_RESULTS, kind) : unlessIn(JOURNAL, type);
  if (store === "mail") return unlessIn(MAIL, mail?.type);
  return store === "memory" ? unlessIn(MEMORY, type) : null;
}
