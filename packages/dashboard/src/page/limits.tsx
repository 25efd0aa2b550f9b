import { plural, type ReachedLimit, sanitize } from "@roslin/client/display";
import { useState } from "preact/hooks";
import { Button, useBusy } from "./button.tsx";
import { useActions } from "./controls.tsx";

const MOST_SHOWN = 3;
const UNITS: Record<string, string> = { usd: "dollars", tokens: "tokens", steps: "steps", time: "time" };

/** The limits that have been reached, each with a form that raises it. Many clones may name the same one. */
export function ReachedLimits({ swarm, limits }: { swarm: string; limits: (ReachedLimit | null)[] }) {
  const distinct = new Map<string, ReachedLimit>();
  for (const limit of limits) {
    const key = `${limit?.owner} ${limit?.key}`;
    if (limit && !distinct.has(key)) distinct.set(key, limit);
  }
  const more = distinct.size - MOST_SHOWN;
  return (
    <>
      {[...distinct].slice(0, MOST_SHOWN).map(([key, limit]) => (
        <RaiseLimit key={key} swarm={swarm} limit={limit} />
      ))}
      {more > 0 && <p class="hint">{`And ${plural(more, "other limit")}. A paused clone's page has its own.`}</p>}
    </>
  );
}

function RaiseLimit({ swarm, limit: { owner, key, suggested, reason } }: { swarm: string; limit: ReachedLimit }) {
  const perform = useActions();
  const [typed, setTyped] = useState<string | null>(null);
  const [isSending, run] = useBusy();
  const value = (typed ?? suggested).trim();
  const submit = (event: Event) => {
    event.preventDefault();
    const action = { swarm, clone: owner ?? undefined, verb: "raise", limit: key, value } as const;
    void run(
      async () => (await perform?.(action, `The limit is raised. ${owner ?? swarm} goes on.`)) && setTyped(null),
    );
  };
  return (
    <form class="reason paused raising" onSubmit={submit}>
      <p>{sanitize(reason)}</p>
      {perform && (
        <div>
          <label>
            New limit on {UNITS[key] ?? key}
            {owner && ` for ${owner}`}
            <input size={8} value={typed ?? suggested} onInput={(event) => setTyped(event.currentTarget.value)} />
          </label>
          <Button class="primary" isDisabled={isSending || value === ""}>
            Raise and go on
          </Button>
        </div>
      )}
    </form>
  );
}
