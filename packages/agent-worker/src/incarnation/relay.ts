import type { CloneToWorker, SwarmLink } from "@roslin/agent";
import { formatDuration } from "@roslin/base";
import { addressee, cloneId, type Handlers, isPending } from "@roslin/protocol";
import type { CloneContext } from "../context.ts";
import { remindWhile } from "../reminders.ts";

// A clone's calls to the supervisor and to its runner. The worker adds who is calling, so no clone can pose as another.

export function swarmCalls({ worker, ref }: CloneContext): Handlers<Omit<SwarmLink, "budget">> {
  const { supervisor } = worker;
  const { redactor } = worker.endpoints;
  const globalId = (id: string) => `${cloneId(ref)}/${id}`;
  return {
    spawn: ({ id, child }) => supervisor("spawn", { ...ref, id: globalId(id), child }),
    send: (message) => supervisor("send", { ...message, ...ref, id: globalId(message.id) }),
    ask({ question, ...request }) {
      const shown = addressee(question) === null ? redactor.deep(question) : question;
      return supervisor("ask", { ...request, question: shown, ...ref, id: globalId(request.ticket) });
    },
    askers: () => supervisor("askers", ref),
    joinMergeQueue: (request) => supervisor("joinMergeQueue", { ...request, ...ref }),
    offerMerge: (request) => supervisor("offerMerge", { ...request, ...ref }),
    leaveMergeQueue: () => supervisor("leaveMergeQueue", ref),
    baseChecked: (request) => supervisor("baseChecked", { ...request, ...ref }),
  };
}

/** Repeats a call for as long as the runner answers "pending", so a dead runner is noticed during a long command. */
export function sandboxCall(
  { worker, assignment, ref, log }: CloneContext,
  hasExited: () => boolean,
): Handlers<CloneToWorker>["sandbox"] {
  const { sandbox, runner } = assignment;
  const call = worker.bus.runner(runner);
  const ask: Handlers<CloneToWorker>["sandbox"] = async ({ method, request }) => {
    for (;;) {
      const answer = await call(method, { ...request, ...ref, sandbox } as never);
      if (!isPending(answer) || hasExited()) return answer;
    }
  };
  const remind = (waitedMs: number) =>
    hasExited() || log({ type: "notice", msg: `still at it after ${formatDuration(waitedMs)}` });
  return (request) => remindWhile(Promise.resolve(ask(request)), remind);
}
