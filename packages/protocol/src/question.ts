import { oneLine } from "@roslin/base";

/**
 * Something that a clone means to do. `action` completes "it wants to …", and `text` is the exact command or change.
 */
export interface Proposal {
  action: string;
  text: string;
}

/** What an agent asks permission for. `command` is what the patterns of `approve` are matched against. */
export interface PermissionRequest extends Proposal {
  id: string;
  command: string;
}

/** Something that a clone waits to have answered. It has at most one open question. */
export type Question =
  | ({ kind: "approval" } & Proposal)
  /** `to` is null for the user. */
  | { kind: "question"; to: string | null; text: string };

/** A reply to a question. `covers` is how many approvals it grants, this one included. */
export type Reply =
  | { type: "approved"; covers: number | "all" }
  | { type: "denied"; feedback: string }
  | { type: "answered"; from: string | null; text: string };

/** How a question was closed. `overtaken`: a message superseded it. `unanswered`: the addressee has ended. */
export type Answer = Reply | { type: "overtaken" } | { type: "unanswered" };

/** Who has to answer. Null is the user. */
export function addressee(question: Question): string | null {
  return question.kind === "approval" ? null : question.to;
}

/** The words between a clone's name and the text of its question. */
export function questionVerb(question: Question): string {
  return question.kind === "approval" ? `wants to ${question.action}` : `asks${question.to ? ` ${question.to}` : ""}`;
}

export function questionInBrief(question: Question): string {
  return `${questionVerb(question)}${question.text && `: ${oneLine(question.text, 120)}`}`;
}

/** An approval names its question, so that a command which was copied a while ago cannot approve a later one. */
export function commandsFor(target: string, number: number, { kind }: Question): string[] {
  return kind === "question"
    ? [`roslin answer ${target} "your answer"`]
    : [`roslin approve ${target} --question ${number}`, `roslin deny ${target} "what to do instead"`];
}
