import { hasCode, RoslinError } from "@roslin/base";
import type { Session } from "@roslin/daemon";
import type { LedgerRecord } from "@roslin/protocol";
import { applyToLedger, type SwarmState } from "@roslin/state";

/** The state that a whole ledger leads to. It shares no object with `records`, which the fold would change. */
export function foldLedger(records: LedgerRecord[]): SwarmState {
  const state = structuredClone(records).reduce<SwarmState | null>(applyToLedger, null);
  if (!state) throw new RoslinError("not_found", "That swarm has been removed.");
  return state;
}

export function stateUnlessDamaged(session: Session, key: string): Promise<SwarmState | null> {
  return session.state(key).catch((error) => (hasCode(error, "corrupt") ? null : Promise.reject(error)));
}

export async function collect<T>(items: AsyncIterable<T>): Promise<T[]> {
  const all: T[] = [];
  for await (const item of items) all.push(item);
  return all;
}
