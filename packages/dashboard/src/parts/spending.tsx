import { type CloneRow, formatTokens, formatUsd, type SpendingSample } from "@roslin/client/display";
import { Axis, shareOf, type TimeRange } from "./timeline.tsx";

const SIZE = { width: 1000, height: 100 };
/** A limit that is further off than this would flatten the line, so the chart only says where it is. */
const FARTHEST_LIMIT = 20;
const SPENDERS = 10;
const MEASURES = { tokens: { title: "Tokens", format: formatTokens }, usd: { title: "Cost", format: formatUsd } };

export function Spending({
  readings,
  range,
  clones,
}: {
  readings: SpendingSample[];
  range: TimeRange;
  clones: CloneRow[];
}) {
  const last = readings.at(-1);
  if (!last?.tokens) return <p class="empty">No model has been asked anything, so nothing has been spent.</p>;
  const tokensOf = ({ tokens }: CloneRow) => tokens.input + tokens.output;
  const spenders = clones
    .filter(tokensOf)
    .sort((a, b) => tokensOf(b) - tokensOf(a))
    .slice(0, SPENDERS);
  const isPriced = spenders.every(({ usd }) => usd !== null);
  return (
    <div class="charts">
      {isPriced && <Chart measure="usd" readings={readings} range={range} />}
      <Chart measure="tokens" readings={readings} range={range} />
      <figure class="card spenders">
        <figcaption>Who spent most</figcaption>
        {spenders.map((row) => (
          <div key={row.name}>
            <span class="name">{row.name}</span>
            <span class="bar">
              <i class="running" style={{ width: `${(tokensOf(row) / tokensOf(spenders[0] ?? row)) * 100}%` }} />
            </span>
            <span class="number">{formatTokens(tokensOf(row))}</span>
            <span class="number faint">{row.usd === null ? "no price" : formatUsd(row.usd)}</span>
          </div>
        ))}
      </figure>
    </div>
  );
}

function Chart({
  measure,
  readings,
  range,
}: {
  measure: keyof typeof MEASURES;
  readings: SpendingSample[];
  range: TimeRange;
}) {
  const { title, format } = MEASURES[measure];
  const [used, limit] = [readings.at(-1)?.[measure] ?? 0, readings.at(-1)?.limits[measure] ?? null];
  const isLimitShown = limit !== null && limit <= used * FARTHEST_LIMIT;
  const top = Math.max(isLimitShown ? limit : 0, used) * 1.08 || 1;
  const steps = (value: (reading: SpendingSample) => number | null) => {
    const heights = new Map(
      readings.map((each) => [Math.round(shareOf(range, each.atMs) * SIZE.width), value(each) ?? top]),
    );
    const moves = [...heights].map(
      ([x, amount], at) =>
        `${at === 0 ? "M0 " : `H${x}V`}${(SIZE.height * (1 - Math.min(1, amount / top))).toFixed(1)}`,
    );
    return `${moves.join("")}H${SIZE.width}`;
  };
  const line = steps((reading) => reading[measure]);
  const against =
    limit === null
      ? "with no limit"
      : `${Math.floor((used / limit) * 100) || "under 1"}% of the limit of ${format(limit)}`;
  return (
    <figure class="card chart">
      <figcaption>
        {title} <b>{format(used)}</b> <span class="faint">{against}</span>
      </figcaption>
      <div class="plot">
        <span class="level" style={{ bottom: `${((isLimitShown ? limit : used) / top) * 100}%` }}>
          {isLimitShown ? `limit ${format(limit)}` : format(used)}
        </span>
        <svg
          viewBox={`0 0 ${SIZE.width} ${SIZE.height}`}
          preserveAspectRatio="none"
          role="img"
          aria-label={`${title} over time`}
        >
          <path class="area" d={`${line}V${SIZE.height}H0z`} />
          <path class="line" d={line} />
          {isLimitShown && <path class="limit" d={steps(({ limits }) => limits[measure])} />}
        </svg>
      </div>
      <Axis range={range} />
    </figure>
  );
}
