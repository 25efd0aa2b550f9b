import { addSpending, amountOf, NOTHING_SPENT, type Spending, scaleSpending, type Verdict } from "@roslin/protocol";
import { leaveOutage } from "./outages.ts";
import { cloneOf, lineage, type RecordOf, type Reservation, type SwarmState } from "./state.ts";

// The ledger's fold for what model requests reserve and spend.

const MEASURES = ["tokens", "usd"] as const;

export function nothingReserved(): SwarmState["reserved"] {
  return { total: amountOf(NOTHING_SPENT), costliest: amountOf(NOTHING_SPENT) };
}

export function reserve(swarm: SwarmState, record: RecordOf<"reserved">): void {
  const { id, clone, worker, gate, most, uncached, allowance } = record;
  const held = allowance ? { ...allowance, draws: 0, status: "open" as const } : null;
  const reservation = { id, clone, worker, gate, most: NOTHING_SPENT, uncached, allowance: held };
  swarm.reservations.set(id, reservation);
  cloneOf(swarm, clone).reservations.push(reservation);
  if (allowance) swarm.allowances.add(id);
  hold(swarm, reservation, allowance?.total ?? most);
  const [{ costliest }, each] = [swarm.reserved, amountOf(allowance?.each ?? most)];
  for (const key of MEASURES) costliest[key] = Math.max(costliest[key], each[key]);
}

export function draw(swarm: SwarmState, { reservation: id, draws, keeps }: RecordOf<"drawn">): void {
  const reservation = swarm.reservations.get(id);
  const allowance = reservation?.allowance;
  if (!reservation || !allowance) return;
  for (const { number, step, spent } of draws) {
    if (number <= allowance.draws) continue;
    allowance.draws = number;
    hold(swarm, reservation, addSpending(reservation.most, scaleSpending(spent, -1)));
    charge(swarm, reservation, spent, step, { type: "answered" });
  }
  if (!keeps) return;
  hold(swarm, reservation, keeps);
  [allowance.each, allowance.status] = [keeps, "returned"];
  swarm.allowances.delete(id);
}

export function settle(
  swarm: SwarmState,
  { reservation: id, spent, step, verdict, secrets }: RecordOf<"settled">,
): void {
  const reservation = swarm.reservations.get(id);
  if (!reservation) return;
  const clone = cloneOf(swarm, reservation.clone);
  clone.reservations = clone.reservations.filter((each) => each !== reservation);
  swarm.reservations.delete(id);
  swarm.allowances.delete(id);
  hold(swarm, reservation, NOTHING_SPENT);
  // A sum of dollars gathers rounding errors.
  if (swarm.reservations.size === 0) swarm.reserved = nothingReserved();
  if (secrets) swarm.secrets = { ...swarm.secrets, ...secrets };
  charge(swarm, reservation, spent, step, verdict);
}

/** The limits that the allowances were granted under have changed. */
export function outdateAllowances(swarm: SwarmState): void {
  for (const { allowance } of swarm.reservations.values())
    if (allowance?.status === "open") allowance.status = "outdated";
}

function hold({ reserved }: SwarmState, reservation: Reservation, most: Spending): void {
  const [before, after] = [amountOf(reservation.most), amountOf(most)];
  for (const key of MEASURES) reserved.total[key] += after[key] - before[key];
  reservation.most = most;
}

function charge(
  swarm: SwarmState,
  { clone: name, gate }: Reservation,
  spent: Spending,
  step: number | null,
  verdict: Verdict | undefined,
): void {
  const clone = cloneOf(swarm, name);
  if (verdict && (verdict.type !== "failed" || verdict.hasResponded)) swarm.responders.add(gate);
  if (verdict?.type === "answered") {
    leaveOutage(swarm, clone);
    swarm.outSinceMs.delete(gate);
  }
  clone.steps = Math.max(clone.steps, step ?? 0);
  clone.spent = addSpending(clone.spent, spent);
  swarm.spent = addSpending(swarm.spent, spent);
  for (const owner of lineage(swarm, clone)) owner.subtreeSpent = addSpending(owner.subtreeSpent, spent);
}
