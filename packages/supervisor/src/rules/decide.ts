import { listNames } from "@roslin/base";
import { type LedgerEvent, type NodeInfo, type SwarmPause, unsuccessful } from "@roslin/protocol";
import {
  beatenBy,
  type CloneState,
  cloneOf,
  failedPredecessor,
  isLocal,
  isOutsideSample,
  isWaitingToMerge,
  landing,
  NO_HOST,
  namesOf,
  type SwarmState,
  superiorOf,
  topLevel,
} from "@roslin/state";
import { timeLimitPause } from "./admission.ts";
import type { CloneIndex } from "./clone-index.ts";
import { ending, released } from "./endings.ts";
import { isLive } from "./node-index.ts";
import { afterLongOutage } from "./outages.ts";
import { dueAtMs, hasWork, isBeingMoved, type LoadOf, lacksCaller, lacksHost, placements } from "./placement.ts";
import { isAgentAskingUser, isAskingUser } from "./questions.ts";

interface Situation {
  swarm: SwarmState;
  index: CloneIndex;
  /** The index's current clones. */
  clones: CloneState[];
  nodes: readonly NodeInfo[];
  loadOf: LoadOf;
  nowMs: number;
}

type Rule = (situation: Situation) => LedgerEvent[];

/**
 * A request that a lost worker or an ended incarnation left open may have been made, so it is charged in full. An
 * allowance waits for its clone's release, by when the draws in the journal have been recorded.
 */
const chargeLostRequests: Rule = ({ swarm, nodes }) =>
  [...swarm.reservations.values()]
    .filter(
      ({ worker, clone, allowance }) =>
        !cloneOf(swarm, clone).placement || (!allowance && !isLive(nodes, "worker", worker)),
    )
    .map(({ id: reservation, most, allowance }) => ({
      type: "settled",
      reservation,
      spent: { ...(allowance?.each ?? most), estimated: true },
      step: null,
    }));

const reopenForMail: Rule = ({ swarm, clones }) =>
  clones
    .filter((clone) => clone.outcome && !clone.placement && clone.mail.length > clone.cursor)
    .filter((clone) => {
      const senders = [null, superiorOf(swarm, clone)?.spec.name];
      return clone.mail.slice(clone.cursor).some((mail) => mail.type === "message" && senders.includes(mail.from));
    })
    .map((clone) => ({ type: "reopened", clone: clone.spec.name, why: "mail" }));

const stopRemoved: Rule = ({ swarm, clones }) =>
  clones
    .filter(({ outcome, round, removedIn }) => !outcome && removedIn === round)
    .flatMap((clone) => {
      const reason = clone.spec.member ? "its list no longer has it" : "the goal file no longer has it";
      return ending(swarm, clone, unsuccessful("stopped", reason));
    });

const stopLosers: Rule = ({ swarm, clones }) =>
  clones.flatMap((clone) => {
    const winner = clone.outcome ? null : beatenBy(swarm, clone);
    return winner === null ? [] : ending(swarm, clone, unsuccessful("stopped", `${winner} won the race`));
  });

const landPassed: Rule = ({ swarm, clones }) => clones.flatMap((clone) => landing(swarm, clone));

const skipIfBaseFails: Rule = ({ swarm }) =>
  (swarm.baseCheck?.failure ? topLevel(swarm) : [])
    .filter(({ outcome, placement }) => !outcome && !placement)
    .flatMap((clone) => ending(swarm, clone, unsuccessful("skipped", "the workspace fails its check before any work")));

const skipDependants: Rule = ({ swarm, clones }) =>
  clones.flatMap((clone) => {
    const broken = failedPredecessor(swarm, clone);
    return broken
      ? ending(swarm, clone, unsuccessful("skipped", `it starts after ${broken}, which did not succeed`))
      : [];
  });

/**
 * Pauses the clones under a clone whose own time limit is up. A running one is halted first, which makes it due, so
 * this catches it too. `placeOrPause` handles the swarm's time limit.
 */
const pauseLateSubtrees: Rule = ({ swarm, clones, nowMs }) =>
  clones.flatMap((clone) => {
    const pause = !swarm.pause && dueAtMs(swarm, clone) <= nowMs && timeLimitPause(swarm, clone, nowMs);
    if (!pause || pause.limit?.owner === null) return [];
    return [released(clone, { type: "paused", pause })];
  });

/** A clone that is parked until a set time may be waiting for a job, which has gone with its runner and will never report. */
const wakeForLostJobs: Rule = ({ swarm, clones, nodes }) =>
  clones.flatMap((clone) => {
    const { release, sandbox } = clone;
    if (isLocal(swarm) || swarm.pause || release?.type !== "parked" || release.wakeAtMs === null) return [];
    if (isLive(nodes, "runner", sandbox.runner) && !isBeingMoved(clone, nodes)) return [];
    return [released(clone, { type: "halted", command: null })];
  });

const giveUpOnOutage: Rule = ({ swarm }) => afterLongOutage(swarm);

const liftPause: Rule = ({ swarm, nodes, nowMs }) => {
  const isLifted =
    swarm.pause?.cause === "idle" && !lacksHost(swarm, nodes) && !lacksCaller(swarm, nodes) && hasWork(swarm, nowMs);
  return isLifted ? [{ type: "resumed", swarmHost: swarm.swarmHost }] : [];
};

const placeOrPause: Rule = ({ swarm, index, clones, nodes, loadOf, nowMs }) => {
  if (swarm.pause || swarm.unfinished === 0) return [];
  const paused = (pause: SwarmPause): LedgerEvent[] => [{ type: "paused", pause }];

  if (lacksCaller(swarm, nodes)) return paused({ cause: "lost", reason: "the program that has its tools has gone" });
  if (lacksHost(swarm, nodes)) return paused(hostlessPause(swarm));
  const late = timeLimitPause(swarm, null, nowMs);
  if (late) return paused({ cause: "limit", ...late });
  const isQuiescent =
    swarm.outages.size === 0 &&
    index.backlog().next().done &&
    clones.every((clone) => (clone.placement ? isAgentAskingUser(clone) : dueAtMs(swarm, clone) === Infinity));
  if (!isQuiescent) {
    const events = placements(index, nodes, loadOf, nowMs);
    return events.length > 0 ? events : starvation(index, clones);
  }
  if (awaitsUser(clones)) return swarm.stalled ? [] : [{ type: "stalled" }];
  const pause = userPause(swarm, clones);
  if (pause) return paused(pause);
  const waiting = clones.filter((clone) => clone.release?.type === "parked");
  const reason = `every clone is waiting (${listNames(namesOf(waiting), 8)}), so only \`roslin tell\` can wake one`;
  return deadlockNotice(swarm, waiting) ?? paused({ cause: "idle", reason });
};

const RULES = [
  chargeLostRequests,
  reopenForMail,
  stopRemoved,
  stopLosers,
  landPassed,
  skipIfBaseFails,
  skipDependants,
  pauseLateSubtrees,
  wakeForLostJobs,
  giveUpOnOutage,
  liftPause,
  placeOrPause,
];

/**
 * The next records that a swarm's ledger needs, from its state and the live nodes alone. Apply them and ask again,
 * until there are none. It does not matter which event led here.
 */
export function decide(index: CloneIndex, nodes: readonly NodeInfo[], loadOf: LoadOf, nowMs: number): LedgerEvent[] {
  const situation = { swarm: index.swarm, index, clones: index.current(), nodes, loadOf, nowMs };
  for (const rule of RULES) {
    const events = rule(situation);
    if (events.length > 0) return events;
  }
  return [];
}

function awaitsUser(clones: CloneState[]): boolean {
  return clones.some(
    (clone) =>
      isAgentAskingUser(clone) ||
      (!clone.held && clone.release?.type === "parked" && (clone.spec.isChat || isAskingUser(clone))),
  );
}

function starvation(index: CloneIndex, clones: CloneState[]): LedgerEvent[] {
  const { swarm } = index;
  const reason = clones.some(({ placement }) => placement)
    ? null
    : [...clones, ...index.backlog()].find((clone) => clone.queued && dueAtMs(swarm, clone) < Infinity)?.queued;
  return reason && reason !== swarm.starved ? [{ type: "starved", reason }] : [];
}

function hostlessPause({ swarmHost }: SwarmState): SwarmPause {
  return swarmHost === NO_HOST
    ? { cause: "lost", reason: "it has new work, and no command is running it", hasNewWork: true }
    : { cause: "lost", reason: "the worker or runner that ran it has gone" };
}

/** The pause of a swarm that cannot go on because of something that only a user can lift. */
function userPause(swarm: SwarmState, clones: CloneState[]): SwarmPause | null {
  for (const { release, spec } of clones) {
    if (release?.type !== "paused") continue;
    const { reason, limit } = release.pause;
    return { cause: "idle", reason: limit ? reason : `${spec.name}: ${reason}`, limit };
  }
  const held = namesOf(clones.filter((clone) => clone.held));
  if (held.length > 0) return { cause: "idle", reason: `a person paused ${listNames(held, 8)}` };
  if (topLevel(swarm).some((clone) => isOutsideSample(swarm, clone)))
    return { cause: "idle", reason: "its sample is done", isSample: true };
  return null;
}

/** Tells the clones that wait for nothing. One that waits again after that is waiting for its user. */
function deadlockNotice(swarm: SwarmState, waiting: CloneState[]): LedgerEvent[] | null {
  const untold = waiting.filter(
    (clone) =>
      clone.mail.at(-1)?.type !== "deadlock" &&
      !clone.question &&
      !isWaitingToMerge(swarm, clone) &&
      clone.children.every((name) => cloneOf(swarm, name).outcome),
  );
  const id = `deadlock/${untold[0]?.spec.name}/${untold[0]?.mail.length}`;
  return untold.length > 0 ? [{ type: "posted", id, to: namesOf(untold), mail: { type: "deadlock" } }] : null;
}
