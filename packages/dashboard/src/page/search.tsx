import { grouped, type LogHit, type LogSearch, messageOf, plural, sanitize } from "@roslin/client/display";
import { useEffect, useRef, useState } from "preact/hooks";
import { Button, useBusy } from "./button.tsx";
import { useDraft } from "./draft.ts";
import { linkTo } from "./route.ts";
import { ask } from "./server.ts";

/** Searches the logs of all of a swarm's clones. Coming back to it repeats the last search. */
export function Search({ swarm, hasPage }: { swarm: string; hasPage(clone: string): boolean }) {
  const [text, setText] = useDraft(`search ${swarm}`);
  const [found, setFound] = useState<LogSearch | string | null>(null);
  const [isSearching, run] = useBusy();
  const left = useRef(new AbortController()).current;
  const search = () =>
    text.trim() !== "" &&
    run(() =>
      ask<LogSearch>(`search?${new URLSearchParams({ swarm, text })}`, { signal: left.signal })
        .catch(messageOf)
        .then(setFound),
    );
  useEffect(() => {
    void search();
    return () => left.abort();
  }, []);
  const submit = (event: Event) => {
    event.preventDefault();
    void search();
  };
  const hits = typeof found === "string" ? [] : (found?.hits ?? []);
  return (
    <>
      <form class="composer" onSubmit={submit}>
        <input
          type="search"
          aria-label="Search the logs"
          placeholder="Text in any clone's log"
          value={text}
          onInput={(event) => setText(event.currentTarget.value)}
        />
        <Button isDisabled={isSearching || text.trim() === ""}>Search</Button>
      </form>
      <p class="hint" role="status">
        {isSearching ? "Searching…" : found !== null && sanitize(describe(found))}
      </p>
      {hits.length > 0 && (
        <section class="card scrolling" aria-label="Matches">
          {hits.map((hit) => (
            <Hit
              key={`${hit.clone} ${hit.index}`}
              {...hit}
              href={hasPage(hit.clone) ? `${linkTo(swarm, hit.clone)}/transcript/${hit.index}` : undefined}
            />
          ))}
        </section>
      )}
    </>
  );
}

function describe(found: LogSearch | string): string {
  if (typeof found === "string") return found;
  const { hits, total } = found;
  if (total === 0) return "No entry matches.";
  const count = plural(total, "entry matches", "entries match");
  if (total === hits.length) return `${count}.`;
  return `${count}. These are the newest ${hits.length}, with ${grouped(total - hits.length)} left out. Search for a longer text to see fewer.`;
}

function Hit({ clone, time, before, match, after, href }: LogHit & { href: string | undefined }) {
  return (
    <a class="hit" href={href}>
      <span class="name">{sanitize(clone)}</span>
      <time class="faint">{new Date(time).toTimeString().slice(0, 8)}</time>
      <code>
        {sanitize(before)}
        <mark>{sanitize(match)}</mark>
        {sanitize(after)}
      </code>
    </a>
  );
}
