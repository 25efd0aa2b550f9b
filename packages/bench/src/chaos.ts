// Injects seeded faults into a cluster while swarms run on it, checks the promises after each run, and reports the
// recoveries.
import { appendFileSync, cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { messageOf, sleep } from "@roslin/base";
import { BWRAP, installed, isCurrent, NATS_SERVER, obtain, runProgram } from "@roslin/system";
import { canMakeDisks } from "./chaos/disk.ts";
import { FAULTS, type Fault } from "./chaos/faults.ts";
import { enterOwnNetwork } from "./chaos/network.ts";
import { type Result, report } from "./chaos/results.ts";
import { Trial } from "./chaos/trial.ts";
import type { Kind } from "./chaos/workload.ts";

const FAULTS_A_RUN = 50;
/** Faults that wait out no lease take a fifth of the time, so there are more of them. */
const QUICK: Fault[] = ["kill a clone", "kill a worker", "kill a runner"];
const SWARMS_AT_ONCE = 2;
const MODEL_MS = 400;
const TELL_MS = 3000;
const KINDS: Kind[] = ["list", "shared", "capped", "isolated", "race"];

const { values: flags, positionals: files } = parseArgs({
  allowPositionals: true,
  options: {
    faults: { type: "string", default: "50" },
    seed: { type: "string", default: "1" },
    nats: { type: "string" },
    only: { type: "string", default: "" },
    out: { type: "string" },
  },
});
if (files.length > 0) {
  const lines = files.flatMap((file) => readFileSync(file, "utf8").split("\n").filter(Boolean));
  conclude(lines.map((line) => JSON.parse(line)));
}
const program = flags.nats ?? (await obtain(NATS_SERVER, process.env, console.error));
if (!(await isCurrent(NATS_SERVER, program)))
  throw new Error("A cluster needs nats-server 2.10 or later. Name one with --nats.");
await obtain(BWRAP, process.env, console.error);
enterOwnNetwork(fileURLToPath(import.meta.url));

const hasDisks = canMakeDisks();
const version = (await runProgram(program, ["--version"])).trim();
const server = hasDisks ? version : `${version} (power cuts lost nothing, since that needs root and loop devices)`;
const decks = [Object.keys(FAULTS) as Fault[], [...QUICK, ...QUICK]]
  .map((deck) => deck.filter((fault) => fault.includes(flags.only)))
  .filter((deck) => deck.length > 0);
if (decks.length === 0) throw new Error(`No fault has "${flags.only}" in its name.`);

/** The faults and their victims follow from the seed. The scheduler has a say in where each falls. */
function seeded(seed: number) {
  let state = (seed * 7919) % 2147483646 || 1;
  const random = () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
  return { random, pick: <T>(from: T[]) => from[Math.floor(random() * from.length)] as T };
}

/** Keeps swarms running, and sends their clones instructions, until `signal` aborts and each kind has been started. */
async function keepBusy(trial: Trial, pick: <T>(from: T[]) => T, signal: AbortSignal): Promise<void> {
  const tells: Promise<void>[] = [];
  for (let toldAtMs = 0; !signal.aborted || trial.subjects.length < KINDS.length; await sleep(100)) {
    const open = trial.subjects.filter(({ isOver }) => !isOver);
    if (open.length < SWARMS_AT_ONCE || signal.aborted)
      await trial.add(KINDS[trial.subjects.length % KINDS.length] as Kind);
    const listeners = open.flatMap((subject) =>
      [...(subject.state?.clones ?? [])].flatMap(([name, { parent, placement, spec }]) =>
        // An instruction can begin another round, and each item and each racer is to have exactly one.
        !parent && placement && subject.state?.groups.size === 0 && !spec.race ? [{ subject, name }] : [],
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

async function run(seed: number, count: number): Promise<Result> {
  const { random, pick } = seeded(seed);
  const trial = await Trial.open({ program, brokers: 3, hosts: 3, isNetworked: true, hasDisks, modelMs: MODEL_MS });
  const enough = new AbortController();
  const broken: string[] = [];
  const recoveries: Result["recoveries"] = [];
  const busy = keepBusy(trial, seeded(seed + 0.5).pick, enough.signal).catch((error) =>
    broken.push(`a swarm could not be started: ${messageOf(error)}`),
  );
  // Drawn without replacement, so that even a short run has every kind.
  for (let dealt = 0, used = 0, deck: Fault[] = []; dealt < count && broken.length === 0; dealt++) {
    if (deck.length === 0) deck = [...(decks[used++ % decks.length] ?? [])];
    const [fault] = deck.splice(Math.floor(random() * deck.length), 1) as [Fault];
    await sleep(random() * 1000);
    try {
      const ms = await trial.deal(fault, pick);
      recoveries.push({ fault, ms });
      console.error(`${new Date().toISOString()} ${fault}: ${ms} ms`);
    } catch (error) {
      broken.push(`no recovery from "${fault}": ${messageOf(error)}`);
    }
  }
  enough.abort();
  await busy;
  broken.push(...(await trial.verdict()));
  console.error(`seed ${seed}: ${broken.join("\n") || "every promise held"}`);
  if (broken.length > 0) keepEvidence(trial, installed(".cache", "chaos", `${seed}-${Date.now()}`));
  await trial.close();
  return { server, seed, recoveries, counts: countsOf(trial), broken };
}

function countsOf({ stage, subjects }: Trial): Result["counts"] {
  const records = subjects.flatMap((subject) => subject.records);
  const heard = (words: string) => stage.model.turns.filter(({ news }) => news.includes(words)).length;
  return {
    swarms: subjects.length,
    "model requests": stage.model.turns.length,
    "of them by agents": stage.model.turnsOf("agent").length,
    messages: subjects.flatMap(({ told }) => told).filter(({ isAcknowledged }) => isAcknowledged).length,
    landings: records.filter(({ type }) => type === "landed").length,
    conflicts: heard("others have changed the same places"),
    "failed merges": heard("the result fails a check"),
    items: records.flatMap((record) => (record.type === "listed" ? record.items : [])).length,
    judgements: records.filter(({ type }) => type === "judged").length,
  };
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

function conclude(results: Result[]): never {
  console.log(report(results));
  process.exit(results.some(({ broken }) => broken.length > 0) ? 1 : 0);
}

const results: Result[] = [];
for (let left = Number(flags.faults), seed = Number(flags.seed); left > 0; left -= FAULTS_A_RUN) {
  results.push(await run(seed++, Math.min(left, FAULTS_A_RUN)));
  if (flags.out) appendFileSync(flags.out, `${JSON.stringify(results.at(-1))}\n`);
}
conclude(results);
