import { clip, grouped, type Status, sanitize, toFieldText } from "@roslin/client/display";
import { useState } from "preact/hooks";
import { RESULTS_A_PAGE, type ResultsPage } from "../api.ts";
import { Badge } from "../parts/summary.tsx";
import { linkTo } from "./route.ts";
import { useAnswer } from "./server.ts";

const CELL_CHARS = 500;

/** The table of `roslin results`, a page at a time. */
export function ResultsTable({ swarm, filter, version }: { swarm: string; filter: string; version: string }) {
  const [paging, setPaging] = useState({ filter, from: 0 });
  const from = paging.filter === filter ? paging.from : 0;
  const page = useAnswer<ResultsPage>(`results?${new URLSearchParams({ swarm, filter, from: String(from) })}`, version);
  if (page === null || typeof page === "string") return <p class="empty">{sanitize(page ?? "Reading the results…")}</p>;
  const { columns, rows, total } = page;
  const turn = (pages: number) => () => setPaging({ filter, from: from + pages * RESULTS_A_PAGE });
  const show = (column: string, value: unknown) => {
    if (column === "status") return <Badge status={value as Status} />;
    if (column === "clone") return <a href={linkTo(swarm, String(value))}>{String(value)}</a>;
    return sanitize(clip(toFieldText(value), CELL_CHARS));
  };
  return (
    <>
      <div class="card results">
        <table aria-label="Results">
          <thead>
            <tr>
              {columns.map((column) => (
                <th key={column}>{sanitize(column)}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((row) => (
              <tr key={row.clone}>
                {columns.map((column) => (
                  <td key={column}>{show(column, row[column])}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {total > RESULTS_A_PAGE && (
        <nav class="toolbar" aria-label="Pages">
          <button type="button" disabled={from === 0} onClick={turn(-1)}>
            Previous
          </button>
          {`${grouped(from + 1)} to ${grouped(from + rows.length)} of ${grouped(total)}`}
          <button type="button" disabled={from + RESULTS_A_PAGE >= total} onClick={turn(1)}>
            Next
          </button>
        </nav>
      )}
    </>
  );
}
