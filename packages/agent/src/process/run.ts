import { hasCode } from "@roslin/base";
import { type Caller, type ExitReason, type LogEntry, outcomeEntry } from "@roslin/protocol";
import { applyToJournal } from "@roslin/state";
import type { Clone, SandboxCaller } from "../clone.ts";
import type { Equipment } from "../equipment.ts";
import { type Eviction, live } from "../live.ts";
import { PromptRenderer } from "../prompt-renderer.ts";
import type { SwarmLink } from "../swarm-link.ts";
import { claimJournal, readJournal } from "./journal.ts";
import type { Greeting } from "./link.ts";
import type { Mailbox } from "./mailbox.ts";
import { changeBetween, NO_REQUEST } from "./request-change.ts";
import type { WorkerPipe } from "./worker-pipe.ts";

/** Null means that it is to go on in another process. */
export async function runClone(
  worker: WorkerPipe,
  greeting: Greeting,
  mailbox: Mailbox,
  eviction: Eviction,
): Promise<ExitReason | null> {
  try {
    const departure = await live(await equip(worker, greeting, mailbox), eviction);
    await worker.call("log", farewell(departure));
    return departure;
  } catch (error) {
    if (!hasCode(error, "unavailable")) throw error;
    await worker.call("giveUp", error.message);
    return null;
  }
}

/** Gives the agent its effects. */
async function equip(worker: WorkerPipe, { assignment, prompts, model }: Greeting, mailbox: Mailbox): Promise<Clone> {
  const { call } = worker;
  const state = await claimJournal(call, assignment.clone, assignment.epoch);
  let last = NO_REQUEST;
  return {
    assignment,
    prompts: new PromptRenderer(prompts),
    journal: {
      state,
      append(event) {
        const record = { ...event, atMs: Date.now() };
        worker.append(record);
        applyToJournal(state, record);
      },
    },
    mailbox,
    model: model && {
      ...model,
      turn(request, turn) {
        const change = changeBetween(last, request);
        last = request;
        return call("turn", { change, turn });
      },
      aside: (request) => call("aside", request),
    },
    equipment: call as Caller<Equipment>,
    swarm: call as Caller<SwarmLink>,
    sandbox: ((method, request) => call("sandbox", { method, request })) as SandboxCaller,
    journalOf: (name, count) => readJournal(call, name, count),
    log: (entry) => worker.log(entry),
    now: Date.now,
  };
}

function farewell(departure: ExitReason | null): LogEntry {
  if (!departure) return { type: "notice", msg: "moving, because its machine is draining" };
  if (departure.type === "ended") return outcomeEntry(departure.outcome);
  if (departure.type === "paused") return { type: "paused", level: "warn", msg: `paused: ${departure.pause.reason}` };
  return { type: "parked", msg: "parked: it has no process until there is news" };
}
