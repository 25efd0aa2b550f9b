import { type DiffPage, grouped, plural, sanitize } from "@roslin/client/display";
import { useState } from "preact/hooks";
import { EditList } from "../parts/edits.tsx";
import { Pager } from "./pager.tsx";
import { useAnswer } from "./server.ts";

/** What `roslin diff` prints for a swarm, a page of files at a time. */
export function SwarmDiff({ swarm, version }: { swarm: string; version: string }) {
  const [from, setFrom] = useState(0);
  const page = useAnswer<DiffPage>(`diff?${new URLSearchParams({ swarm, from: String(from) })}`, version);
  if (page === null || typeof page === "string") return <p class="empty">{sanitize(page ?? "Reading the diff…")}</p>;
  const { files, added, removed } = page.total;
  if (files === 0) return <p class="empty">Nothing has changed. A clone's work in a copy counts once it is merged.</p>;
  return (
    <>
      <p class="hint">{`${plural(files, "file")} changed, +${grouped(added)} −${grouped(removed)}`}</p>
      <section key={page.from} class="card files scrolling" aria-label="Diff">
        <EditList files={page.files} isExact />
      </section>
      <Pager from={page.from} size={page.size} total={files} turnTo={setFrom} />
    </>
  );
}
