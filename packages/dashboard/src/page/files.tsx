import { messageOf, plural, sanitize } from "@roslin/client/display";
import { useEffect, useState } from "preact/hooks";
import type { Edits } from "../api.ts";
import { ask } from "./server.ts";

const MOST_FILES = 1000;
const KINDS: Record<string, string> = { "+": "added", "-": "deleted", "@": "faint" };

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
      {typeof edits === "string" ? <p class="gap">{sanitize(edits)}</p> : <List {...edits} />}
    </section>
  );
}

function List({ files, isExact }: Edits) {
  const unshown = files.filter(({ omitted }) => omitted).length;
  return (
    <>
      {files.length === 0 && <p class="gap">It has changed no file.</p>}
      {files.slice(0, MOST_FILES).map(({ path, how, patch, omitted }) => (
        <details key={path} open={files.length <= 5} class={patch || omitted ? "" : "bare"}>
          <summary>
            <code>{sanitize(path)}</code> <span class={how}>{how}</span>
          </summary>
          {patch && (
            <pre>
              {sanitize(patch)
                .trimEnd()
                .split("\n")
                .map((line) => (
                  <div class={KINDS[line[0] ?? ""]}>{line || " "}</div>
                ))}
            </pre>
          )}
          {omitted && <p class="gap">{omitted}. `roslin pull` brings the whole file.</p>}
        </details>
      ))}
      {files.length > MOST_FILES && <p class="gap">And {files.length - MOST_FILES} more.</p>}
      {unshown > 0 && <p class="gap">The diffs of {plural(unshown, "file")} are cut or left out.</p>}
      {!isExact && (
        <p class="gap">
          The workspace is shared, so these are the files that it wrote, and any that last changed while a command of
          its own ran.
        </p>
      )}
    </>
  );
}
