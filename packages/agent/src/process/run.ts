import { hasCode } from "@roslin/base";
import type { Caller } from "@roslin/protocol";
import { applyToJournal, fromPlainJournal } from "@roslin/state";
import type { Clone, Driver, SandboxCaller } from "../clone.ts";
import { type Eviction, live } from "../live.ts";
import { PromptRenderer } from "../prompt-renderer.ts";
import type { SwarmLink } from "../swarm-link.ts";
import { EXIT_RESTART, type StartMessage } from "./calls.ts";
import { claimJournal } from "./journal.ts";
import type { Mailbox } from "./mailbox.ts";
import { changeBetween, NO_REQUEST } from "./request-change.ts";
import type { WorkerPipe } from "./worker-pipe.ts";

/** Runs the clone's loop, and returns the exit code for its process. */
export async function runClone(
  driver: Driver,
  worker: WorkerPipe,
  message: StartMessage,
  mailbox: Mailbox,
  eviction: Eviction,
): Promise<number> {
  try {
    const reason = await live(await createClone(driver, worker, message, mailbox), eviction);
    await worker.call("exiting", reason);
    return reason ? 0 : EXIT_RESTART;
  } catch (error) {
    if (!hasCode(error, "unavailable")) throw error;
    await worker.call("outage", error.message);
    return EXIT_RESTART;
  }
}

/** Claims the journal, and implements each of the clone's effects as a call to the worker. */
async function createClone(
  driver: Driver,
  worker: WorkerPipe,
  { assignment, prompts, model }: StartMessage,
  mailbox: Mailbox,
): Promise<Clone> {
  const { call } = worker;
  const state = await claimJournal(call, assignment.epoch);
  let last = NO_REQUEST;
  return {
    assignment,
    driver,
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
    worker: call as Clone["worker"],
    swarm: call as Caller<SwarmLink>,
    sandbox: ((method, request) => call("sandbox", { method, request })) as SandboxCaller,
    journalOf: (clone, count) => call("read", { clone, count: count < Infinity ? count : null }).then(fromPlainJournal),
    log: (entry) => worker.log(entry),
    now: Date.now,
  };
}
