import type { Judgement, MergeTurn, RaceEntry } from "@roslin/protocol";
import { type CloneState, cloneOf, type Race, type SwarmState } from "./state.ts";

// The ledger's fold for judged races. A racer that has passed its check enters, and waits. When all have entered or
// are out, one is chosen, and only that one joins the merge queue. If it then fails, the others are judged again.

/** The race that has to choose this clone before it may merge, if there is one. */
export function raceToEnter(swarm: SwarmState, { spec }: CloneState): Race | null {
  const race = spec.judge === undefined ? undefined : swarm.races.get(spec.race ?? "");
  return race && race.chosen?.clone !== spec.name ? race : null;
}

export function hasEntered(swarm: SwarmState, { spec }: CloneState): boolean {
  return swarm.races.get(spec.race ?? "")?.entries.has(spec.name) ?? false;
}

/** What a racer that has entered is to do. The first of them does the judging. */
export function turnInRace(swarm: SwarmState, race: Race, { spec }: CloneState): MergeTurn {
  const entries = finalEntries(swarm, race);
  return entries[0]?.clone === spec.name ? { type: "judge", entries } : { type: "wait" };
}

export function enter(swarm: SwarmState, { clone, own, head, result }: RaceEntry): void {
  const race = swarm.races.get(cloneOf(swarm, clone).spec.race ?? "");
  race?.entries.set(clone, { clone, own, head, result });
  if (race) advance(swarm, race);
}

export function applyJudgement(swarm: SwarmState, { winner, reasons }: Judgement): void {
  const race = swarm.races.get(cloneOf(swarm, winner).spec.race ?? "");
  if (race) choose(swarm, race, winner, reasons);
}

/** Takes back a racer's entry, because it has ended or gone back to work. Only a failure undoes the choice of it. */
export function withdraw(swarm: SwarmState, { spec, outcome }: CloneState): void {
  const race = swarm.races.get(spec.race ?? "");
  if (!race) return;
  race.entries.delete(spec.name);
  if (race.chosen?.clone === spec.name && outcome && race.winner === null) race.chosen = null;
  advance(swarm, race);
}

export function notePause(swarm: SwarmState, clone: CloneState): void {
  const race = raceToEnter(swarm, clone);
  if (race && !race.entries.has(clone.spec.name)) advance(swarm, race);
}

/** Why a judge has chosen the winner of this clone's race, if one has. */
export function judgementOf(swarm: SwarmState, { spec }: CloneState): string | null {
  return swarm.races.get(spec.race ?? "")?.chosen?.reasons ?? null;
}

/** The entries to choose among. There are none while a racer still works, or once one is chosen. */
function finalEntries(swarm: SwarmState, { racers, entries, chosen }: Race): RaceEntry[] {
  const isOver = racers.every((name) => entries.has(name) || isOut(cloneOf(swarm, name)));
  return isOver && !chosen ? racers.flatMap((name) => entries.get(name) ?? []) : [];
}

/** A racer that is stuck, or at a limit of its own, must not keep the others waiting for a user. */
function isOut({ outcome, release }: CloneState): boolean {
  if (release?.type !== "paused") return outcome !== null;
  const { limit } = release.pause;
  return !limit || limit.key === "steps" || limit.owner !== null;
}

function advance(swarm: SwarmState, race: Race): void {
  const [first, rival] = finalEntries(swarm, race);
  if (first && rival) cloneOf(swarm, first.clone).mail.push({ type: "turn" });
  else if (first) choose(swarm, race, first.clone, null);
}

function choose(swarm: SwarmState, race: Race, clone: string, reasons: string | null): void {
  race.chosen = { clone, reasons };
  race.entries.delete(clone);
  cloneOf(swarm, clone).mail.push({ type: "turn" });
}
