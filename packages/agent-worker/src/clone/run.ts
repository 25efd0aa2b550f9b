import { type Clone, type Equipment, live, type SandboxCaller, Voice } from "@roslin/agent";
import { Bus } from "@roslin/bus";
import {
  type Brief,
  type Caller,
  type Departure,
  formatDuration,
  hasCode,
  isPending,
  type LogEntry,
  outcomeEntry,
  sleep,
} from "@roslin/protocol";
import { openJournal, readJournal } from "./journal.ts";
import type { WorkerLink } from "./link.ts";
import { openMailbox } from "./mailbox.ts";

const FIRST_REMINDER_MS = 30_000;
/** Such a restart has no back-off of the supervisor's. */
const PAUSE_MS = 1000;

type Greeting = ReturnType<WorkerLink["hello"]>;

/** Null means that it is to go on in another process. */
export async function runClone(worker: Caller<WorkerLink>, eviction: AbortSignal): Promise<Departure | null> {
  const greeting = await worker("hello", null);
  try {
    const departure = await live(await equip(worker, greeting), eviction);
    await worker("log", farewell(departure));
    return departure;
  } catch (error) {
    if (!hasCode(error, "unavailable")) throw error;
    await worker("log", { type: "notice", level: "warn", msg: `${error.message} It will be started again.` });
    await sleep(PAUSE_MS);
    return null;
  }
}

/** Gives the agent its effects. */
async function equip(worker: Caller<WorkerLink>, { brief, connection, prompts, model }: Greeting): Promise<Clone> {
  const bus = await Bus.connect(connection, `roslin clone ${brief.swarm}/${brief.clone}`);
  const supervisor = bus.supervisor();
  const ref = { key: brief.key, clone: brief.clone, epoch: brief.epoch };
  const inSwarm = (id: string) => `${brief.key}/${brief.clone}/${id}`;
  const log = (entry: LogEntry) => void worker("log", entry).catch(() => {});

  return {
    brief,
    voice: new Voice(prompts),
    journal: await openJournal(bus.journal(brief.key, brief.clone), brief.epoch),
    mailbox: openMailbox(bus.mailbox(brief.key, brief.clone)),
    model: model && {
      ...model,
      turn(request, turn, cut) {
        cut.addEventListener("abort", () => void worker("cut", null));
        return worker("turn", { request, turn });
      },
      aside: (request) => worker("aside", request),
    },
    budget: () => supervisor("budget", ref),
    equipment: worker as Caller<Equipment>,
    journalOf: (name, count) => readJournal(bus.journal(brief.key, name), count),
    sandbox: sandboxCaller(bus, brief, log),
    spawn: (id, child) => supervisor("spawn", { ...ref, id: inSwarm(id), child }),
    send: (id, to, text, seen) => supervisor("send", { ...ref, id: inSwarm(id), to, text, seen }),
    ask: (inquiry) => supervisor("ask", { ...ref, id: inSwarm(inquiry.ticket), ...inquiry }),
    askers: () => supervisor("askers", ref),
    line: {
      join: () => supervisor("lineUp", ref),
      leave: () => supervisor("stepAside", ref),
      land: (onto, snapshot) => supervisor("land", { ...ref, onto, snapshot }),
    },
    log,
    now: Date.now,
  };
}

/** Asks again for as long as the runner says "pending", so a dead runner is noticed even during a long command. */
function sandboxCaller(bus: Bus, { key, clone, epoch, sandbox, runner }: Brief, log: Clone["log"]): SandboxCaller {
  const call = bus.runner(runner);
  return (async (method, request) => {
    const startMs = performance.now();
    for (let remindAtMs = FIRST_REMINDER_MS; ; ) {
      const answer = await call(method, { ...request, key, clone, epoch, sandbox } as never);
      if (!isPending(answer)) return answer;
      if (performance.now() - startMs < remindAtMs) continue;
      log({ type: "notice", msg: `still at it after ${formatDuration(remindAtMs)}` });
      remindAtMs *= 2;
    }
  }) as SandboxCaller;
}

function farewell(departure: Departure | null): LogEntry {
  if (!departure) return { type: "notice", msg: "moving, because its machine is draining" };
  if (departure.type === "ended") return outcomeEntry(departure.outcome);
  if (departure.type === "paused") return { type: "paused", level: "warn", msg: `paused: ${departure.pause.reason}` };
  return { type: "parked", msg: "parked: it has no process until there is news" };
}
