import { listNames, RoslinError } from "@roslin/base";
import { addressee, questionInBrief, type Reply, type Undeliverable } from "@roslin/protocol";
import { type CloneState, cloneOf, isBlocked, openQuestions, type SwarmState, superiorOf } from "@roslin/state";

/** Why `sender` cannot send a message to the clone named `to`, or put a question to it. */
export function whyUndeliverable(
  swarm: SwarmState,
  sender: CloneState,
  to: string,
  what: "send" | "ask",
): Undeliverable | null {
  const receiver = swarm.clones.get(to)?.spec.lists ? undefined : swarm.clones.get(to);
  const refuse = (why: Undeliverable["why"]): Undeliverable => {
    const names = [...swarm.clones.keys()].filter((name) => name !== sender.spec.name);
    return { type: "refused", why, names: why === "self" || why === "unknown" ? names : [] };
  };
  if (!receiver || receiver === sender) return refuse(receiver ? "self" : "unknown");
  if (receiver.outcome) return what === "send" && superiorOf(swarm, receiver) === sender ? null : refuse("ended");
  if (what === "send") return null;
  if (isBlocked(swarm, receiver)) return refuse("not_begun");
  // This check keeps the chain of askers from ever forming a cycle, so the loop ends.
  for (let next = askedBy(receiver); next !== null; next = askedBy(cloneOf(swarm, next))) {
    if (next === sender.spec.name) return refuse("circular");
  }
  return null;
}

/** The clone whose answer this one is waiting for. */
export function askedBy({ question }: CloneState): string | null {
  return question && addressee(question.question);
}

export function isAskingUser(clone: CloneState): boolean {
  return clone.question !== null && askedBy(clone) === null;
}

/**
 * An agent is slow to start again, so its clone keeps its process for a good while as it waits for an answer. It counts
 * as parked meanwhile, and still does if a pause halts it.
 */
export function isAgentAskingUser(clone: CloneState): boolean {
  const { spec, placement, release, held } = clone;
  return Boolean(spec.agent) && (placement !== null || release?.type === "halted") && !held && isAskingUser(clone);
}

/** The clone that a user's reply is for. If none is named, only one may be waiting for such a reply. */
export function askerFor(swarm: SwarmState, named: CloneState | null, reply: Reply, number?: number): string {
  const kind = reply.type === "answered" ? "question" : "approval";
  const open = openQuestions(swarm);
  const fitting = open.filter((each) => (number === undefined ? each.kind === kind : each.number === number));
  if (!named && fitting.length > 1) {
    const targets = fitting.map(({ clone }) => `${swarm.name}/${clone}`);
    throw new RoslinError("bad_input", `Several clones are waiting. Name one of them: ${listNames(targets)}.`);
  }
  const found = fitting[0] ?? open[0];
  const clone = named ?? (found && cloneOf(swarm, found.clone));
  if (!clone?.question) {
    const fix = `\`roslin ps ${swarm.name}\` shows who is, and \`roslin tell\` sends an instruction.`;
    throw new RoslinError("conflict", `${clone?.spec.name ?? swarm.name} is not waiting for an answer. ${fix}`);
  }
  const { question } = clone.question;
  const now = `${clone.spec.name} ${questionInBrief(question)}`;
  if (number !== undefined && number !== clone.question.number)
    throw new RoslinError("conflict", `Question ${number} is not open. As question ${clone.question.number}, ${now}`);
  if (question.kind !== kind)
    throw new RoslinError(
      "conflict",
      `Use ${kind === "question" ? "approve or deny" : "answer"} instead, because ${now}`,
    );
  return clone.spec.name;
}
