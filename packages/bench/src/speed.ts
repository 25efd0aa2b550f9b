// Runs Roslin and its peers in turn on the same work, and prints a table of medians, ranges and ratios.
import { availableParallelism, cpus, totalmem } from "node:os";
import { parseArgs } from "node:util";
import { NATS_SERVER, obtain, runProgram } from "@roslin/system";
import { Lab } from "@roslin/testkit/cluster";
import { printCosts } from "./cost/table.ts";
import { CLUSTER_LOADS, printClusterLimit } from "./speed/cluster.ts";
import { type Contender, obtainPeers, ROSLIN } from "./speed/contenders.ts";
import { quantile } from "./speed/gauges.ts";
import { Server } from "./speed/server.ts";
import type { Figures } from "./speed/setting.ts";
import { WORKS, type Work } from "./speed/works.ts";

/** V8's compiled code is stored over the first runs of an installation. */
const WARM_UPS = 8;

const { values: flags } = parseArgs({
  options: {
    only: { type: "string", default: Object.keys(WORKS).join(",") },
    runs: { type: "string", default: "5" },
    alone: { type: "boolean", default: false },
  },
});
if (flags.only === "cost") await printCosts().then(() => process.exit(0));
const load = CLUSTER_LOADS[flags.only];
if (load) await printClusterLimit(load).then(() => process.exit(0));
const works = flags.only
  .split(",")
  .map(
    (name) =>
      WORKS[name] ?? quit(`--only takes one of cost,${Object.keys(CLUSTER_LOADS)}, or some of: ${Object.keys(WORKS)}`),
  );
if (!(Number(flags.runs) >= 1)) quit("--runs takes a number from 1.");
if (process.platform !== "linux") quit("The benchmark needs Linux, for bubblewrap and /proc.");

function quit(message: string): never {
  console.error(message);
  process.exit(2);
}

async function measure(work: Work, contender: Contender): Promise<Figures> {
  const [lab, server] = [new Lab("bwrap"), await Server.start()];
  Object.assign(lab.env, server.env, { ROSLIN_MODEL: "openai/scripted" });
  try {
    return await work.measure({ contender, lab, server });
  } finally {
    server.close();
    await lab.close();
  }
}

const contenders = [ROSLIN, ...(flags.alone ? [] : await obtainPeers())];
for (const contender of [...Array<Contender>(WARM_UPS - 1).fill(ROSLIN), ...contenders])
  await measure(WORKS.steps as Work, contender);

/** For each figure, the values of each contender. */
const table = new Map<string, number[][]>();
for (const work of works) {
  for (let run = 0; run < Math.min(Number(flags.runs), work.mostRuns ?? Infinity); run++) {
    for (const [at, contender] of (work.isRoslinsAlone ? [ROSLIN] : contenders).entries()) {
      for (const [figure, value] of Object.entries(await measure(work, contender))) {
        console.error(`${contender.name}: ${figure}: ${value.toFixed(2)}`);
        if (!table.has(figure))
          table.set(
            figure,
            Array.from(contenders, () => []),
          );
        table.get(figure)?.[at]?.push(value);
      }
    }
  }
}

const round = (value: number) => Number(value.toPrecision(3)).toLocaleString("en-US");
const cell = (values: number[]) => {
  const range = values.length > 1 ? ` (${round(Math.min(...values))} to ${round(Math.max(...values))})` : "";
  return values.length > 0 ? round(quantile(values, 0.5)) + range : "";
};
const broker = await runProgram(await obtain(NATS_SERVER, process.env, console.error), ["--version"]);
const machine = `${availableParallelism()} cores of ${cpus()[0]?.model.trim()}, ${Math.round(totalmem() / 2 ** 30)} GiB`;
console.log(`${machine}, Node ${process.version}, ${broker.trim()}\n`);
console.log(`| work | ${contenders.map(({ name }) => name).join(" | ")} | Roslin over the better peer |`);
console.log(`|${"---|".repeat(contenders.length + 2)}`);
for (const [figure, all] of table) {
  const [own = 0, ...peers] = all.filter(({ length }) => length > 0).map((values) => quantile(values, 0.5));
  const ratio = peers.length > 0 ? (own / Math.min(...peers)).toFixed(2) : "";
  console.log(`| ${[figure, ...all.map(cell), ratio].join(" | ")} |`);
}
