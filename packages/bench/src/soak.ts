// Leaves a schedule alone through outages and kills, and checks that every item was done once, with no user needed.
import { execFileSync } from "node:child_process";
import { parseArgs } from "node:util";
import { sleep } from "@roslin/base";
import { until } from "@roslin/testkit/cluster";
import { Night } from "./soak/night.ts";
import { pssMegabytes, quantile, sum } from "./speed/gauges.ts";

const ITEM_MS = 6000;
const SAMPLE_MS = 15_000;
const PRUNE_MS = 60_000;
const CALM_MS = 35_000;
const OUTAGES_MS = [100_000, 20_000, 45_000];
/** The last quarter may need this much more than the second, which is the first whose caches are warm. */
const FLAT = 1.25;
/** `--spare` leaves out the kills of these, which would hide a leak. */
const LASTING = /supervisor|broker|daemon|everything/;

const { values: flags } = parseArgs({
  options: { minutes: { type: "string", default: "60" }, spare: { type: "boolean" } },
});
const lengthMs = Number(flags.minutes) * 60_000;
const over = AbortSignal.timeout(lengthMs);
const night = new Night();
const { lab, notifications, counts } = night;
await night.begin("*/30 * * * * *");

async function every(ms: number, action: () => unknown): Promise<void> {
  for (await sleep(ms, over); !over.aborted; await sleep(ms, over)) await action();
}

const GAUGES = {
  memory: "memory of `up`, the daemon and the supervisor",
  data: "stored data",
  brokerMemory: "memory of the broker",
  disk: "disk use of the home",
};
type Gauge = keyof typeof GAUGES;

const samples: Record<Gauge, number>[] = [];
async function sample(): Promise<void> {
  // The processes of a run cannot leak past its end.
  const memoryOf = (pattern: RegExp) =>
    sum(
      lab
        .processes()
        .filter(({ command }) => pattern.test(command))
        .map(pssMegabytes),
    );
  const sizeOf = (path: string) =>
    Number.parseInt(execFileSync("sh", ["-c", 'du -sk "$0" 2>/dev/null || true', path], { encoding: "utf8" }), 10) /
    1024;
  const nats = await lab.nats();
  // The account's own total is of no use: nats-server 2.9 does not lower it when a subject is purged.
  const streams = await nats
    .jetstreamManager()
    .then((manager) => manager.streams.list().next())
    .finally(() => nats.close());
  const storage = sum(streams.map(({ state }) => state.bytes));
  const disk = sizeOf(lab.home());
  samples.push({
    memory: memoryOf(/cli\.js up|daemon\.js|supervisor\.js/),
    data: disk - sizeOf(lab.home("broker")) + storage / 1024 ** 2,
    brokerMemory: memoryOf(/nats-server/),
    disk,
  });
}

const dealt = new Map<string, number>();
const faults = Object.entries(night.faults).filter(([name]) => !(flags.spare && LASTING.test(name)));
let turn = 0;
async function deal(): Promise<void> {
  // The stride shares no factor with the number of faults, so each comes once in a cycle, and the kinds are mixed.
  const [name, fault] = faults[(turn * 5) % faults.length] ?? [];
  const isHit = await fault?.(OUTAGES_MS[turn++ % OUTAGES_MS.length] ?? 0);
  if (name && isHit) dealt.set(name, (dealt.get(name) ?? 0) + 1);
  console.error(`${new Date().toISOString()} ${name}${isHit ? "" : " missed"}; ${JSON.stringify(samples.at(-1))}`);
}

await Promise.all([
  every(ITEM_MS, () => night.addItem()),
  // A kill can spoil a sample.
  every(SAMPLE_MS, () => sample().catch(() => {})),
  every(PRUNE_MS, () => lab.roslin("prune", "--older-than", "3m")),
  every(CALM_MS, deal),
]);

const branches = () => night.git("branch --list 'item/*' '--format=%(refname:short)'").split("\n");
await until(() => branches().length >= counts.items, 600_000).catch(() => {});
const made = new Set(branches());
const isDoneOnce = (id: number) =>
  made.has(`item/${id}`) &&
  night.git(`show item/${id}:item-${id}`) === "done" &&
  night.git(`rev-list --count item/${id}`) === "2";
const wrong = Array.from({ length: counts.items }, (_, at) => at + 1).filter((id) => !isDoneOnce(id));
const ends = notifications.filter(({ event }) => event === "ended");
const calls = notifications.filter(({ event, status }) => event !== "ended" || status !== "succeeded");
const quarters = (gauge: Gauge) =>
  [0, 1, 2, 3].map((at) => {
    const own = samples.slice((at * samples.length) / 4, ((at + 1) * samples.length) / 4);
    return quantile(
      own.map((each) => each[gauge]),
      0.5,
    );
  });
const grows = (gauge: Gauge) => !((quarters(gauge)[3] ?? 0) <= FLAT * (quarters(gauge)[1] ?? 0));
const broken = [
  ...(wrong.length > 0 ? [`These items were not done exactly once: ${wrong.join(", ")}`] : []),
  ...(made.size > counts.items ? [`There are ${made.size} branches.`] : []),
  ...calls.map(({ text }) => `A user was called: ${text}`),
  ...(Object.keys(GAUGES) as Gauge[]).filter(grows).map((gauge) => `The ${GAUGES[gauge]} has grown.`),
];

console.log(`Faults: ${[...dealt].map(([name, count]) => `${name} ${count}`).join(", ")}`);
console.log(
  `${counts.items} items, ${new Set(ends.map(({ swarm }) => swarm)).size} runs, ${ends.length} notifications of an end, ${counts.refusals} refused requests`,
);
for (const gauge of Object.keys(GAUGES) as Gauge[])
  console.log(
    `Median ${GAUGES[gauge]} in each quarter, in MB: ${quarters(gauge)
      .map((each) => each.toFixed(1))
      .join(", ")}`,
  );
console.log(broken.join("\n") || "Every item was done once, and no user was needed.");
if (broken.length > 0) console.error(`${night.output}\nIts files are in ${lab.folder}`);
for (const { pid } of broken.length > 0 ? lab.processes() : []) process.kill(pid, "SIGKILL");
if (broken.length === 0) await lab.close();
process.exit(broken.length === 0 ? 0 : 1);
