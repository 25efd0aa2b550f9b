import {
  type Allowance,
  type Bookmark,
  type Drawn,
  type JournalRecord,
  type LedgerEvent,
  NOTHING_SPENT,
  type Spending,
  scaleSpending,
} from "@roslin/protocol";
import type { CloneState, SwarmState } from "@roslin/state";
import { type Balance, clonesUnder, LOW, reservationsUnder, stepLimitOf, timersAbove } from "./accounts.ts";

// The supervisor learns late what is drawn on an allowance. So allowances exist only while an account could pay all
// that is reserved under it and still be far from its limit. Until then, no decision depends on the exact sum.

/** A request may be this much costlier than the first of its allowance, since the conversation grows. */
const GROWTH = 1.25;
/** An allowance is worth at most this many of its costliest requests. */
const LARGEST = 64;

/** The allowance to grant with a request for the turn `step`, if the clone is far from every limit. */
export function allowanceFor(
  swarm: SwarmState,
  clone: CloneState,
  { step, most, journal }: { step: number; most: Spending; journal: Bookmark },
  accounts: Balance[],
  nowMs: number,
): Allowance | undefined {
  // A user's message resets a chat's count of steps, and a reply ends a clone's outage. Both have to be recorded on time.
  if (clone.spec.isChat || swarm.outages.has(clone.spec.name)) return undefined;
  const each = scaleSpending(most, GROWTH);
  const sizes = accounts.map((account) => {
    const room = roomIn(swarm, account, each);
    // Half of the room is shared out, which leaves as much for clones that have yet to be spawned.
    const share = Math.min(room / (2 * clonesUnder(swarm, account.owner)), room - account.reserved);
    return share > 0 ? share / account.of(each) : 0;
  });
  const size = Math.min(LARGEST, ...sizes);
  const lastStep = stepLimitOf(swarm, clone).firstLow;
  const forMs = Math.min(...timersAbove(swarm, clone, nowMs).map(({ left, value }) => left - value * LOW.share));
  if (size < 1 || lastStep <= step || forMs <= 0) return undefined;
  return { total: scaleSpending(each, size), each, lastStep, journal, ...(forMs < Infinity && { forMs }) };
}

/** The allowances under each account that a request of `most` would bring near its limit. */
export function allowancesNearLimits(swarm: SwarmState, accounts: Balance[], most: Spending): string[] {
  const near = accounts.filter((account) => account.reserved + account.of(most) >= roomIn(swarm, account, most));
  return near.flatMap(({ owner }) =>
    owner
      ? reservationsUnder(swarm, owner).flatMap(({ id }) => (swarm.allowances.has(id) ? id : []))
      : [...swarm.allowances],
  );
}

/** What can be spent before a warning is due, or before any reply has to be shortened. */
function roomIn(swarm: SwarmState, account: Balance, most: Spending): number {
  const { left, value, of, costliest } = account;
  const requests = Math.max(LOW.requests, clonesUnder(swarm, account.owner));
  return left - Math.max(value * LOW.share, requests * Math.max(of(most), costliest));
}

/** The records for what the ledger does not have yet. News comes more than once, and can come after the settlement. */
export function drawnEvents(swarm: SwarmState, news: Drawn[]): LedgerEvent[] {
  const counts = new Map<string, number>();
  return news.flatMap(({ reservation, draws: all, openSinceMs, keeps }) => {
    const allowance = swarm.reservations.get(reservation)?.allowance;
    if (!allowance) return [];
    const known = counts.get(reservation) ?? allowance.draws;
    const draws = all.filter(({ number }) => number > known);
    counts.set(reservation, draws.at(-1)?.number ?? known);
    return draws.length > 0 || openSinceMs ? { type: "drawn" as const, reservation, draws, openSinceMs, keeps } : [];
  });
}

/**
 * Accounts for an allowance whose worker has gone, from the journal. A worker stores each draw there before it makes
 * the next request, so only one request can be missing. If the clone may have been making that, the allowance stays
 * open, and is charged for it as any lost request is.
 */
export function afterLoss(swarm: SwarmState, reservation: string, news: Drawn[], last: JournalRecord | null) {
  const own = news.filter((each) => each.reservation === reservation);
  const isBetweenTurns =
    last?.type === "intended" || last?.type === "left" || (last?.type === "replied" && last.tasks.length > 0);
  const events = drawnEvents(swarm, own);
  if (own.length > 0 && isBetweenTurns) events.push({ type: "settled", reservation, spent: NOTHING_SPENT, step: null });
  return events;
}
