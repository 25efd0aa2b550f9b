import type { Tokens } from "../conversation.ts";
import { listNames } from "../names.ts";
import { formatDuration } from "../notation.ts";
import type { Outcome, Pause } from "../outcome.ts";
import type { Limits, Port } from "../spec.ts";
import { oneLine } from "../text.ts";
import type { Spending } from "./events.ts";
import { type CloneState, predecessors, type SwarmState, subtree, topLevel, workedMs } from "./state.ts";

export type Status = "pending" | "running" | "waiting" | "paused" | Outcome["status"];

/** A swarm's line in a list. Like the views below, it is public JSON: fields may be added, never changed. */
export interface SwarmSummary {
  swarm: string;
  goal: string;
  status: Status;
  reason: string | null;
  created: string;
  finished: number;
  total: number;
  tokens: Tokens;
  usd: number | null;
  estimated: boolean;
  /** Some of its sandboxes are still running, because of `keep`. */
  kept: boolean;
}

export interface SwarmView extends SwarmSummary {
  seconds: number;
  workspace: string | null;
  /** For a paused swarm, the command that lets it go on. */
  resume: string | null;
  clones: CloneView[];
}

export interface CloneView {
  name: string;
  parent: string | null;
  status: Status;
  reason: string | null;
  result: string | null;
  checked: boolean;
  optional: boolean;
  item: string | null;
  pid: number | null;
  worker: string | null;
  round: number;
  steps: number;
  tokens: Tokens;
  usd: number | null;
  /** The ports that its sandbox publishes now. */
  ports: Port[];
}

export function summarize(swarm: SwarmState): SwarmSummary {
  return {
    swarm: swarm.name,
    goal: swarm.spec.name,
    status: swarmStatus(swarm),
    reason: swarm.pause?.reason ?? null,
    created: new Date(swarm.createdAtMs).toISOString(),
    finished: swarm.clones.size - swarm.unfinished,
    total: swarm.clones.size,
    ...cost(swarm.spent),
    estimated: swarm.spent.estimated,
    kept: [...swarm.clones.values()].some((clone) => clone.sandbox.state === "kept"),
  };
}

export function viewSwarm(swarm: SwarmState, nowMs: number): SwarmView {
  return {
    ...summarize(swarm),
    seconds: workedMs(swarm, nowMs) / 1000,
    workspace: swarm.spec.workspace.path,
    resume: swarm.pause && resumeCommand(swarm.name, swarm.pause),
    clones: topLevel(swarm)
      .flatMap((clone) => subtree(swarm, clone))
      .map((clone) => viewClone(swarm, clone)),
  };
}

function viewClone(swarm: SwarmState, clone: CloneState): CloneView {
  const listening = ["open", "idle", "kept"].includes(clone.sandbox.state);
  return {
    name: clone.spec.name,
    parent: clone.parent,
    ...standing(swarm, clone),
    result: clone.outcome?.result ?? null,
    checked: clone.outcome?.checked ?? false,
    optional: clone.spec.optional,
    item: clone.spec.item,
    pid: clone.placement?.pid ?? null,
    worker: clone.worker,
    round: clone.round,
    steps: clone.steps,
    ...cost(clone.spent),
    ports: listening ? clone.spec.sandbox.ports : [],
  };
}

/** With nothing spent, no price has been looked up, so the cost is not known to be known. */
function cost({ tokens, usd, unpriced }: Spending): { tokens: Tokens; usd: number | null } {
  return { tokens, usd: unpriced || tokens.input + tokens.output === 0 ? null : usd };
}

function swarmStatus(swarm: SwarmState): Status {
  if (swarm.pause) return "paused";
  if (swarm.unfinished > 0) return hasBegun(swarm) ? "running" : "pending";
  const clones = topLevel(swarm);
  const statuses = clones.filter((clone) => !clone.spec.optional).map((clone) => clone.outcome?.status);
  if (statuses.every((status) => status === "succeeded")) return "succeeded";
  return statuses.includes("stopped") ? "stopped" : "failed";
}

function hasBegun(swarm: SwarmState): boolean {
  return [...swarm.clones.values()].some((clone) => clone.epoch > 0);
}

function standing(swarm: SwarmState, clone: CloneState): { status: Status; reason: string | null } {
  const { outcome, release } = clone;
  if (outcome) return { status: outcome.status, reason: outcome.reason };
  if (clone.placement) return { status: "running", reason: null };
  if (release?.type === "paused") return { status: "paused", reason: release.pause.reason };
  if (release?.type === "parked") return { status: "waiting", reason: null };
  if (swarm.pause && clone.epoch > 0) {
    const command = release?.type === "halted" ? release.command : null;
    return { status: "paused", reason: command && `interrupted during \`${oneLine(command, 120)}\`` };
  }
  if (release?.type === "crashed") return { status: "pending", reason: "restarting after a crash" };
  const awaited = predecessors(swarm, clone).filter((other) => !other.outcome);
  const names = awaited.map((other) => other.spec.name);
  if (names.length > 0) return { status: "pending", reason: `starts after ${listNames(names, 5)}` };
  return { status: "pending", reason: swarm.pause ? null : "waiting for a free slot" };
}

const LIMIT_KEYS: Partial<Record<keyof Limits, string>> = { timeMs: "time" };

function resumeCommand(swarm: string, { limit }: Pause): string {
  if (!limit) return `roslin resume ${swarm}`;
  const target = limit.owner === null ? swarm : `${swarm}/${limit.owner}`;
  const doubled = limit.key === "usd" ? Number((limit.value * 2).toPrecision(3)) : limit.value * 2;
  const value = limit.key === "timeMs" ? formatDuration(doubled) : doubled;
  return `roslin resume ${target} --limit ${LIMIT_KEYS[limit.key] ?? limit.key}=${value}`;
}
