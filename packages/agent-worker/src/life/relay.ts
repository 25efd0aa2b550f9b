import type { SwarmLink } from "@roslin/agent";
import type { Bus } from "@roslin/bus";
import {
  addressee,
  type Brief,
  formatDuration,
  type Handlers,
  isPending,
  type LogEntry,
  type Redactor,
} from "@roslin/protocol";
import type { WorkerLink } from "../clone/link.ts";
import { remindWhile } from "../reminders.ts";

// What a clone asks of the supervisor and of its runner. Its worker says who is asking, so no clone can speak for another.

export function swarmCalls(bus: Bus, { key, clone, epoch }: Brief, redactor: Redactor): Handlers<SwarmLink> {
  const supervisor = bus.supervisor();
  const ref = { key, clone, epoch };
  const inSwarm = (id: string) => `${key}/${clone}/${id}`;
  return {
    budget: () => supervisor("budget", ref),
    spawn: ({ id, child }) => supervisor("spawn", { ...ref, id: inSwarm(id), child }),
    send: (message) => supervisor("send", { ...message, ...ref, id: inSwarm(message.id) }),
    ask({ question, ...inquiry }) {
      const shown = addressee(question) === null ? redactor.deep(question) : question;
      return supervisor("ask", { ...inquiry, question: shown, ...ref, id: inSwarm(inquiry.ticket) });
    },
    askers: () => supervisor("askers", ref),
    lineUp: () => supervisor("lineUp", ref),
    stepAside: () => supervisor("stepAside", ref),
    land: (merge) => supervisor("land", { ...merge, ...ref }),
  };
}

/** Asks again for as long as the runner says "pending", so a dead runner is noticed even during a long command. */
export function sandboxCall(
  bus: Bus,
  { key, clone, epoch, sandbox, runner }: Brief,
  log: (entry: LogEntry) => void,
  isGone: () => boolean,
): Handlers<WorkerLink>["sandbox"] {
  const call = bus.runner(runner);
  const ask: Handlers<WorkerLink>["sandbox"] = async ({ method, request }) => {
    for (;;) {
      const answer = await call(method, { ...request, key, clone, epoch, sandbox } as never);
      if (!isPending(answer) || isGone()) return answer;
    }
  };
  const remind = (waitedMs: number) =>
    isGone() || log({ type: "notice", msg: `still at it after ${formatDuration(waitedMs)}` });
  return (request) => remindWhile(Promise.resolve(ask(request)), remind);
}
