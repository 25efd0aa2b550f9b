import {
  clip,
  formatDuration,
  formatTokens,
  formatUsd,
  listNames,
  oneLine,
  plural,
  Redactor,
  sanitize,
} from "@roslin/base";
import { type Notification, questionVerb, type SwarmSummary } from "@roslin/protocol";
import {
  type CloneState,
  namesOf,
  openQuestions,
  realFailures,
  resultOwner,
  resumeCommand,
  type SwarmState,
  summarize,
  workedMs,
} from "@roslin/state";

/** A message names this many clones, and counts the rest. */
const SHOWN = 5;
const QUOTED_CHARS = 600;

/** A cursor into a swarm's news: the numbers of its last question and pause, and the time of its last end. */
export interface Told {
  questions: number;
  pauses: number;
  endedAtMs: number;
}

export const NOTHING_TOLD: Told = { questions: 0, pauses: 0, endedAtMs: 0 };

/** The cursor at a swarm's newest news. Its end counts once it has come to rest. */
export function cursorOf(swarm: SwarmState, told: Told): Told {
  const endedAtMs = swarm.rested && swarm.unfinished === 0 ? swarm.endedAtMs : told.endedAtMs;
  return { questions: swarm.questions, pauses: swarm.pauses, endedAtMs };
}

interface Draft extends Pick<Notification, "event" | "commands"> {
  clones: string[];
  lines: string[];
}

/** What has happened between two cursors and still holds, as at most one message of each kind. */
export function compose(swarm: SwarmState, from: Told, to: Told, nowMs: number): Notification[] {
  const summary = summarize(swarm);
  const drafts = [
    to.questions > from.questions && questions(swarm, from.questions),
    to.pauses > from.pauses && pauses(swarm, from.pauses),
    to.endedAtMs !== from.endedAtMs && ending(swarm, summary),
  ];
  const redactor = new Redactor(Object.values(swarm.secrets));
  return drafts.flatMap((draft) => {
    if (!draft) return [];
    const { event, clones, lines, commands } = draft;
    const text = [...lines, describeCost(summary, workedMs(swarm, nowMs)), "", ...commands].join("\n");
    const clone = clones.length === 1 ? (clones[0] ?? null) : null;
    return { event, swarm: swarm.name, clone, status: summary.status, text: sanitize(redactor.text(text)), commands };
  });
}

function questions(swarm: SwarmState, after: number): Draft | null {
  const open = openQuestions(swarm).filter(({ number }) => number > after);
  if (open.length === 0) return null;
  const shown = open.slice(0, SHOWN);
  const lines = shown.map(
    (each) => `${swarm.name}/${each.clone} ${questionVerb(each)}: ${clip(each.text, QUOTED_CHARS)}`,
  );
  const more = open.length - shown.length;
  return {
    event: "question",
    clones: open.map(({ clone }) => clone),
    lines:
      more > 0
        ? [...lines, `${plural(more, "other clone")} also ${more === 1 ? "waits" : "wait"} for an answer.`]
        : lines,
    commands: [...shown.flatMap(({ commands }) => commands), ...(more > 0 ? [`roslin ps ${swarm.name}`] : [])],
  };
}

function pauses(swarm: SwarmState, after: number): Draft | null {
  const pauseOf = ({ release }: CloneState) => (release?.type === "paused" ? release.pause : null);
  const paused = [...swarm.clones.values()].filter((clone) => clone.pauseNumber > after && pauseOf(clone));
  const clones = namesOf(paused);
  const [first] = paused;
  const own = first && pauseOf(first);
  const who = `${plural(clones.length, "clone")} of ${swarm.name} ${clones.length === 1 ? "is" : "are"} paused: ${listNames(clones, SHOWN)}`;
  // A pause that only waits for an answer has been told as its question.
  const pause = swarm.pause?.isStall ? null : swarm.pause;
  if (pause) {
    const lines = [`${swarm.name} is paused: ${clip(pause.reason, QUOTED_CHARS)}`, ...(clones.length > 1 ? [who] : [])];
    return { event: "paused", clones, lines, commands: [resumeCommand(swarm) ?? ""] };
  }
  if (!own) return null;
  const command = resumeCommand(swarm, own) ?? "";
  return {
    event: "paused",
    clones,
    lines: [who, `${clones[0]}: ${clip(own.reason, QUOTED_CHARS)}`],
    commands: [command],
  };
}

function ending(swarm: SwarmState, { status, total }: SwarmSummary): Draft {
  const { name, spec, groups } = swarm;
  const failed = realFailures(swarm);
  const failures = failed
    .slice(0, SHOWN)
    .map(({ spec, outcome }) => `${spec.name}: ${oneLine(outcome?.reason ?? "", 200)}`);
  const result = swarm.clones.get(resultOwner(swarm) ?? "")?.outcome?.result;
  const lists = [...groups.values()].map(({ spec, members, failed }) =>
    members.size === 0
      ? `${spec.name}: no ${spec.onlyNew ? "new " : ""}items.`
      : `${spec.name}: ${members.size - failed.size} of ${plural(members.size, "item")} succeeded.`,
  );
  const tally = failed.length > 0 ? `: ${failed.length} of ${plural(total, "clone")} failed` : "";
  return {
    event: "ended",
    clones: [],
    lines: [
      `${name} ${status === "stopped" ? "was stopped" : status}${tally}.`,
      ...lists.slice(0, SHOWN),
      ...failures,
      ...(result ? [clip(result, QUOTED_CHARS)] : []),
    ],
    commands: [
      `roslin ${spec.workspace.origin === null ? "ps" : "wait"} ${name}`,
      `roslin ${groups.size > 0 ? "results" : "diff"} ${name}`,
      ...(status === "succeeded" ? [] : [`roslin resume ${name} --failed`]),
    ],
  };
}

function describeCost({ tokens, usd }: SwarmSummary, ms: number): string {
  const count = `${formatTokens(tokens.input + tokens.output)} tokens`;
  return `Cost: ${usd === null ? count : `${formatUsd(usd)} for ${count}`}, in ${formatDuration(ms)} of work.`;
}
