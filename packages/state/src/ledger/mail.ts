import { type Answer, type AskedQuestion, addressee, isFromUser, type Mail, type Reply } from "@roslin/protocol";
import { type CloneState, cloneOf, type SwarmState } from "./state.ts";

// The ledger's fold for mail and questions. Each way of closing a question is one record that also posts the answer, so
// a clone gets exactly one answer, and never acts on a question that a user saw withdrawn.

export function post(swarm: SwarmState, clone: CloneState, id: string, mail: Mail): void {
  clone.mail.push(mail);
  if (clone.outcome && mail.type === "message") swarm.reopeningIds.add(id);
  if (!isFromUser(mail)) return;
  if (clone.spec.isChat) clone.stepsForgiven = clone.steps;
  if (clone.question && clone.question.seen !== null) close(clone, { type: "overtaken" });
}

export function ask(swarm: SwarmState, clone: CloneState, { ticket, question, seen }: AskedQuestion): void {
  clone.question = { ticket, question, seen, number: ++swarm.questions, letter: 0 };
  const to = addressee(question);
  if (question.kind === "approval" && clone.approvalsAhead > 0) {
    clone.approvalsAhead -= 1;
    close(clone, { type: "approved", covers: 1 });
  } else if (seen !== null && clone.mail.slice(seen).some(isFromUser)) {
    close(clone, { type: "overtaken" });
  } else if (to !== null) {
    const letter = { type: "question" as const, from: clone.spec.name, text: question.text };
    clone.question.letter = cloneOf(swarm, to).mail.push(letter);
  }
}

export function answer(swarm: SwarmState, clone: CloneState, id: string, reply: Reply): void {
  if (!clone.question) return;
  swarm.replies.set(id, { clone: clone.spec.name, question: clone.question.number });
  if (reply.type === "approved") clone.approvalsAhead = reply.covers === "all" ? Infinity : reply.covers - 1;
  close(clone, reply);
}

/** When a clone ends, its own question lapses, and so do those that were put to it. */
export function closeQuestions(swarm: SwarmState, clone: CloneState): void {
  clone.question = null;
  for (const mail of clone.mail) {
    const asker = mail.type === "question" ? cloneOf(swarm, mail.from) : null;
    if (asker?.question && addressee(asker.question.question) === clone.spec.name) close(asker, { type: "unanswered" });
  }
}

function close(clone: CloneState, answer: Answer): void {
  if (clone.question) clone.mail.push({ type: "answer", ticket: clone.question.ticket, answer });
  clone.question = null;
}
