import { BudgetClient } from "@roslin/agent-worker/budget";
import { DrawReporter } from "@roslin/agent-worker/draw-reporter";
import { MailSubscriber } from "@roslin/agent-worker/mail-subscriber";
import { sleep } from "@roslin/base";
import { Bus, type Membership, serveAsNode } from "@roslin/bus";
import {
  type Assignment,
  assistantMessage,
  type Connection,
  cloneId,
  type GateSettings,
  type Handlers,
  type JournalEvent,
  type LogType,
  logLineOf,
  NO_OUTPUT,
  type RunnerCalls,
  type Spending,
  type WorkerCalls,
} from "@roslin/protocol";
import { describeSelf } from "@roslin/system";

export const SLOTS = 64;

const COMMAND = "npm test -- --reporter=dot";
const OUTPUT = "A line that a command has printed.\n".repeat(15);

const costing = (input: number, output: number): Spending => ({
  tokens: { input, output, cached: 0 },
  usd: (3 * input + 15 * output) / 1e6,
  unpriced: false,
  estimated: false,
});
const QUOTE = { most: costing(20_000, 32_000), least: costing(20_000, 1024), minOutput: 8192 };
const SPENT = costing(20_000, 300);

export interface Simulation {
  connection: Connection;
  gate: GateSettings;
  /** Clones send only what the supervisor is sent: no records, logs or commands. */
  isSupervisorOnly: boolean;
  latencyMs: number;
  signal: AbortSignal;
  /** `addedMs` is how much longer the step took than its model did. */
  onStep(addedMs: number): void;
  onStart(): void;
  onFault(error: unknown): void;
}

/**
 * A worker and a runner, each with its own connection and lease. They have no processes, sandboxes or model. Their
 * clones send what real ones do for a step, and pay for it through the real worker's code.
 */
export async function startMachine(name: string, simulation: Simulation): Promise<void> {
  const { connection, signal, onFault } = simulation;
  const [workerBus, runnerBus] = await Promise.all([Bus.connect(connection, name), Bus.connect(connection, name)]);
  const info = { ...describeSelf({}), name, machine: name, process: null, pool: true, slots: SLOTS, draining: false };
  const offers = { labels: [], accepts: [], models: ["default"], sandboxes: ["bwrap" as const] };

  const run: Handlers<Pick<RunnerCalls, "run">>["run"] = ({ key, clone, command }) => {
    runnerBus.record(key, { clone, terminal: 1, command, text: OUTPUT, atMs: Date.now() });
    return { state: "exited", exitCode: 0, job: null, output: { ...NO_OUTPUT, head: OUTPUT } };
  };
  const runner = { calls: { run }, stop: async () => {} };
  const worker = new SimulatedWorker(name, workerBus, simulation);
  const memberships = await Promise.all([
    serveAsNode<Pick<RunnerCalls, "run">>(runnerBus, { ...info, ...offers, role: "runner" }, runner, signal),
    serveAsNode<SimulatedCalls>(workerBus, { ...info, ...offers, role: "worker" }, worker, signal),
  ]);
  worker.membership = memberships[1];
  void Promise.all(memberships.map(({ ended }) => ended))
    .catch(onFault)
    .then(() => Promise.all([workerBus.close(), runnerBus.close()]));
}

type SimulatedCalls = Pick<WorkerCalls, "start" | "rollCall" | "recall" | "log">;

class SimulatedWorker {
  membership: Membership | undefined;
  readonly supervisor;
  readonly draws;
  private readonly budgets = new Map<string, BudgetClient>();

  constructor(
    readonly name: string,
    readonly bus: Bus,
    private readonly simulation: Simulation,
  ) {
    this.supervisor = bus.supervisor();
    this.draws = new DrawReporter(this.supervisor);
  }

  readonly calls: Handlers<SimulatedCalls> = {
    start: (assignment) => {
      if (!this.budgets.has(cloneId(assignment))) this.live(assignment).catch(this.simulation.onFault);
      return { pid: 1 };
    },
    rollCall: (expected) => expected.filter((ref) => !this.budgets.has(cloneId(ref))),
    recall: async (ref) => (await this.budgets.get(cloneId(ref))?.recall(ref.reservation)) ?? null,
    log: () => null,
  };

  readonly holdsLease = async () => (await this.membership?.confirm()) ?? false;

  async stop(): Promise<void> {}

  private async live(assignment: Assignment): Promise<void> {
    const { bus } = this;
    const { gate, isSupervisorOnly, latencyMs, signal, onStart, onStep } = this.simulation;
    const { key, swarm, clone, epoch, runner, sandbox } = assignment;
    const records = bus.journal(key, clone);
    const journal = { stored: Promise.resolve(), bookmark: () => records.bookmark() };
    const budget = new BudgetClient({ worker: this, assignment, log: () => {} }, journal);
    const append = (...events: JournalEvent[]) => {
      const drawn = budget.takeForJournal();
      journal.stored = records.append(
        events.map((event, at) => ({ ...event, atMs: Date.now(), ...(at === 0 && { drawn }) })),
      );
      return journal.stored;
    };
    const log = (type: LogType, msg: string) =>
      bus.writeLog(swarm, clone, JSON.stringify(logLineOf(swarm, clone, { type, msg })));
    const act = async (step: number) => {
      const call = { id: `call-${step}`, name: "shell", arguments: JSON.stringify({ command: COMMAND }) };
      await append(
        { type: "replied", message: assistantMessage("", [call]), tasks: [{ type: "call", call }], notes: [] },
        { type: "intended", command: COMMAND, resumes: 0 },
      );
      log("command", COMMAND);
      const request = { id: String(step), command: COMMAND, waitMs: 60_000, overdue: "job" as const, maxChars: 8000 };
      await bus.runner(runner)("run", { ...request, key, clone, epoch, sandbox, attended: true, fresh: false });
      log("output", OUTPUT);
      await append({ type: "done", text: OUTPUT, kind: "executed", succeeded: true, waited: false });
    };
    this.budgets.set(cloneId(assignment), budget);
    await new MailSubscriber(bus.mailbox(key, clone), () => {}).caughtUp();
    await append({ type: "claimed", epoch });

    for (let step = 1; !signal.aborted; step++) {
      const startMs = performance.now();
      await budget.newlyLow();
      const reservation = await budget.reserve({ name: "simulated", gate }, QUOTE, { step, cursor: null }, NEVER);
      if (reservation.type !== "granted") throw new Error(`A request was ${reservation.type}.`);
      await journal.stored;
      if (step === 1) onStart();
      // The first replies are spread out, or the clones that started together would stay in step.
      const modelMs = step === 1 ? Math.random() * latencyMs : latencyMs;
      await sleep(modelMs);
      if (signal.aborted) return;
      budget.settleReply(reservation, SPENT);
      if (isSupervisorOnly) budget.takeForJournal();
      else await act(step);
      // The first step also waits for all the other starts.
      if (step > 1) onStep(performance.now() - startMs - modelMs);
    }
  }
}

const NEVER = new AbortController().signal;
