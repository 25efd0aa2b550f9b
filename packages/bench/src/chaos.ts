// Injects seeded faults into a cluster while swarms run on it, checks the promises after each run, and reports the
// recoveries.
import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { messageOf, sleep } from "@roslin/base";
import { BWRAP, installed, NATS_SERVER, obtain, runProgram } from "@roslin/system";
import { FAULTS, type Fault } from "./chaos/faults.ts";
import { enterOwnNetwork } from "./chaos/network.ts";
import { Trial } from "./chaos/trial.ts";
import type { Kind } from "./chaos/workload.ts";

const FAULTS_A_RUN = 50;
/** Faults that wait out no lease take a fifth of the time, so there are more of them. */
const QUICK: Fault[] = ["kill a clone", "kill a worker", "kill a runner"];
const DECKS = [Object.keys(FAULTS) as Fault[], [...QUICK, ...QUICK]];
const SWARMS_AT_ONCE = 2;
const MODEL_MS = 400;
const TELL_MS = 3000;
const KINDS: Kind[] = ["isolated", "shared", "isolated", "capped"];

const { values: flags } = parseArgs({
  options: {
    faults: { type: "string", default: "50" },
    seed: { type: "string", default: "1" },
    nats: { type: "string" },
  },
});
const program = flags.nats ?? (await obtain(NATS_SERVER, process.env, console.error));
await obtain(BWRAP, process.env, console.error);
enterOwnNetwork(fileURLToPath(import.meta.url));

/** The faults and their victims follow from the seed. The scheduler has a say in where each falls. */
function seeded(seed: number) {
  let state = (seed * 7919) % 2147483646 || 1;
  const random = () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
  return { random, pick: <T>(from: T[]) => from[Math.floor(random() * from.length)] as T };
}

/** Keeps swarms running, and sends their clones instructions, until `signal` aborts. */
async function keepBusy(trial: Trial, pick: <T>(from: T[]) => T, signal: AbortSignal): Promise<void> {
  const tells: Promise<void>[] = [];
  for (let toldAtMs = 0; !signal.aborted; await sleep(100)) {
    const open = trial.subjects.filter(({ isOver }) => !isOver);
    if (open.length < SWARMS_AT_ONCE) await trial.add(KINDS[trial.subjects.length % KINDS.length] as Kind);
    const listeners = open.flatMap((subject) =>
      [...(subject.state?.clones ?? [])].flatMap(([name, { parent, placement }]) =>
        !parent && placement ? [{ subject, name }] : [],
      ),
    );
    if (listeners.length === 0 || Date.now() - toldAtMs < TELL_MS) continue;
    const { subject, name } = pick(listeners);
    // Each instruction adds a step, so a swarm that kept getting them would never end.
    if (subject.told.length < 6) tells.push(subject.tell(name));
    toldAtMs = Date.now();
  }
  await Promise.all(tells);
}

const recoveries = new Map<Fault, number[]>();
const totals = { swarms: 0, requests: 0, messages: 0, broken: [] as string[] };

async function run(seed: number, count: number): Promise<void> {
  const { random, pick } = seeded(seed);
  const trial = await Trial.open({ program, brokers: 3, hosts: 3, isNetworked: true, modelMs: MODEL_MS });
  const enough = new AbortController();
  const broken: string[] = [];
  const busy = keepBusy(trial, seeded(seed + 0.5).pick, enough.signal).catch((error) =>
    broken.push(`a swarm could not be started: ${messageOf(error)}`),
  );
  // Drawn without replacement, so that even a short run has every kind.
  for (let dealt = 0, decks = 0, deck: Fault[] = []; dealt < count && broken.length === 0; dealt++) {
    if (deck.length === 0) deck = [...(DECKS[decks++ % DECKS.length] ?? [])];
    const [fault] = deck.splice(Math.floor(random() * deck.length), 1) as [Fault];
    await sleep(random() * 1000);
    try {
      const ms = await trial.deal(fault, pick);
      recoveries.set(fault, [...(recoveries.get(fault) ?? []), ms]);
      console.error(`${new Date().toISOString()} ${fault}: ${ms} ms`);
    } catch (error) {
      broken.push(`no recovery from "${fault}": ${messageOf(error)}`);
    }
  }
  enough.abort();
  await busy;
  broken.push(...(await trial.verdict()));
  totals.swarms += trial.subjects.length;
  totals.requests += trial.stage.model.turns.length;
  totals.messages += trial.subjects.flatMap(({ told }) => told).filter(({ isAcknowledged }) => isAcknowledged).length;
  totals.broken.push(...broken.map((what) => `seed ${seed}: ${what}`));
  console.error(`seed ${seed}: ${broken.join("\n") || "every promise held"}`);
  if (broken.length > 0) keepEvidence(trial, installed(".cache", "chaos", `${seed}-${Date.now()}`));
  await trial.close();
}

function keepEvidence({ stage, subjects }: Trial, folder: string): void {
  const filter = (path: string) => !/\/(sandboxes|snapshots|workspaces)$/.test(path);
  for (const { name, lab, running } of stage.machines) {
    cpSync(lab.path("home"), join(folder, name), { recursive: true, filter });
    writeFileSync(join(folder, name, "output"), running.output.stderr);
  }
  cpSync(stage.brokers.folder, join(folder, "brokers"), { recursive: true });
  for (const { name, records } of subjects)
    writeFileSync(join(folder, `${name}.jsonl`), records.map((record) => JSON.stringify(record)).join("\n"));
  console.error(`Its logs are in ${folder}`);
}

for (let left = Number(flags.faults), seed = Number(flags.seed); left > 0; left -= FAULTS_A_RUN)
  await run(seed++, Math.min(left, FAULTS_A_RUN));

const seconds = (times: number[], share: number) =>
  ((times.toSorted((a, b) => a - b)[Math.ceil(times.length * share) - 1] ?? 0) / 1000).toFixed(1);
console.log((await runProgram(program, ["--version"])).trim());
console.log("| fault | times | median | 95th percentile | longest |\n|---|---|---|---|---|");
for (const fault of Object.keys(FAULTS) as Fault[]) {
  const times = recoveries.get(fault) ?? [];
  console.log(
    `| ${[fault, times.length, ...[0.5, 0.95, 1].map((share) => `${seconds(times, share)} s`)].join(" | ")} |`,
  );
}
const { swarms, requests, messages, broken } = totals;
console.log(
  `${[...recoveries.values()].flat().length} faults, ${swarms} swarms, ${requests} model requests, ${messages} messages`,
);
console.log(broken.join("\n") || "Every promise held.");
process.exit(broken.length === 0 ? 0 : 1);
