import type { SwarmLink, WorkerLink } from "@roslin/agent";
import { formatDuration, type Redactor } from "@roslin/base";
import type { Bus } from "@roslin/bus";
import { type Assignment, addressee, type Handlers, isPending, type LogEntry } from "@roslin/protocol";
import { remindWhile } from "../reminders.ts";

// What a clone asks of the supervisor and of its runner. Its worker says who is asking, so no clone can speak for another.

export function swarmCalls(bus: Bus, { key, clone, epoch }: Assignment, redactor: Redactor): Handlers<SwarmLink> {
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
    joinMergeQueue: () => supervisor("joinMergeQueue", ref),
    leaveMergeQueue: () => supervisor("leaveMergeQueue", ref),
    land: (merge) => supervisor("land", { ...merge, ...ref }),
  };
}

/** Asks again for as long as the runner says "pending", so a dead runner is noticed even during a long command. */
export function sandboxCall(
  bus: Bus,
  { key, clone, epoch, sandbox, runner }: Assignment,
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
