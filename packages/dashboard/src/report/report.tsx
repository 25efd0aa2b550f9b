import { type CloneRow, clip, type Edits, type Observation, plural, sanitize } from "@roslin/client";
import { renderToString } from "preact-render-to-string";
import { EditList } from "../parts/edits.tsx";
import { Spending } from "../parts/spending.tsx";
import { Badge, Failures, Figures, Judgement, Reason } from "../parts/summary.tsx";
import { LaneRow, Legend, TimelineHead } from "../parts/timeline.tsx";
import { Entry } from "../parts/transcript.tsx";
import { TreeHead, TreeRow } from "../parts/tree.tsx";
import { Hosts } from "./hosts.tsx";
import type { Transcript } from "./transcripts.ts";

const MOST_ROWS = 2000;
/** The report's content security policy: it runs no script, and loads nothing. */
const POLICY = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";

export function renderReport(
  observation: Observation,
  transcripts: Map<string, Transcript>,
  edits: Edits,
  style: string,
): string {
  const { activity } = observation;
  const overview = observation.overview();
  const { swarm, status, clones, fromMs, toMs } = overview;
  const range = { startMs: fromMs, fromMs, toMs };
  const rows = clones.filter(({ name }, at) => at < MOST_ROWS || transcripts.has(name));
  const linkTo = ({ name }: CloneRow) => (transcripts.has(name) ? `#clone-${name}` : undefined);
  const result = clones.find(({ name }) => name === overview.resultOwner)?.result;
  const body = (
    <main class="report">
      <header class="title">
        <h1>{swarm}</h1>
        <Badge status={status} />
        <span class="faint">Started {new Date(fromMs).toISOString().slice(0, 16).replace("T", " ")} UTC</span>
      </header>
      <Reason {...overview} />
      <Failures {...overview} />
      <Figures {...overview} />
      {rows.map((row) => (
        <Judgement key={row.name} name={row.name} judgement={row.judgement} />
      ))}
      {result && <p class="card result">{sanitize(clip(result, 20_000))}</p>}

      {edits.files.length > 0 && (
        <>
          <h2>Changes</h2>
          <div class="card files">
            <EditList {...edits} />
          </div>
        </>
      )}

      <h2>Clones</h2>
      <div class="card">
        <TreeHead />
        {rows.map((row) => (
          <TreeRow key={row.name} row={{ ...row, activeMs: null }} href={linkTo(row)} nowMs={toMs} />
        ))}
      </div>
      {rows.length < clones.length && (
        <p class="faint">{`And ${clones.length - rows.length} more: roslin ps ${swarm}`}</p>
      )}

      <h2>Timeline</h2>
      <Legend />
      <div class="card">
        <TimelineHead range={range} />
        {rows.map((row) => (
          <LaneRow key={row.name} row={row} lane={activity.laneOf(row.name)} range={range} href={linkTo(row)} />
        ))}
      </div>

      <h2>Spending</h2>
      <Spending readings={activity.readings} range={range} clones={clones} />

      <Hosts clones={clones} />

      <h2>Transcripts</h2>
      {rows.map((row) => {
        const transcript = transcripts.get(row.name);
        const isOpen = clones.length <= 3 || row.status === "failed";
        return transcript && <CloneSection key={row.name} {...{ swarm, row, transcript, isOpen }} />;
      })}
      {transcripts.size < clones.length && <p class="faint">{`For those of the others: roslin logs ${swarm}/CLONE`}</p>}
    </main>
  );
  const head = (
    <head>
      <meta charset="utf-8" />
      <meta http-equiv="content-security-policy" content={POLICY} />
      <meta name="viewport" content="width=device-width, initial-scale=1" />
      <title>{`${swarm} ${status} · Roslin`}</title>
    </head>
  );
  return `<!doctype html><html lang="en">${renderToString(head)}<style>${style}</style><body>${renderToString(body)}</body></html>\n`;
}

function CloneSection({
  swarm,
  row,
  transcript,
  isOpen,
}: {
  swarm: string;
  row: CloneRow;
  transcript: Transcript;
  isOpen: boolean;
}) {
  const { head, tail, omitted, painted } = transcript;
  const entries = (lines: typeof head) =>
    lines.map((line) => <Entry line={line} painted={painted.get(line.terminal)} />);
  return (
    <details class="card" open={isOpen}>
      <summary>
        <b>{row.name}</b> <Badge status={row.status} /> <span class="faint">{sanitize(clip(row.goal, 200))}</span>
      </summary>
      {/* A link to something inside is what makes a browser open the details. */}
      <div id={`clone-${row.name}`} class="entries">
        {entries(head)}
        {omitted > 0 && <p class="gap">{`${plural(omitted, "line")} left out: roslin logs ${swarm}/${row.name}`}</p>}
        {entries(tail)}
        {head.length === 0 && <p class="gap">It has no log.</p>}
      </div>
    </details>
  );
}
