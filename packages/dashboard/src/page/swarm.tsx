import {
  type CloneRow,
  type Lane,
  LEAD,
  type Overview,
  plural,
  type SpendingSample,
  sanitize,
} from "@roslin/client/display";
import { useState } from "preact/hooks";
import type { SwarmFrame } from "../api.ts";
import { Spending } from "../parts/spending.tsx";
import { Badge, Failures, Figures, Reason } from "../parts/summary.tsx";
import { LaneRow, Legend, TimelineHead } from "../parts/timeline.tsx";
import { TreeHead, TreeRow } from "../parts/tree.tsx";
import { ClonePage } from "./clone.tsx";
import { RunControls } from "./controls.tsx";
import { ReachedLimits } from "./limits.tsx";
import { ResultsTable } from "./results.tsx";
import { linkTo } from "./route.ts";
import { Rows } from "./rows.tsx";
import { Search } from "./search.tsx";
import { useFeed } from "./server.ts";
import { SwarmDiff } from "./swarm-diff.tsx";
import { Instructions, TellBox } from "./tell.tsx";

const TABS = ["clones", "results", "diff", "search", "timeline", "spending"];
const FILTERED_TABS = ["clones", "results", "timeline"];
const ZOOMS = {
  "All of it": Infinity,
  "The last hour": 3_600_000,
  "The last 10 minutes": 600_000,
  "The last minute": 60_000,
};

interface Swarm extends Overview {
  lanes: Map<string, Lane>;
  readings: SpendingSample[];
}

function fold(before: Swarm | null, { swarm, order, rows, lanes, readings }: SwarmFrame): Swarm {
  const known = new Map([...(before?.clones ?? []), ...rows].map((row) => [row.name, row]));
  return {
    ...swarm,
    clones: (order ?? [...known.keys()]).flatMap((name) => known.get(name) ?? []),
    lanes: new Map([...(before?.lanes ?? []), ...lanes]),
    readings: [...(before?.readings ?? []), ...readings],
  };
}

export function SwarmPage(route: { name: string; tab: string; clone?: string; part?: string; entry?: string }) {
  const { name, tab, clone, part, entry } = route;
  const { value: swarm, failure } = useFeed(`swarm?${new URLSearchParams({ swarm: name })}`, fold);
  const [filter, setFilter] = useState("");
  const [zoom, setZoom] = useState(Infinity);
  const row = swarm?.clones.find((each) => each.name === clone);
  const problem =
    failure && failure.code !== "unavailable"
      ? failure.message
      : swarm && clone && !row && `${name} has no clone named ${clone}.`;
  if (problem || !swarm)
    return (
      <main>
        <h1>{name}</h1>
        <p class="empty">{sanitize(problem || "Reading the swarm…")}</p>
      </main>
    );
  if (row)
    return <ClonePage key={row.name} swarm={swarm} row={row} part={part} entry={entry ? Number(entry) : undefined} />;

  const { fromMs, toMs, status, questions, lanes } = swarm;
  const fits = ({ name, item, status }: CloneRow) =>
    `${name} ${item ?? ""} ${status}`.toLowerCase().includes(filter.trim().toLowerCase());
  const rows = swarm.clones.filter(fits);
  const range = { startMs: fromMs, fromMs: Math.max(fromMs, toMs - zoom), toMs };
  const href = (each: CloneRow) => linkTo(swarm.swarm, each.name);
  const retries = swarm.clones.filter(({ canRetry, parent }) => canRetry && parent === null).length;
  const steps = swarm.clones.reduce((sum, each) => sum + each.steps, 0);
  const working = swarm.clones.filter(({ doing }) => doing?.startsWith("$")).length;
  const hasLead = swarm.clones.some((each) => each.name === LEAD);
  return (
    <main class="filling">
      <header class="title">
        <h1>{swarm.swarm}</h1>
        <Badge status={status} />
        <span class="actions">
          <RunControls swarm={swarm.swarm} status={status} retries={retries} />
        </span>
      </header>
      {questions.length > 0 ? (
        <a
          class="reason paused"
          href="#/inbox"
        >{`${plural(questions.length, "question")} for you. Open the inbox →`}</a>
      ) : (
        !swarm.limit && <Reason {...swarm} />
      )}
      <ReachedLimits swarm={swarm.swarm} limits={[swarm.limit, ...swarm.clones.map(({ limit }) => limit)]} />
      <Failures {...swarm} />
      <Figures {...swarm} />
      <div class="toolbar">
        <nav class="tabs">
          {TABS.map((each) => (
            <a key={each} href={`${linkTo(swarm.swarm)}/${each}`} aria-current={each === tab ? "page" : undefined}>
              {each}
            </a>
          ))}
        </nav>
        {tab === "timeline" && <Legend />}
        {["timeline", "spending"].includes(tab) && toMs - fromMs > ZOOMS["The last minute"] && (
          <select
            aria-label="Stretch of time"
            value={zoom}
            onChange={(event) => setZoom(Number(event.currentTarget.value))}
          >
            {Object.entries(ZOOMS).map(([title, ms]) => (
              <option key={title} value={ms}>
                {title}
              </option>
            ))}
          </select>
        )}
        {FILTERED_TABS.includes(tab) && (
          <input
            type="search"
            aria-label="Filter the clones"
            placeholder="Name or status"
            value={filter}
            onInput={(event) => setFilter(event.currentTarget.value)}
          />
        )}
      </div>
      {tab === "spending" ? (
        <div class="scrolling">
          <Spending readings={swarm.readings} range={range} clones={swarm.clones} />
        </div>
      ) : tab === "diff" ? (
        <SwarmDiff swarm={swarm.swarm} version={`${status} ${swarm.finished} ${steps} ${working}`} />
      ) : tab === "search" ? (
        <Search swarm={swarm.swarm} hasPage={(clone) => swarm.clones.some(({ name }) => name === clone)} />
      ) : tab === "results" ? (
        <ResultsTable swarm={swarm.swarm} filter={filter} version={`${toMs} ${status}`} />
      ) : tab === "timeline" ? (
        <Rows
          key={tab}
          head={<TimelineHead range={range} />}
          keyOf={({ name }) => name}
          items={rows}
          row={(each) => <LaneRow row={each} lane={lanes.get(each.name)} range={range} href={href(each)} />}
        />
      ) : (
        <Rows
          key={tab}
          class="tree"
          head={<TreeHead />}
          keyOf={({ name }) => name}
          items={rows}
          row={(each) => <TreeRow row={each} href={href(each)} nowMs={toMs} />}
        />
      )}
      <Instructions instructions={swarm.instructions} />
      <TellBox
        swarm={swarm.swarm}
        reopens={swarm.reopens}
        hint={hasLead ? "Tell the lead…" : "Tell every top-level clone…"}
      />
    </main>
  );
}
