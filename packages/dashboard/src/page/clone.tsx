import {
  type CloneRow,
  formatTokens,
  formatUsd,
  hasEnded,
  type LogLine,
  type Overview,
  plural,
  type ScreenLine,
  type StepView,
  sanitize,
} from "@roslin/client/display";
import { useMemo } from "preact/hooks";
import type { CloneFrame } from "../api.ts";
import { Badge, Judgement, Reason } from "../parts/summary.tsx";
import { Screen } from "../parts/transcript.tsx";
import { RunControls } from "./controls.tsx";
import { Files } from "./files.tsx";
import { Question } from "./inbox.tsx";
import { ReachedLimits } from "./limits.tsx";
import { AutoScroll, Log, withLines } from "./log.tsx";
import { linkTo } from "./route.ts";
import { useFeed } from "./server.ts";
import { StepEnd, stepsByLastLine } from "./steps.tsx";
import { Instructions, TellBox } from "./tell.tsx";

const PARTS = ["transcript", "terminal", "files"];

interface CloneData {
  blocks: LogLine[][];
  words: string;
  screen: ScreenLine[];
  steps: StepView[];
}

function fold(before: CloneData | null, { lines = [], words = "", screen, steps = [] }: CloneFrame): CloneData {
  const known = before?.steps ?? [];
  return {
    blocks: withLines(before?.blocks ?? [], lines),
    words,
    screen: screen ?? before?.screen ?? [],
    steps: steps[0] ? [...known.slice(0, steps[0].number - 1), ...steps] : known,
  };
}

/** On a wide screen the transcript is always there, with one of the other two beside it. */
export function ClonePage({
  swarm: overview,
  row,
  part = "transcript",
  entry,
}: {
  swarm: Overview;
  row: CloneRow;
  part?: string;
  /** The place in its log of an entry that a search has found. */
  entry?: number;
}) {
  const { swarm } = overview;
  const { name: clone, parent, status, steps, tokens, usd, worker } = row;
  const { value } = useFeed(`clone?${new URLSearchParams({ swarm, clone })}`, fold);
  const { blocks = [], words = "", screen = [] } = value ?? {};
  const after = useMemo(() => {
    const ends = stepsByLastLine(value?.steps.length ? blocks.flat() : [], value?.steps ?? []);
    return (line: LogLine) =>
      ends
        .get(line)
        ?.map((step) => (
          <StepEnd key={step.number} swarm={swarm} clone={clone} step={step} isDiffShown={"diff" in line} />
        ));
  }, [blocks, value?.steps, swarm, clone]);
  const question = overview.questions.find((each) => each.clone === clone);
  const facts = [
    plural(steps, "step"),
    `${formatTokens(tokens.input + tokens.output)} tokens`,
    usd !== null && formatUsd(usd),
    !overview.local && worker && `on ${worker}`,
  ];
  return (
    <main class="filling">
      <header class="title">
        <h1>
          <a href={linkTo(swarm)}>{swarm}</a>
          {parent && <a href={linkTo(swarm, parent)}>{parent}</a>}
          {clone}
        </h1>
        <Badge status={status} />
        <span class="faint">{facts.filter(Boolean).join(" · ")}</span>
        <span class="actions">
          <button type="button" onClick={() => navigator.clipboard.writeText(location.href)}>
            Copy link
          </button>
          <RunControls swarm={swarm} clone={clone} status={status} retries={Number(row.canRetry)} />
        </span>
      </header>
      {row.goal && (
        <p class="goal" title={sanitize(row.goal)}>
          {sanitize(row.goal)}
        </p>
      )}
      {!question && !row.limit && <Reason {...row} />}
      <Judgement {...row} />
      <ReachedLimits swarm={swarm} limits={[row.limit ?? (status === "paused" ? overview.limit : null)]} />
      <div class="clone-view" data-part={part}>
        <h2>Transcript</h2>
        <nav class="tabs">
          {PARTS.map((each) => (
            <a
              key={each}
              class={each}
              href={`${linkTo(swarm, clone)}/${each}`}
              aria-current={each === part ? "page" : undefined}
            >
              {each}
            </a>
          ))}
        </nav>
        <AutoScroll label="Transcript" class="card transcript" follows={entry === undefined}>
          {blocks.length === 0 && value && <p class="gap">Nothing has been logged yet.</p>}
          <Log blocks={blocks} found={entry} after={after} />
          {status === "running" && (words || row.doing === "thinking") && (
            <div class="entry speaking" data-type="text">
              <time />
              <span />
              <div>{sanitize(words)}</div>
            </div>
          )}
        </AutoScroll>
        {part === "files" ? (
          <Files swarm={swarm} clone={clone} version={`${steps} ${status} ${row.doing}`} />
        ) : (
          <AutoScroll label="Terminal" class="terminal side">
            {screen.length === 0 ? <p class="gap">It has run no command yet.</p> : <Screen lines={screen} />}
          </AutoScroll>
        )}
      </div>
      <Instructions instructions={overview.instructions} clone={clone} />
      {question ? <Question key={question.number} swarm={swarm} question={question} /> : null}
      <TellBox swarm={swarm} clone={clone} hint={`Tell ${clone}…`} reopens={hasEnded(status) ? [clone] : []} />
    </main>
  );
}
