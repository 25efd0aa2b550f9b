import { grouped } from "@roslin/base";
import { call, type Lab, shell } from "@roslin/testkit/cluster";
import { processorMs, quantile, sum } from "./gauges.ts";
import { DONE, type Figures, type Setting } from "./setting.ts";

/** Figures are taken over the `WINDOW` steps before each of these. */
const MARKS = [200, 2000];
const WINDOW = 100;
/** A wake costs more the longer the conversation is, so a window has wakes at several distances from a compaction. */
const STEPS_BETWEEN_WAKES = 9;
const OUTPUT_BYTES = 20_000;

const PROCESSES = { runner: /runner\.js/, all: /nats-server|(supervisor|worker|runner)\.js|^roslin clone/ };

/** One clone runs commands with long output. Now and then it waits until it has parked, and is woken. */
export async function measureLongRun({ lab, server }: Setting): Promise<Figures> {
  const client = await lab.client();
  const samples = new Map<string, number[]>();
  const record = (figure: string, value: number) => samples.set(figure, [...(samples.get(figure) ?? []), value]);
  let step = 0;
  let finishSample: (() => void) | null = null;
  let hasWaited = false;

  const wakeWhenParked = async (label: string) => {
    const { key } = await client.call("find", { swarm: "test" });
    await client.stateWhen(key, ({ clones }) => [...clones.values()].every(({ sandbox }) => sandbox.state === "idle"));
    const since = meter(lab);
    finishSample = () => record(`${label}: CPU of a wake, ms`, since(PROCESSES.all));
    await lab.roslin("tell", "test", `Go on from step ${step}.`);
  };

  server.follow(({ news }) => {
    if (news.includes("Your context is nearly full")) return { text: "It has printed much.", calls: [] };
    finishSample?.();
    finishSample = null;
    const mark = MARKS.find((each) => step < each);
    if (mark === undefined) return DONE;
    const label = `after ${grouped(mark)} steps of 20 KB`;
    const isMeasured = step >= mark - WINDOW;
    const isAfterWake = hasWaited;
    hasWaited = isMeasured && !hasWaited && (mark - step) % STEPS_BETWEEN_WAKES === 0;
    if (hasWaited) {
      void wakeWhenParked(label);
      return call("wait", { seconds: 3600 });
    }
    // The first command after a wake also starts the sandbox.
    if (isMeasured && !isAfterWake) {
      const since = meter(lab);
      finishSample = () => {
        record(`${label}: the runner's CPU a step, ms`, since(PROCESSES.runner));
        record(`${label}: CPU a step, ms`, since(PROCESSES.all));
      };
    }
    return shell(`seq -f 'said-${++step} %g and so on to the end of the line' 999 | head -c ${OUTPUT_BYTES}`);
  });
  const { code, stderr } = await lab.run("limits: {steps: 9000, tokens: 9000M}\ngoal: Work as lead.");
  if (code !== 0 || step !== MARKS.at(-1)) throw new Error(`It ended at step ${step}:\n${stderr.slice(-2000)}`);
  return Object.fromEntries([...samples].map(([figure, values]) => [figure, quantile(values, 0.5)]));
}

/** Returns a function that gives the CPU time which the matching processes have used since this call. */
function meter(lab: Lab): (commands: RegExp) => number {
  const before = new Map(lab.processes().map((each) => [each.pid, processorMs(each)]));
  return (commands) =>
    sum(
      lab
        .processes()
        .filter(({ command }) => commands.test(command))
        .map((each) => processorMs(each) - (before.get(each.pid) ?? 0)),
    );
}
