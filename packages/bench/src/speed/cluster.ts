import { setMaxListeners } from "node:events";
import { grouped, messageOf, sleep } from "@roslin/base";
import { Lab } from "@roslin/testkit/cluster";
import { peakMegabytes, processorMs, quantile, sum } from "./gauges.ts";
import { type Simulation, SLOTS, startMachine } from "./simulated-machine.ts";

const STEP_MS = 10_000;
const SWARM_SIZE = 2500;
const LEVELS = [5000, 10_000, 15_000, 20_000, 30_000, 40_000, 50_000];
const MEASURE_MS = 10_000;
const START_MS = 120_000;
/** The cluster is saturated once it adds this much to one step in a hundred. */
const SATURATED_MS = 1000;

type Load = Pick<Simulation, "gate" | "isSupervisorOnly">;

export const CLUSTER_LOADS: Record<string, Load> = {
  cluster: { gate: { name: "simulated" }, isSupervisorOnly: false },
  "cluster-supervisor": { gate: { name: "simulated" }, isSupervisorOnly: true },
  // The limit is never reached, but it makes every request pass the supervisor.
  "cluster-rpm": { gate: { name: "simulated", rpm: 1e9 }, isSupervisorOnly: true },
};

const GOAL = `
sandbox: bwrap
workspace: {mode: isolated}
limits: {parallel: ${SWARM_SIZE}, usd: 100000}
clones: {agent: {goal: Work., each: [${Array.from({ length: SWARM_SIZE }, (_, at) => at)}]}}`;

/**
 * Adds simulated machines and clones to a real supervisor and broker until they saturate, and prints a row for each size.
 */
export async function printClusterLimit(load: Load): Promise<void> {
  const lab = new Lab("bwrap");
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  let [added, started, fault]: [number[], number, unknown] = [[], 0, null];
  try {
    const simulation: Simulation = {
      connection: (await lab.client()).connection,
      ...load,
      latencyMs: STEP_MS,
      signal: stopping.signal,
      onStep: (ms) => added.push(ms),
      onStart: () => started++,
      onFault: (error) => {
        fault ??= error;
      },
    };
    const nats = await lab.nats();
    const shared = ["supervisor.js", "nats-server"].flatMap((name) => lab.processes(name));
    const busyMs = () => [...shared.map(processorMs), sum(Object.values(process.cpuUsage())) / 1000];
    console.log(
      "| clones | machines | steps a second | added to a step: median, 99th percentile (ms) | CPU of the supervisor, broker, simulator (% of a core) | supervisor's memory (MB) |",
    );
    console.log(`|${"---|".repeat(6)}`);
    let [clones, machines] = [0, 0];
    for (const level of LEVELS) {
      for (; clones < level && !fault; clones += SWARM_SIZE) {
        for (; machines * SLOTS < clones + SWARM_SIZE; machines++) await startMachine(`m${machines}`, simulation);
        const request = JSON.stringify({ yaml: GOAL, name: `swarm-${clones}` });
        const reply = (await nats.request("roslin.v1.api.run", request, { timeout: START_MS })).json<{
          error?: Error;
        }>();
        fault ??= reply.error?.message;
        for (const untilMs = Date.now() + START_MS; started < clones + SWARM_SIZE && !fault; await sleep(100))
          if (Date.now() > untilMs) fault = `only ${grouped(started)} clones have started`;
      }
      await sleep(2 * STEP_MS);
      const before = busyMs();
      added = [];
      await sleep(MEASURE_MS);
      if (fault) return console.log(`\nAt ${grouped(level)} clones: ${messageOf(fault)}`);
      const shares = busyMs().map((ms, at) => Math.round((100 * (ms - (before[at] ?? 0))) / MEASURE_MS));
      const [median = 0, worst = 0] = [0.5, 0.99].map((share) => Math.round(quantile(added, share)));
      const rate = Math.round((1000 * added.length) / MEASURE_MS);
      const memory = Math.round(peakMegabytes(shared[0]?.pid ?? 0));
      console.log(
        `| ${[grouped(level), machines, grouped(rate), `${median}, ${grouped(worst)}`, shares.join(", "), memory].join(" | ")} |`,
      );
      if (worst >= SATURATED_MS) return;
    }
  } finally {
    stopping.abort();
    await lab.close();
  }
}
