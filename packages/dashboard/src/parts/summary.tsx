import {
  type CloneRow,
  countByStatus,
  type Gauge,
  type Overview,
  plural,
  type Status,
  sanitize,
} from "@roslin/client/display";

const NEAR = 0.8;

export function Badge({ status }: { status: Status | string }) {
  return <span class={`badge ${status}`}>{status}</span>;
}

/** The reason for a swarm's status, if it needs one. */
export function Reason({ status, reason }: { status: Status; reason: string | null }) {
  return reason === null ? null : <p class={`reason ${status}`}>{sanitize(reason)}</p>;
}

/** Why a judge chose a clone as the winner of its race, if one did. */
export function Judgement({ name, judgement }: Pick<CloneRow, "name" | "judgement">) {
  return judgement === null ? null : <p class="reason succeeded">{sanitize(`${name} won its race. ${judgement}`)}</p>;
}

/** The failures that matter, which a swarm's own status does not explain, and does not show until it has ended. */
export function Failures({ clones }: Pick<Overview, "clones">) {
  const failed = clones.filter(({ isRealFailure }) => isRealFailure);
  const [first] = failed;
  const others = failed.length > 1 ? ` (and ${plural(failed.length - 1, "other")})` : "";
  return first ? <Reason status="failed" reason={`${first.name} failed${others}: ${first.reason}`} /> : null;
}

export function Figures({ gauges, clones }: Pick<Overview, "gauges" | "clones">) {
  const counts = countByStatus(clones);
  return (
    <dl class="figures">
      <div class="wide">
        <dt>clones</dt>
        <dd>
          {counts.map(([status, count]) => `${count} ${status}`).join(" · ")}
          <span class="bar">
            {counts.map(([status, count]) => (
              <i key={status} class={status} style={{ flexGrow: count }} />
            ))}
          </span>
        </dd>
      </div>
      {gauges.map((gauge) => (
        <Figure key={gauge.name} {...gauge} />
      ))}
    </dl>
  );
}

function Figure({ name, text, share }: Gauge) {
  const [used, limit] = text.split(" of ");
  return (
    <div>
      <dt>{name === "steps" ? "most steps" : name}</dt>
      <dd>
        {used} {limit && <span class="faint">of {limit}</span>}
        {share !== null && (
          <span class="bar">
            <i class={share >= NEAR ? "paused" : "running"} style={{ width: `${share * 100}%` }} />
          </span>
        )}
      </dd>
    </div>
  );
}
