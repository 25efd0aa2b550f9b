import { ROSLIN } from "./contenders.ts";
import { processorMs, quantile, sum } from "./gauges.ts";
import { echoes, type Figures, named, requireVisits, type Setting } from "./setting.ts";

const CLONES = 20;
const STEPS = 100;
const APPENDS = 2000;

/** What a step costs the two things that all of a cluster's machines share: the broker and the supervisor. */
export async function measureRates({ lab, server }: Setting): Promise<Figures> {
  const job = await ROSLIN.stand(lab);
  const steps = CLONES * STEPS;
  const work = async () => {
    server.follow(echoes(STEPS));
    await job(named(CLONES));
    requireVisits(server, steps);
  };

  // Listening adds to the broker's work, so it has a pass of its own.
  const nats = await lab.nats();
  const listening = nats.subscribe(">", { callback: () => {} });
  await nats.flush();
  await work();
  await listening.drain();
  const { inMsgs, inBytes } = nats.stats();

  const shared = ["supervisor.js", "nats-server"].map((name) => lab.processes(name));
  const busyMs = () => shared.map((processes) => sum(processes.map(processorMs)));
  const before = busyMs();
  await work();
  const [supervisorMs = 0, brokerMs = 0] = busyMs().map((ms, at) => (ms - (before[at] ?? 0)) / steps);

  const journal = (await lab.client()).bus.journal("rates", "probe");
  const appendMs: number[] = [];
  while (appendMs.length < APPENDS) {
    const startMs = performance.now();
    await journal.append([{ type: "claimed", epoch: 1, atMs: 0 }]);
    appendMs.push(performance.now() - startMs);
  }
  return {
    "a step among 20 busy clones: messages": inMsgs / steps,
    "a step among 20 busy clones: their KB": inBytes / steps / 1000,
    "a step among 20 busy clones: the broker's processor, ms": brokerMs,
    "a step among 20 busy clones: the supervisor's processor, ms": supervisorMs,
    "one fenced append, ms": quantile(appendMs, 0.5),
  };
}
