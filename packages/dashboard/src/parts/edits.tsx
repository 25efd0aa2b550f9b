import { plural, sanitize } from "@roslin/client/display";
import type { Edits } from "../api.ts";
import { Diff } from "./diff.tsx";

const MOST_FILES = 1000;

/** The files that a clone or a swarm has changed, each with its diff. */
export function EditList({ files, isExact, isFolded }: Edits & { isFolded?: boolean }) {
  const unshown = files.filter(({ omitted }) => omitted).length;
  return (
    <>
      {files.length === 0 && <p class="gap">It has changed no file.</p>}
      {files.slice(0, MOST_FILES).map(({ path, how, patch, omitted }) => (
        <details key={path} open={files.length <= 5 && !isFolded} class={patch || omitted ? "" : "bare"}>
          <summary>
            <code>{sanitize(path)}</code> <span class={how}>{how}</span>
          </summary>
          {patch && <Diff hunks={patch.trimEnd()} />}
          {omitted && <p class="gap">{omitted}. `roslin diff` prints all of it.</p>}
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
