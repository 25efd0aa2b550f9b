import { clip, type Status, sanitize, toFieldText } from "@roslin/client/display";
import { useState } from "preact/hooks";
import { RESULTS_A_PAGE, type ResultsPage } from "../api.ts";
import { Badge } from "../parts/summary.tsx";
import { Pager } from "./pager.tsx";
import { linkTo } from "./route.ts";
import { useAnswer } from "./server.ts";

const CELL_CHARS = 500;
/** A longer cell keeps a width at which it can be read. */
const PROSE_CHARS = 40;

/** The table of `roslin results`, a page at a time. */
export function ResultsTable({ swarm, filter, version }: { swarm: string; filter: string; version: string }) {
  const [paging, setPaging] = useState({ filter, from: 0 });
  const from = paging.filter === filter ? paging.from : 0;
  const page = useAnswer<ResultsPage>(`results?${new URLSearchParams({ swarm, filter, from: String(from) })}`, version);
  if (page === null || typeof page === "string") return <p class="empty">{sanitize(page ?? "Reading the results…")}</p>;
  const { columns, rows, total } = page;
  const show = (column: string, value: unknown) => {
    if (column === "status") return <Badge status={value as Status} />;
    if (column === "clone") return <a href={linkTo(swarm, String(value))}>{String(value)}</a>;
    const text = sanitize(toFieldText(value));
    if (text.length <= CELL_CHARS) return text;
    return (
      <details>
        <summary>
          <span>{clip(text, CELL_CHARS)}</span>
        </summary>
        {text}
      </details>
    );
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
                  <td key={column} class={toFieldText(row[column]).length > PROSE_CHARS ? "prose" : undefined}>
                    {show(column, row[column])}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <Pager from={from} size={RESULTS_A_PAGE} total={total} turnTo={(from) => setPaging({ filter, from })} />
    </>
  );
}
