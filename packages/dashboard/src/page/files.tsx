import { sanitize } from "@roslin/client/display";
import type { Edits } from "../api.ts";
import { EditList } from "../parts/edits.tsx";
import { useAnswer } from "./server.ts";

export function Files({ swarm, clone, version }: { swarm: string; clone: string; version: string }) {
  const edits = useAnswer<Edits>(`edits?${new URLSearchParams({ swarm, clone })}`, version) ?? "Looking…";
  return (
    <section class="pane card side files" aria-label="Files">
      {typeof edits === "string" ? <p class="gap">{sanitize(edits)}</p> : <EditList {...edits} />}
    </section>
  );
}
