import { sleep } from "@roslin/base";
import { call, gate, type Lab, until } from "@roslin/testkit/cluster";
import { goalFor, LIMITS, ROSLIN, startStack, succeed } from "./contenders.ts";
import { measureEnding } from "./endings.ts";
import { peakMegabytes, processorMs, pssMegabytes, quantile, sum } from "./gauges.ts";
import { measureList } from "./lists.ts";
import { measureLongRun } from "./long-run.ts";
import { measureNetwork } from "./network.ts";
import { measureRates } from "./rates.ts";
import { measureMergeQueue, measureRepository, measureTreeSize } from "./repositories.ts";
import { DONE, echoes, type Figures, named, requireVisits, type Setting } from "./setting.ts";

export interface Work {
  /** Only Roslin runs this work, since the peers have nothing like it. */
  isRoslinsAlone?: boolean;
  /** It is too long to be run as often as the others. */
  mostRuns?: number;
  measure(setting: Setting): Promise<Figures>;
}

const CHILDREN = 15;
const TELLS = 15;
const IDLE_MS = 20_000;
/** Time for what an earlier step set off to die down. */
const CALM_MS = 500;

export const WORKS: Record<string, Work> = {
  steps: { measure: (setting) => timeSteps(setting, 50) },

  history: { measure: (setting) => timeSteps(setting, 500) },

  crowd: {
    async measure({ contender, lab, server }) {
      const job = await contender.stand(lab);
      server.follow(echoes(2));
      await job(["warm-up"]);
      await sleep(4 * CALM_MS);
      server.follow(echoes(10, 1000));
      const startMs = performance.now();
      await job(named(100));
      const seconds = (performance.now() - startMs) / 1000;
      requireVisits(server, 1000);
      return { "100 agents, 10 steps, 1 s of latency: whole job, s": seconds };
    },
  },

  memory: {
    mostRuns: 3,
    async measure({ contender, lab, server }) {
      const lastReply = gate();
      server.follow(async (visit) => (visit.step === 10 ? lastReply.opened.then(() => DONE) : echoes(10)(visit)));
      const running = contender.runCold(lab, named(100));
      await until(() => server.visits.length === 1000, 300_000);
      const all = lab.processes();
      const own = contender === ROSLIN ? all.filter(({ command }) => command.includes("roslin clone")) : all;
      const figures = {
        "the process that an agent works in, among 100: PSS, MB": quantile(own.map(pssMegabytes), 0.5),
        "all processes, for 100 agents: PSS, MB": sum(all.map(pssMegabytes)),
      };
      lastReply.open();
      await running;
      return figures;
    },
  },

  spawn: {
    async measure(setting) {
      const ms = setting.contender === ROSLIN ? await timeCloning(setting) : await timeStart(setting);
      return { "an agent in a new process, to its first request, ms": ms };
    },
  },

  start: {
    measure: async (setting) => ({ "from nothing running to the first request, ms": await timeStart(setting) }),
  },

  repository: { isRoslinsAlone: true, mostRuns: 3, measure: measureRepository },

  "tree-size": { isRoslinsAlone: true, mostRuns: 3, measure: measureTreeSize },

  queue: { isRoslinsAlone: true, mostRuns: 3, measure: measureMergeQueue },

  network: { isRoslinsAlone: true, mostRuns: 3, measure: measureNetwork },

  thousand: { isRoslinsAlone: true, mostRuns: 3, measure: (setting) => timeMany(setting, 1000) },

  "ten-thousand": { isRoslinsAlone: true, mostRuns: 1, measure: (setting) => timeMany(setting, 10_000) },

  list: { isRoslinsAlone: true, mostRuns: 1, measure: (setting) => measureList(setting, 2000) },

  "long-list": { isRoslinsAlone: true, mostRuns: 1, measure: (setting) => measureList(setting, 20_000) },

  "long-run": { isRoslinsAlone: true, mostRuns: 1, measure: measureLongRun },

  stop: { isRoslinsAlone: true, mostRuns: 3, measure: (setting) => measureEnding(setting, "test") },

  skip: { isRoslinsAlone: true, mostRuns: 3, measure: (setting) => measureEnding(setting, "test/first") },

  waiting: {
    isRoslinsAlone: true,
    mostRuns: 1,
    async measure({ lab, server }) {
      await startStack(lab);
      server.follow(() => call("wait", { seconds: 3600 }));
      await lab.run(goalFor(named(1000), 100), "--detach");
      const client = await lab.client();
      const { key } = await client.call("find", { swarm: "test" });
      const allWait = () =>
        client.stateWhen(key, ({ clones }) =>
          [...clones.values()].every(({ release, sandbox }) => release?.type === "parked" && sandbox.state === "idle"),
        );
      await allWait();
      const processes = lab.processes().filter(({ command }) => /bwrap|roslin clone/.test(command)).length;
      const share = await idleShare(lab);

      const times: number[] = [];
      for (; times.length < TELLS; await sleep(4 * CALM_MS)) {
        const [text, startMs] = [`Note ${times.length}.`, performance.now()];
        await lab.roslin("tell", `test/agent-${times.length + 1}`, text);
        times.push((await until(() => server.visits.findLast(({ news }) => news.includes(text)))).atMs - startMs);
      }
      return {
        "1,000 waiting clones: processes of clones and sandboxes": processes,
        "1,000 waiting clones: share of a core, %": share,
        "1,000 waiting clones: `roslin tell` to the model, ms": quantile(times, 0.5),
      };
    },
  },

  rates: { isRoslinsAlone: true, mostRuns: 3, measure: measureRates },

  idle: {
    isRoslinsAlone: true,
    mostRuns: 3,
    async measure({ lab, server }) {
      server.follow(echoes(2));
      await (await ROSLIN.stand(lab))(["warm-up"]);
      return { "an idle stack: share of a core, %": await idleShare(lab) };
    },
  },
};

async function timeSteps({ contender, lab, server }: Setting, steps: number): Promise<Figures> {
  server.follow(echoes(steps + 1));
  await contender.runCold(lab, named(1));
  requireVisits(server, steps + 1);
  const [first, last] = [server.visits[0]?.atMs ?? 0, server.visits[steps]?.atMs ?? 0];
  return { [`one agent, ${steps} steps: time a step, ms`]: (last - first) / steps };
}

async function timeStart({ contender, lab, server }: Setting): Promise<number> {
  server.follow(echoes(1));
  const startMs = performance.now();
  await contender.runCold(lab, named(1));
  requireVisits(server, 1);
  return (server.visits[0]?.atMs ?? 0) - startMs;
}

/** From the reply that holds a `clone` call to that child's first request. */
async function timeCloning({ lab, server }: Setting): Promise<number> {
  const calledAtMs = new Map<string, number>();
  server.follow(async ({ agent, step }) => {
    if (agent !== "lead" || step > CHILDREN) return DONE;
    await sleep(CALM_MS);
    calledAtMs.set(`child-${step}`, performance.now());
    return call("clone", { name: `child-${step}`, goal: `Work as child-${step}.` });
  });
  await succeed(lab, `limits: {${LIMITS}}\ngoal: Work as lead.`);
  const firsts = server.visits.filter(({ agent }) => calledAtMs.has(agent));
  return quantile(
    firsts.map(({ agent, atMs }) => atMs - (calledAtMs.get(agent) ?? 0)),
    0.5,
  );
}

/** Each clone runs one command, and finishes. */
async function timeMany({ lab, server }: Setting, count: number): Promise<Figures> {
  server.follow(echoes(2));
  await (await lab.client()).list();
  const supervisor = lab.processes("supervisor.js")[0]?.pid ?? 0;
  const [before, startMs] = [peakMegabytes(supervisor), performance.now()];
  await succeed(lab, goalFor(named(count), 50));
  const ms = performance.now() - startMs;
  requireVisits(server, 2 * count);
  const label = `${count.toLocaleString("en-US")} clones, 50 at once`;
  return {
    [`${label}: time a clone, ms`]: ms / count,
    [`${label}: growth of the supervisor's peak memory a clone, KB`]:
      ((peakMegabytes(supervisor) - before) * 1024) / count,
  };
}

async function idleShare(lab: Lab): Promise<number> {
  // V8 collects the garbage of the last work some seconds after it.
  await sleep(IDLE_MS);
  const all = lab.processes();
  const before = sum(all.map(processorMs));
  await sleep(IDLE_MS);
  return (100 * (sum(all.map(processorMs)) - before)) / IDLE_MS;
}
