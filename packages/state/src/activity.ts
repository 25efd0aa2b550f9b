import { clip, oneLine } from "@roslin/base";
import { amountOf, isFromUser, type LedgerRecord, type LogLine, questionInBrief } from "@roslin/protocol";
import { cloneOf, type SwarmState, superiorOf } from "./ledger/state.ts";

/**
 * `alive` is the time in which a clone has a process, and contains `model` and `command`. `waiting` is the time between
 * two processes.
 */
export type SpanKind = "alive" | "model" | "command" | "waiting";

/** From one time to another, or to the present. */
export type Span = [fromMs: number, toMs: number | null];

export interface Marker {
  kind: "message" | "question" | "restart";
  atMs: number;
  text: string;
}

/** One clone's row of the timeline. */
export interface Lane {
  spans: Record<SpanKind, Span[]>;
  marks: Marker[];
}

/** All that a swarm had spent by then, and its limits at that time. */
export interface SpendingSample {
  atMs: number;
  tokens: number;
  usd: number;
  limits: { tokens: number | null; usd: number | null };
}

/** What a user has told some clones, and the number of that letter in the mailbox of each. */
export interface SentInstruction {
  text: string;
  letters: [clone: string, number: number][];
}

interface Track extends Lane {
  /** Goes up with each change of the lane. */
  version: number;
  command: string | null;
  lastMs: number;
}

/**
 * What each clone did when: a fold over a swarm's ledger and its log. The two are read apart, in no common order, so
 * each kind of span comes from only one of them.
 */
export class Activity {
  readonly tracks = new Map<string, Track>();
  readonly readings: SpendingSample[] = [];
  readonly instructions: SentInstruction[] = [];
  private readonly requesters = new Map<string, string>();

  /** `record` must have been applied to `swarm` already. */
  takeRecord(record: LedgerRecord, swarm: SwarmState): void {
    const { atMs } = record;
    const mark = (clone: string, kind: Marker["kind"], text: string) =>
      this.touch(clone, atMs).marks.push({ kind, atMs, text: oneLine(text, 160) });
    switch (record.type) {
      case "placed":
        close(this.touch(record.clone, atMs), "waiting", atMs);
        open(this.touch(record.clone, atMs), "alive", atMs);
        break;
      case "released": {
        const track = this.touch(record.clone, atMs);
        const wasAlive = close(track, "alive", atMs);
        if (record.release) open(track, "waiting", atMs);
        const clone = swarm.clones.get(record.clone);
        const wasMoved = wasAlive && record.release?.type === "halted" && !swarm.pause && !clone?.held;
        if (record.release?.type === "crashed") mark(record.clone, "restart", "Its process crashed");
        else if (wasMoved) mark(record.clone, "restart", "It had to leave its worker or runner");
        break;
      }
      case "reserved":
        this.requesters.set(record.id, record.clone);
        open(this.touch(record.clone, atMs), "model", atMs);
        break;
      case "drawn": {
        const clone = this.requesters.get(record.reservation);
        if (clone === undefined) break;
        const track = this.touch(clone, atMs);
        for (const { fromMs, toMs } of record.draws) {
          open(track, "model", fromMs);
          close(track, "model", toMs);
        }
        if (record.openSinceMs !== undefined) open(track, "model", record.openSinceMs);
        break;
      }
      case "settled": {
        const clone = this.requesters.get(record.reservation);
        this.requesters.delete(record.reservation);
        if (clone !== undefined) close(this.touch(clone, atMs), "model", atMs);
        break;
      }
      case "posted":
        if (record.mail.type !== "message") break;
        for (const to of record.to) mark(to, "message", `${record.mail.from ?? "A person"}: ${record.mail.text}`);
        if (isFromUser(record.mail))
          this.instructions.push({
            text: clip(record.mail.text, 2000),
            letters: record.to.map((to) => [to, cloneOf(swarm, to).mail.findLastIndex(isFromUser) + 1]),
          });
        break;
      case "asked":
        mark(record.clone, "question", `It ${questionInBrief(record.question)}`);
        break;
      case "answered":
        mark(
          record.clone,
          "message",
          record.reply.type === "answered" ? record.reply.text : `It was ${record.reply.type}`,
        );
        break;
      case "ended": {
        close(this.touch(record.clone, atMs), "waiting", atMs);
        const clone = swarm.clones.get(record.clone);
        const superior = clone && superiorOf(swarm, clone);
        if (superior) mark(superior.spec.name, "message", `${record.clone} ${record.outcome.status}`);
        break;
      }
    }
    if (["created", "drawn", "settled", "limited", "revised"].includes(record.type)) {
      const { spent, limits } = swarm;
      this.readings.push({ atMs, ...amountOf(spent), limits: { tokens: limits.tokens, usd: limits.usd } });
    }
  }

  takeLine({ clone, type, time, msg, tool }: LogLine): void {
    const isStart = type === "command" || type === "check" || (type === "tool" && tool === "job");
    const isEnd = type === "output" || type === "outcome";
    const track = this.touch(clone, time, isStart || isEnd);
    if (isStart || isEnd) close(track, "command", time);
    if (isStart) open(track, "command", time);
    if (isStart || isEnd) track.command = isStart ? oneLine(msg, 200) : null;
  }

  /** Nothing logs that a clone was halted in a command, so a command counts only while its clone has a process. */
  laneOf(clone: string): Lane {
    const { spans, marks } = this.tracks.get(clone) ?? newTrack();
    return { spans: { ...spans, command: overlap(spans.command, spans.alive) }, marks };
  }

  /** What a clone that has a process is in the middle of. */
  doing(clone: string): string | null {
    const track = this.tracks.get(clone);
    if (track?.spans.alive.at(-1)?.[1] !== null) return null;
    return track.spans.model.at(-1)?.[1] === null ? "thinking" : track.command && `$ ${track.command}`;
  }

  private touch(clone: string, atMs: number, isChange = true): Track {
    const track = this.tracks.get(clone) ?? newTrack();
    this.tracks.set(clone, track);
    track.version += Number(isChange);
    track.lastMs = Math.max(track.lastMs, atMs);
    return track;
  }
}

/** How long a lane has spent on one kind of thing. */
export function timeIn({ spans }: Lane, kind: SpanKind, nowMs: number): number {
  return spans[kind].reduce((sum, [fromMs, toMs]) => sum + Math.max(0, (toMs ?? nowMs) - fromMs), 0);
}

/** The times that lie in both lists, each of which must be sorted. */
function overlap(ones: Span[], others: Span[]): Span[] {
  const both: Span[] = [];
  for (let [at, otherAt] = [0, 0]; at < ones.length && otherAt < others.length; ) {
    const [[fromMs, toMs], [otherFromMs, otherToMs]] = [ones[at] as Span, others[otherAt] as Span];
    const [startMs, endMs] = [Math.max(fromMs, otherFromMs), Math.min(toMs ?? Infinity, otherToMs ?? Infinity)];
    if (startMs <= endMs) both.push([startMs, endMs === Infinity ? null : endMs]);
    if ((toMs ?? Infinity) <= endMs) at++;
    else otherAt++;
  }
  return both;
}

function newTrack(): Track {
  return {
    spans: { alive: [], model: [], command: [], waiting: [] },
    marks: [],
    version: 0,
    command: null,
    lastMs: 0,
  };
}

function open({ spans }: Lane, kind: SpanKind, atMs: number): void {
  if (spans[kind].at(-1)?.[1] !== null) spans[kind].push([atMs, null]);
}

function close({ spans }: Lane, kind: SpanKind, atMs: number): boolean {
  const last = spans[kind].at(-1);
  if (last?.[1] !== null) return false;
  last[1] = Math.max(last[0], atMs);
  return true;
}
