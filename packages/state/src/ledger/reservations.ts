import { addSpending, type LedgerRecord, type Spending, scaleSpending, type Verdict } from "@roslin/protocol";
import { leaveOutage } from "./outages.ts";
import { cloneOf, lineage, type Reservation, type SwarmState } from "./state.ts";

// The ledger's fold for what model requests reserve and spend.

type Of<T extends LedgerRecord["type"]> = Extract<LedgerRecord, { type: T }>;

export function reserve(swarm: SwarmState, { id, clone, worker, gate, most, allowance }: Of<"reserved">): void {
  const held = allowance ? { ...allowance, draws: 0, status: "open" as const } : null;
  swarm.reservations.set(id, { clone, worker, gate, most: allowance?.total ?? most, allowance: held });
}

export function draw(swarm: SwarmState, { reservation: id, draws, keeps }: Of<"drawn">): void {
  const reservation = swarm.reservations.get(id);
  const allowance = reservation?.allowance;
  if (!reservation || !allowance) return;
  for (const { number, step, spent } of draws) {
    if (number <= allowance.draws) continue;
    allowance.draws = number;
    reservation.most = addSpending(reservation.most, scaleSpending(spent, -1));
    charge(swarm, reservation, spent, step, { type: "answered" });
  }
  if (keeps) [reservation.most, allowance.each, allowance.status] = [keeps, keeps, "returned"];
}

export function settle(swarm: SwarmState, { reservation: id, spent, step, verdict, secrets }: Of<"settled">): void {
  const reservation = swarm.reservations.get(id);
  if (!reservation) return;
  swarm.reservations.delete(id);
  if (secrets) swarm.secrets = { ...swarm.secrets, ...secrets };
  charge(swarm, reservation, spent, step, verdict);
}

/** The limits that the allowances were granted under have changed. */
export function outdateAllowances(swarm: SwarmState): void {
  for (const { allowance } of swarm.reservations.values())
    if (allowance?.status === "open") allowance.status = "outdated";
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
