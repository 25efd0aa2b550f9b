// Times the terminal of each kind of sandbox from a clone's place: over NATS, through the runner, and back.
import { readFileSync } from "node:fs";
import { messageOf } from "@roslin/base";
import { SANDBOX_KINDS, type SandboxKindName } from "@roslin/protocol";
import { Lab } from "@roslin/testkit/lab";
import { Rig } from "@roslin/testkit/rig";

const WARM_UP = 50;
const RUNS = { true: 500, prompt: 10, flood: 1 };
/** Lines of 80 bytes. The kernel passes each line through a PTY on its own, so very short ones measure only that. */
const FLOOD = `yes ${"y".repeat(79)} | head -c 300000000`;

async function timesMs(runs: number, work: () => Promise<unknown>, after = async () => {}): Promise<number[]> {
  const times: number[] = [];
  while (times.length < runs) {
    const startMs = performance.now();
    await work();
    times.push(performance.now() - startMs);
    await after();
  }
  return times.sort((a, b) => a - b);
}

function quantile(sorted: number[], share: number): number {
  return Number(sorted[Math.floor(sorted.length * share)]?.toPrecision(3));
}

function peakMegabytes(pid: number | undefined): number | undefined {
  if (process.platform !== "linux") return undefined;
  return Math.round(Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) / 1024);
}

async function measure(kind: SandboxKindName) {
  const lab = new Lab(kind);
  const rig = await Rig.start(lab.context);
  try {
    const sandbox = rig.sandbox(lab.path("workspace"), { kind });
    const run = (command: string, expected: string) => async () => {
      const { state } = await sandbox.run(command);
      if (state !== expected) throw new Error(`\`${command}\` came back as ${state}.`);
    };
    await timesMs(WARM_UP, run("true", "exited"));
    const quick = await timesMs(RUNS.true, run("true", "exited"));
    const dismiss = async () => void (await sandbox.job({ kill: true }));
    const prompt = await timesMs(RUNS.prompt, run("read -p 'go on? ' x", "running"), dismiss);
    const before = peakMegabytes(rig.nodes.runner.pid);
    const flood = await timesMs(RUNS.flood, run(FLOOD, "exited"));
    return {
      "true, median ms": quantile(quick, 0.5),
      "true, p95 ms": quantile(quick, 0.95),
      "prompt noticed, ms": quantile(prompt, 0.5),
      "300 MB flood, s": quantile(flood, 0.5) / 1000,
      "runner's peak MB before": before,
      after: peakMegabytes(rig.nodes.runner.pid),
    };
  } finally {
    await rig.close();
    await lab.close();
  }
}

const rows: Record<string, object> = {};
for (const kind of SANDBOX_KINDS) {
  await measure(kind).then(
    (row) => Object.assign(rows, { [kind]: row }),
    (error) => console.error(`${kind} was not measured: ${messageOf(error)}`),
  );
}
console.table(rows);
