import { gate, until } from "@roslin/testkit/cluster";
import { LIMITS } from "./contenders.ts";
import { peakMegabytes, processorMs, sum } from "./gauges.ts";
import type { Figures, Setting } from "./setting.ts";

const CLONES = 10_000;

const GOAL = `
limits: {${LIMITS}}
clones:
  first: {goal: Work as first.}
  agent: {each: [${Array.from({ length: CLONES }, (_, at) => at)}], after: [first], goal: "Work as a\${{ item }}."}`;

/** Ends 10,000 clones that wait for another, by stopping the whole swarm or only that one. */
export async function measureEnding({ lab, server }: Setting, target: "test" | "test/first"): Promise<Figures> {
  const reply = gate();
  server.follow(() => reply.opened.then(() => ({ text: "Done." })));
  const client = await lab.client();
  await lab.run(GOAL, "--detach");
  await until(() => server.visits.length > 0);
  const { key } = await client.call("find", { swarm: "test" });

  const services = lab.processes().filter(({ command }) => /nats-server|(supervisor|worker)\.js/.test(command));
  const before = services.map(processorMs);
  // The worker exits once the swarm is at rest, so its last figures have to be caught before that.
  const [used, peaks] = [[...before], services.map(() => 0)];
  const look = () =>
    services.forEach((each, at) => {
      used[at] = Math.max(used[at] ?? 0, processorMs(each));
      peaks[at] = Math.max(peaks[at] ?? 0, peakMegabytes(each.pid));
    });
  const looking = setInterval(look, 20);
  const startMs = performance.now();
  await Promise.all([lab.roslin("stop", target), client.rested(key)]);
  const seconds = (performance.now() - startMs) / 1000;
  clearInterval(looking);
  look();
  reply.open();

  const logged = new Set<string>();
  for await (const { type, clone } of client.bus.log("test", null).read()) if (type === "outcome") logged.add(clone);
  if (logged.size < CLONES) throw new Error(`Only ${logged.size} clones have their end in their log.`);
  const label = `10,000 clones ${target === "test" ? "stopped" : "skipped"}`;
  return {
    [`${label}: until the swarm rests, s`]: seconds,
    [`${label}: CPU of the supervisor, worker and broker, s`]: (sum(used) - sum(before)) / 1000,
    [`${label}: the highest peak memory of those, MB`]: Math.max(...peaks),
    [`${label}: the sum of their peaks, MB`]: sum(peaks),
  };
}
