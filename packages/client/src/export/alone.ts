import { addressee, type CloneProgress, type CloneSpec, type Mail, unsuccessful } from "@roslin/protocol";
import type { CloneState } from "@roslin/state";

/** A clone's spec, changed so that it can be the only clone of a swarm. */
export function specAlone({ spec, limits }: CloneState): CloneSpec {
  return {
    ...spec,
    limits,
    after: [],
    afterGroups: undefined,
    feeds: undefined,
    member: spec.member && { ...spec.member, stage: undefined },
    last: true,
    race: null,
    judge: undefined,
    optional: false,
    removed: false,
    inherits: null,
    base: null,
  };
}

/** A clone's progress without its swarm. Its question to another clone is closed, and the `awaited` ones are reported as stopped. */
export function progressAlone(clone: CloneProgress, awaited: string[]): CloneProgress {
  const outcomeOf = (from: string): Mail => ({
    type: "outcome",
    from,
    outcome: unsuccessful("stopped", "it was left behind"),
  });
  const isForClone = clone.question && addressee(clone.question.question) !== null;
  const mail: Mail[] = [
    ...clone.mail.map((each): Mail => (each.type === "question" ? { ...each, type: "message" } : each)),
    ...awaited.map(outcomeOf),
  ];
  if (clone.question && isForClone)
    mail.push({ type: "answer", ticket: clone.question.ticket, answer: { type: "unanswered" } });
  const { round, reopening, revision, resumes, begun, epoch, cursor, heard, steps, stepsForgiven, spent, outcome } =
    clone;
  const counters = { round, revision, resumes, begun, epoch, cursor, heard, steps, stepsForgiven };
  return { ...counters, reopening, spent, outcome, mail, question: isForClone ? null : clone.question };
}
