import { grouped } from "@roslin/base";
import { LIMITS, succeed } from "./contenders.ts";
import { peakMegabytes, sum } from "./gauges.ts";
import { type Figures, requireVisits, type Setting } from "./setting.ts";

const GOAL = `
sandbox: bwrap
limits: {${LIMITS}}
clones:
  triage:
    each: {rows: tickets.csv, key: id}
    goal: Classify \${{ item.title }}
    result: {schema: {type: object, required: [label], properties: {label: {type: string}}}}
  reply:
    each: {from: triage}
    goal: Answer this \${{ result.label }}, \${{ item.title }}`;

/** The processes that last as long as the run. */
const LASTING = /cli\.js|nats-server|(daemon|supervisor|swarm-host|worker|runner)\.js/;

/** Takes a sheet through two stages of one model turn each, from nothing running until `results` has printed it. */
export async function measureList({ lab, server }: Setting, rows: number): Promise<Figures> {
  const lines = Array.from(
    { length: rows },
    (_, at) => `${at + 1},"The page ${at + 1} does not load, and shows an error"`,
  );
  lab.write("tickets.csv", ["id,title", ...lines].join("\n"));
  server.follow(({ news }) => ({ text: news.includes("Classify") ? '{"label": "bug"}' : "We are on it." }));

  // By command and not by pid: until a child executes its own program, it has its parent's command and memory.
  const peaks = new Map<string, number>();
  const look = () => {
    for (const { pid, command } of lab.processes().filter(({ command }) => LASTING.test(command)))
      peaks.set(command, Math.max(peaks.get(command) ?? 0, peakMegabytes(pid)));
  };
  const looking = setInterval(look, 1000);
  const startMs = performance.now();
  await succeed(lab, GOAL).finally(() => clearInterval(looking));
  const endMs = performance.now();
  const { stdout, stderr } = await lab.roslin("results", "test");
  const resultsMs = performance.now() - endMs;

  requireVisits(server, 2 * rows);
  const done = stdout.split("\n").filter((line) => line.includes(",succeeded,bug,We are on it.,")).length;
  if (done !== rows) throw new Error(`The results have ${done} finished rows, where ${rows} were due. ${stderr}`);
  const label = `${grouped(rows)} rows through two stages`;
  return {
    [`${label}: time an item, ms`]: (endMs - startMs) / rows,
    [`${label}: peak memory of the lasting processes an item, KB`]: (sum([...peaks.values()]) * 1024) / rows,
    [`${label}: \`results\`, time an item, ms`]: resultsMs / rows,
  };
}
