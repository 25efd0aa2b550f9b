import { messageOf, sanitize } from "@roslin/client/display";
import { useEffect, useState } from "preact/hooks";
import type { Edits } from "../api.ts";
import { EditList } from "../parts/edits.tsx";
import { ask } from "./server.ts";

/** Reloads when `version` changes, but not while a load is under way. */
export function Files({ swarm, clone, version }: { swarm: string; clone: string; version: string }) {
  const [found, setFound] = useState<{ edits: Edits | string; version: string } | null>(null);
  const [isLooking, setLooking] = useState(false);
  useEffect(() => {
    if (isLooking || found?.version === version) return;
    setLooking(true);
    void ask<Edits>(`edits?${new URLSearchParams({ swarm, clone })}`)
      .catch(messageOf)
      .then((edits) => setFound({ edits, version }))
      .then(() => setTimeout(() => setLooking(false), 1000));
  });
  const edits = found?.edits ?? "Looking…";
  return (
    <section class="pane card side files" aria-label="Files">
      {typeof edits === "string" ? <p class="gap">{sanitize(edits)}</p> : <EditList {...edits} />}
    </section>
  );
}
