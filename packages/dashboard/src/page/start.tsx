import { type GoalPreview, messageOf, sanitize } from "@roslin/client/display";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Folder, StartForm } from "../api.ts";
import { Button, useBusy } from "./button.tsx";
import { useDraft } from "./draft.ts";
import { Preview } from "./preview.tsx";
import { linkTo } from "./route.ts";
import { post, useAnswer } from "./server.ts";

type Draft = ReturnType<typeof useDraft>;

/** The form for a new swarm. It can be started only as it was last reviewed. */
export function StartPage() {
  const folder = useAnswer<Folder>("folder", "");
  const here = typeof folder === "string" ? null : folder;
  const [chosen, setSource] = useDraft("new source");
  const source = chosen === "file" ? "file" : "words";
  const drafts = {
    goal: useDraft(`new ${source}`),
    workspace: useDraft("new workspace"),
    check: useDraft("new check"),
    name: useDraft("new name"),
    model: useDraft("new model"),
    vars: useDraft("new vars"),
    limits: useDraft("new limits"),
  };
  const texts = Object.fromEntries(Object.entries(drafts).map(([field, [text]]) => [field, text]));
  const form = { source, ...texts } as StartForm;
  const [reviewed, setReviewed] = useState<{ form: string; answer: GoalPreview | string } | null>(null);
  // An error stays while it is being fixed. A preview holds only for the form that it was made from.
  const answer =
    reviewed && (typeof reviewed.answer === "string" || reviewed.form === JSON.stringify(form))
      ? reviewed.answer
      : null;
  const show = (answer: GoalPreview | string) => setReviewed({ form: JSON.stringify(form), answer });
  const [isSending, run] = useBusy();
  const [hasOptions] = useState(Boolean(form.name || form.model || form.vars || form.limits));
  const outcome = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (answer !== null) outcome.current?.scrollIntoView({ block: "nearest" });
  }, [answer]);

  const review = (event: Event) => {
    event.preventDefault();
    void run(() => post<GoalPreview>("preview", form).catch(messageOf).then(show));
  };
  const start = async ({ digest }: GoalPreview) => {
    try {
      const { swarm } = await post<{ swarm: string }>("start", { ...form, digest });
      for (const [, setText] of Object.values(drafts)) setText("");
      if (outcome.current?.isConnected) location.hash = linkTo(swarm);
    } catch (error) {
      show(messageOf(error));
    }
  };
  return (
    <main class="narrow">
      <h1>New swarm</h1>
      <form class="starting" onSubmit={review}>
        <div class="choices" role="radiogroup" aria-label="Start from">
          {Object.entries({ words: "A goal in words", file: "A goal file" }).map(([value, title]) => (
            <label key={value}>
              <input type="radio" name="source" checked={source === value} onChange={() => setSource(value)} /> {title}
            </label>
          ))}
        </div>
        {source === "words" ? (
          <Field label="Goal" draft={drafts.goal} rows={4} />
        ) : (
          <Field label="Goal file" draft={drafts.goal} suggestions={here?.files} />
        )}
        <Field
          label="Folder to work in"
          draft={drafts.workspace}
          hint={`Paths start from ${here?.path ?? "the folder of roslin ui"}, so "." is that folder. If this is empty, it is ${source === "file" ? "the goal file's workspace, or else " : ""}./workspace.`}
        />
        <Field label="Check" draft={drafts.check} hint="Optional. A command that succeeds when the goal is met." />
        <details open={hasOptions}>
          <summary>More options</summary>
          <div class="starting">
            <Field label="Name" draft={drafts.name} />
            <Field label="Model" draft={drafts.model} hint="PROVIDER/ID, local, or a profile of the goal file." />
            <Field label="Limits" draft={drafts.limits} rows={2} hint="One a line, such as usd=5 or time=30m." />
            <Field label="Variables" draft={drafts.vars} rows={2} hint="For a goal file. One KEY=VALUE a line." />
          </div>
        </details>
        <div class="choices">
          <Button isDisabled={isSending || form.goal.trim() === ""}>Review</Button>
        </div>
      </form>
      <div ref={outcome} aria-live="polite">
        {typeof answer === "string" && <pre class="reason failed">{sanitize(answer)}</pre>}
        {answer !== null && typeof answer !== "string" && (
          <Preview {...answer}>
            <Button class="primary" isDisabled={isSending} onClick={() => run(() => start(answer))}>
              Start
            </Button>
          </Preview>
        )}
      </div>
    </main>
  );
}

/** With `rows`, it takes several lines. */
function Field(props: { label: string; draft: Draft; hint?: string; rows?: number; suggestions?: string[] }) {
  const { label, draft, hint, rows, suggestions = [] } = props;
  const [value, setText] = draft;
  const id = label.toLowerCase().replaceAll(" ", "-");
  const onInput = ({ currentTarget }: { currentTarget: { value: string } }) => setText(currentTarget.value);
  const shared = { id, value, onInput, "aria-describedby": hint && `${id}-hint` };
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {rows ? <textarea rows={rows} {...shared} /> : <input list={`${id}-list`} spellcheck={false} {...shared} />}
      <datalist id={`${id}-list`}>
        {suggestions.map((each) => (
          <option key={each} value={each} />
        ))}
      </datalist>
      {hint && (
        <p class="hint" id={`${id}-hint`}>
          {sanitize(hint)}
        </p>
      )}
    </div>
  );
}
