import {
  type CloneRow,
  formatDuration,
  type Lane,
  type Marker,
  type Span,
  type SpanKind,
  sanitize,
  timeIn,
} from "@roslin/client/display";
import { CloneName } from "./tree.tsx";

/** The kinds of span, in the order in which they are drawn. */
const KINDS: SpanKind[] = ["alive", "command", "model", "waiting"];
const WIDTH = 1000;
const STEPS_MS = [0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21_600, 43_200].map(
  (seconds) => seconds * 1000,
);

/** The part of a swarm's time that is shown. Times on the axis count from `startMs`. */
export interface TimeRange {
  startMs: number;
  fromMs: number;
  toMs: number;
}

export function shareOf({ fromMs, toMs }: TimeRange, atMs: number): number {
  return Math.min(1, Math.max(0, (atMs - fromMs) / Math.max(1, toMs - fromMs)));
}

export function Legend() {
  return (
    <ul class="legend">
      {["model", "command", "waiting"].map((kind) => (
        <li key={kind}>
          <i class={`swatch ${kind}`} /> {kind}
        </li>
      ))}
      {["message", "question", "restart"].map((kind) => (
        <li key={kind}>
          <i class={`mark ${kind}`} /> {kind}
        </li>
      ))}
    </ul>
  );
}

export function Axis({ range }: { range: TimeRange }) {
  const { startMs, fromMs, toMs } = range;
  const stepMs =
    STEPS_MS.find((step) => (toMs - fromMs) / step <= 7) ?? Math.ceil((toMs - fromMs) / 7 / 86_400_000) * 86_400_000;
  const first = Math.ceil((fromMs - startMs) / stepMs);
  const ticks = Array.from({ length: 8 }, (_, at) => (first + at) * stepMs).filter(
    (ms) => shareOf(range, startMs + ms) < 0.94,
  );
  return (
    <span class="axis">
      {ticks.map((ms) => (
        <span key={ms} style={{ left: `${shareOf(range, startMs + ms) * 100}%` }}>
          {ms === 0 ? "0" : formatDuration(ms)}
        </span>
      ))}
    </span>
  );
}

export function TimelineHead({ range }: { range: TimeRange }) {
  return (
    <div class="lane head">
      <span>Clone</span>
      <Axis range={range} />
    </div>
  );
}

export function LaneRow({
  row,
  lane,
  range,
  href,
}: {
  row: CloneRow;
  lane: Lane | undefined;
  range: TimeRange;
  href: string | undefined;
}) {
  const times =
    lane &&
    KINDS.slice(1)
      .map((kind) => `${kind} ${formatDuration(timeIn(lane, kind, range.toMs))}`)
      .join(", ");
  return (
    <a class={`lane ${row.status}`} href={href}>
      <CloneName row={row} />
      <span class="track" title={times}>
        <svg viewBox={`0 0 ${WIDTH} 10`} preserveAspectRatio="none" role="img" aria-label={times ?? "not begun"}>
          {lane &&
            KINDS.map((kind) => (
              <path key={kind} class={kind} d={outline(lane.spans[kind], range, kind === "waiting" ? 4.25 : 0)} />
            ))}
        </svg>
        {thinned(lane?.marks ?? [], range).map(([place, { kind, text, atMs }]) => (
          <i
            key={place}
            class={`mark ${kind}`}
            title={sanitize(text)}
            style={{ left: `${shareOf(range, atMs) * 100}%` }}
          />
        ))}
      </span>
    </a>
  );
}

/** Spans that would touch are drawn as one, so a lane costs the same however long its clone has worked. */
function outline(spans: Span[], range: TimeRange, inset: number): string {
  const bars: [number, number][] = [];
  for (const [fromMs, toMs] of spans) {
    if ((toMs ?? Infinity) < range.fromMs) continue;
    const [from = 0, to = 0] = [fromMs, toMs ?? range.toMs].map((atMs) => Math.round(shareOf(range, atMs) * WIDTH));
    const last = bars.at(-1);
    if (last && from <= last[1]) last[1] = Math.max(last[1], to);
    else bars.push([from, Math.max(to, from + 1)]);
  }
  return bars.map(([from, to]) => `M${from} ${inset}H${to}V${10 - inset}H${from}z`).join("");
}

/** Keeps only the last of the markers that would cover each other. */
function thinned(marks: Marker[], range: TimeRange): [string, Marker][] {
  const shown = marks.filter(({ atMs }) => atMs >= range.fromMs);
  return [...new Map(shown.map((mark) => [`${mark.kind} ${Math.round(shareOf(range, mark.atMs) * 150)}`, mark]))];
}
