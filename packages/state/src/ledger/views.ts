import { formatDuration, listNames, oneLine } from "@roslin/base";
import {
  addressee,
  agentName,
  type CloneView,
  commandsFor,
  displayName,
  type Limits,
  networkModeOf,
  type Pause,
  type QuestionView,
  questionInBrief,
  type Spending,
  type Status,
  type SwarmSummary,
  type SwarmView,
  type Tokens,
} from "@roslin/protocol";
import { awaitedBy, isOutsideSample, isSpentLister } from "./dependencies.ts";
import { realFailures } from "./failures.ts";
import { forecastOf } from "./forecast.ts";
import { hasEntered } from "./judging.ts";
import { isInMergeQueue } from "./merge-queue.ts";
import { describeOutage, waitsOnlyForModel } from "./outages.ts";
import { beatenBy } from "./races.ts";
import { type CloneState, cloneOf, isLocal, leadOf, type SwarmState, subtree, topLevel, workedMs } from "./state.ts";

export function summarize(swarm: SwarmState): SwarmSummary {
  const [oldest] = openQuestions(swarm);
  const total = [...swarm.clones.values()].filter((clone) => !isSpentLister(clone)).length;
  const failed = realFailures(swarm);
  return {
    swarm: swarm.name,
    goal: swarm.spec.name,
    status: swarmStatus(swarm),
    reason: swarm.pause?.reason ?? (swarm.stalled ? whyStalled(swarm) : whyWaiting(swarm)),
    created: new Date(swarm.createdAtMs).toISOString(),
    finished: total - swarm.unfinished,
    total,
    ...costOf(swarm.spent),
    estimated: swarm.spent.estimated,
    kept: [...swarm.clones.values()].some((clone) => clone.sandbox.state === "kept"),
    workspace: swarm.spec.workspace.path,
    file: swarm.spec.origin.file,
    digest: swarm.spec.origin.digest,
    chat: isChat(swarm),
    local: isLocal(swarm),
    answer: oldest?.commands[0] ?? null,
    failures: failed.length,
    failure: failed[0] ? `${failed[0].spec.name}: ${oneLine(failed[0].outcome?.reason ?? "it failed", 300)}` : null,
    ended: swarm.unfinished === 0 ? new Date(swarm.endedAtMs).toISOString() : null,
  };
}

export function openQuestions(swarm: SwarmState): QuestionView[] {
  const views: QuestionView[] = [];
  for (const { spec, question: open } of swarm.clones.values()) {
    if (!open || addressee(open.question) !== null) continue;
    const { number, question } = open;
    const commands = commandsFor(`${swarm.name}/${spec.name}`, number, question);
    views.push({ number, clone: spec.name, ...question, commands });
  }
  return views.sort((a, b) => a.number - b.number);
}

export function whyStalled(swarm: SwarmState): string {
  const askers = openQuestions(swarm).map(({ clone }) => clone);
  if (askers.length === 0) return "it waits for a message";
  return `${listNames(askers, 5)} ${askers.length === 1 ? "waits" : "wait"} for an answer`;
}

/** Why nothing goes on, in a swarm that needs no user. */
function whyWaiting(swarm: SwarmState): string | null {
  const [wait] = waitsOnlyForModel(swarm) ? swarm.outages.values() : [];
  return swarm.starved ?? (wait ? describeOutage(wait) : null);
}

function isChat(swarm: SwarmState): boolean {
  return leadOf(swarm)?.spec.isChat ?? false;
}

export function viewSwarm(swarm: SwarmState, nowMs: number): SwarmView {
  return {
    ...summarize(swarm),
    seconds: workedMs(swarm, nowMs) / 1000,
    resume: resumeCommand(swarm),
    questions: openQuestions(swarm),
    clones: topLevel(swarm)
      .filter((clone) => !isSpentLister(clone))
      .flatMap((clone) => subtree(swarm, clone))
      .map((clone) => viewClone(swarm, clone)),
    forecast: swarm.pause?.isSample ? forecastOf(swarm) : null,
  };
}

/** The view with only one of its clones, or with null all of them. */
export function narrowView(view: SwarmView, clone: string | null): SwarmView {
  if (clone === null) return view;
  const questions = view.questions.filter((question) => question.clone === clone);
  return { ...view, questions, clones: view.clones.filter(({ name }) => name === clone) };
}

function viewClone(swarm: SwarmState, clone: CloneState): CloneView {
  const listening = ["open", "idle", "kept"].includes(clone.sandbox.state);
  return {
    name: clone.spec.name,
    parent: clone.parent,
    ...statusOf(swarm, clone),
    result: clone.outcome?.result ?? null,
    data: clone.outcome?.data ?? null,
    checked: clone.outcome?.checked ?? false,
    judgement: clone.outcome?.judgement ?? null,
    optional: clone.spec.optional,
    item: clone.spec.item,
    group: clone.spec.member?.group ?? null,
    key: clone.spec.member?.key ?? null,
    agent: clone.spec.agent ? agentName(clone.spec.agent) : null,
    pid: clone.placement?.pid ?? null,
    worker: clone.worker && displayName(clone.worker),
    round: clone.round,
    steps: clone.steps,
    ...costOf(clone.spent),
    ports: listening ? clone.spec.sandbox.ports : [],
    hosts: networkModeOf(clone.spec.sandbox) === "host" ? null : [...clone.hosts],
  };
}

/** `usd` is null if any of it has no price, or if nothing has been spent and so no price has been looked up. */
export function costOf({ tokens, usd, unpriced }: Spending): { tokens: Tokens; usd: number | null } {
  return { tokens, usd: unpriced || tokens.input + tokens.output + usd === 0 ? null : usd };
}

function swarmStatus(swarm: SwarmState): Status {
  if (swarm.pause) return "paused";
  if (swarm.stalled) return "waiting";
  if (swarm.unfinished > 0) return !hasBegun(swarm) ? "pending" : whyWaiting(swarm) ? "waiting" : "running";
  const clones = topLevel(swarm);
  const statuses = clones
    .filter((clone) => !clone.spec.optional && beatenBy(swarm, clone) === null)
    .map((clone) => clone.outcome?.status);
  if (statuses.every((status) => status === "succeeded")) return "succeeded";
  return statuses.includes("stopped") ? "stopped" : "failed";
}

function hasBegun(swarm: SwarmState): boolean {
  return [...swarm.clones.values()].some((clone) => clone.epoch > 0);
}

export function statusOf(swarm: SwarmState, clone: CloneState): { status: Status; reason: string | null } {
  const { outcome, release } = clone;
  if (outcome) return { status: outcome.status, reason: outcome.reason };
  if (clone.question && !clone.held) return { status: "waiting", reason: questionInBrief(clone.question.question) };
  const wait = swarm.pause || clone.queued ? undefined : swarm.outages.get(clone.spec.name);
  if (wait) return { status: "waiting", reason: describeOutage(wait) };
  if (clone.placement) return { status: "running", reason: null };
  if (clone.held) return { status: "paused", reason: "a person paused it" };
  if (release?.type === "paused") return { status: "paused", reason: release.pause.reason };
  if (clone.queued && !swarm.pause) return { status: clone.epoch > 0 ? "waiting" : "pending", reason: clone.queued };
  if (release?.type === "parked") return { status: "waiting", reason: whyParked(swarm, clone) };
  if (swarm.pause && clone.epoch > 0) {
    const command = release?.type === "halted" ? release.command : null;
    return { status: "paused", reason: command && `interrupted during \`${oneLine(command, 120)}\`` };
  }
  if (release?.type === "crashed") return { status: "pending", reason: "restarting after a crash" };
  if (isOutsideSample(swarm, clone)) return { status: "pending", reason: "it is not in the sample" };
  const names = awaitedBy(swarm, clone);
  if (names.length > 0) return { status: "pending", reason: `starts after ${listNames(names, 5)}` };
  return { status: "pending", reason: swarm.pause ? null : "as many are running as the limit `parallel` allows" };
}

function whyParked(swarm: SwarmState, clone: CloneState): string | null {
  if (hasEntered(swarm, clone)) return "for its race to be judged";
  if (isInMergeQueue(swarm, clone)) return "for its turn to merge";
  const working = clone.children.filter((name) => !swarm.clones.get(name)?.outcome);
  return working.length > 0 ? `for ${listNames(working, 5)}` : null;
}

/** The command that lifts a pause: the swarm's own, or that of one of its clones. */
export function resumeCommand(swarm: SwarmState, pause: Pause | null = swarm.pause): string | null {
  if (!pause) return null;
  const { limit } = pause;
  const whole = `roslin ${isChat(swarm) ? "chat" : "resume"} ${swarm.name}`;
  if (!limit) return whole;
  const command = limit.owner === null ? whole : `roslin resume ${swarm.name}/${limit.owner}`;
  const { key, suggested } = raisedLimit(limit);
  return `${command} --limit ${key}=${suggested}`;
}

/** A limit's name and twice its value, as `--limit` takes them. */
export function raisedLimit({ key, value }: NonNullable<Pause["limit"]>): { key: string; suggested: string } {
  const doubled = key === "usd" ? Number((value * 2).toPrecision(3)) : value * 2;
  return key === "timeMs" ? { key: "time", suggested: formatDuration(doubled) } : { key, suggested: String(doubled) };
}

/** Why a resume that raises no limit would leave a swarm, or one clone, paused just as it is. Null if it would not. */
export function whyStillPaused(swarm: SwarmState, clone: string | null, raised: Partial<Limits> = {}): string | null {
  const release = clone === null ? null : cloneOf(swarm, clone).release;
  const pause = release?.type === "paused" && release.pause.limit ? release.pause : swarm.pause;
  if (!pause?.limit || pause.limit.key in raised) return null;
  // Clones that a user has paused can go on, whatever limit another clone has reached.
  const members = clone === null ? [...swarm.clones.values()] : subtree(swarm, cloneOf(swarm, clone));
  const isAtLimit = ({ release }: CloneState) => release?.type === "paused" && release.pause.limit;
  const canGoOn = (each: CloneState) =>
    !each.outcome && !isAtLimit(each) && (each.held || each.release?.type === "paused");
  if (swarm.pause?.cause !== "limit" && members.some(canGoOn)) return null;
  if (clone !== null && pause === swarm.pause && swarm.pause.cause !== "limit") return null;
  const command = resumeCommand(swarm, pause);
  return `${clone ?? swarm.name} cannot go on: ${pause.reason}. Raise the limit with: ${command}`;
}
