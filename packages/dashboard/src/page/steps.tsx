import { type LogLine, type StepView, sanitize } from "@roslin/client/display";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Edits } from "../api.ts";
import { EditList } from "../parts/edits.tsx";
import { Button } from "./button.tsx";
import { Composer } from "./composer.tsx";
import { useActions } from "./controls.tsx";
import { useAnswer } from "./server.ts";

interface StepProps {
  swarm: string;
  clone: string;
  step: StepView;
}

/**
 * The steps that end at each line of a log. The log does not number them, so a step takes the lines up to half-way
 * through the pause before the next one. A fork's log lacks the steps that it inherited.
 */
export function stepsByLastLine(lines: LogLine[], steps: StepView[]): Map<LogLine, StepView[]> {
  const found = new Map<LogLine, StepView[]>();
  let at = 0;
  for (const step of steps) {
    const untilMs = (step.endMs + (step.nextMs ?? Infinity)) / 2;
    // A goal file's next command follows at once, but it cannot begin with an output.
    const isOfStep = (line?: LogLine) =>
      line && (line.time < untilMs || (line.type === "output" && line.time <= untilMs));
    while (isOfStep(lines[at])) at++;
    const last = lines[at - 1];
    if (last) found.set(last, [...(found.get(last) ?? []), step]);
  }
  return found;
}

/** The end of a step in a transcript. `isDiffShown` says that the entry above has its diff already. */
export function StepEnd({ isDiffShown, ...props }: StepProps & { isDiffShown: boolean }) {
  const { step } = props;
  const box = useRef<HTMLElement>(null);
  const [isSeen, setSeen] = useState(false);
  const [isForking, setForking] = useState(false);
  useEffect(() => {
    const observer = new IntersectionObserver(
      (entries) => entries.some((each) => each.isIntersecting) && setSeen(true),
    );
    observer.observe(box.current as HTMLElement);
    return () => observer.disconnect();
  }, []);
  return (
    <article ref={box} class="step" aria-label={`Step ${step.number}`}>
      {isSeen && step.spans.length > 0 && <StepDiff {...props} isFolded={isDiffShown} />}
      <footer>
        <span>Step {step.number}</span>
        {useActions() && (
          <Button onClick={() => setForking(!isForking)}>{isForking ? "Cancel" : "Fork from here"}</Button>
        )}
      </footer>
      {isForking && <ForkForm {...props} />}
    </article>
  );
}

function StepDiff({ swarm, step, isFolded }: StepProps & { isFolded: boolean }) {
  const spans = step.spans.map(({ before, after }) => ["span", `${before}..${after}`]);
  const edits = useAnswer<Edits>(`step?${new URLSearchParams([["swarm", swarm], ...spans])}`, "") ?? "Looking…";
  return typeof edits === "string" ? <p class="gap">{sanitize(edits)}</p> : <EditList {...edits} isFolded={isFolded} />;
}

function ForkForm({ swarm, clone, step: { number: at } }: StepProps) {
  const perform = useActions();
  const [model, setModel] = useState("");
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => box.current?.querySelector("textarea")?.focus(), []);
  const send = async (text: string) =>
    (await perform?.({ swarm, clone, verb: "fork", at, text, model }, `Forked ${clone} after step ${at}.`)) ?? false;
  return (
    <div ref={box} class="forking">
      <input
        aria-label="Model"
        placeholder="The same model"
        value={model}
        onInput={(event) => setModel(event.currentTarget.value)}
      />
      <Composer
        draft={`fork ${swarm}/${clone} ${at}`}
        hint="An instruction, if any…"
        verb="Fork"
        mayBeEmpty
        send={send}
      />
    </div>
  );
}
