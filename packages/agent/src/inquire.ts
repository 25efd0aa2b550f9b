import {
  type Answer,
  commandsFor,
  type JournalEvent,
  type Misaddressed,
  type Question,
  questionVerb,
} from "@roslin/protocol";
import type { Clone } from "./clone.ts";
import { idle } from "./waiting.ts";

/** There is no answer yet. `next` is the step to take meanwhile, after which the same question is put again. */
export interface Open {
  type: "open";
  next: JournalEvent;
}

/** Puts the first task's question, once however often it is called, and gives its answer when that has come. */
export async function inquire(clone: Clone, question: Question): Promise<Answer | Misaddressed | Open> {
  const { assignment, journal } = clone;
  const { state } = journal;
  const isNew = state.question === null;
  while (state.question === null) journal.append({ type: "asked" });
  const { ticket, answer } = state.question;
  if (answer) return answer;

  const result = await clone.swarm("ask", {
    ticket,
    question,
    seen: state.tasks[0]?.type === "call" ? state.seen : null,
  });
  if (result.type === "refused") return result;
  const { number } = result;
  if (isNew && number !== null) {
    const { text, ...fields } = question;
    const commands = commandsFor(`${assignment.swarm}/${assignment.clone}`, number, question);
    const msg = `${questionVerb(question)}${text && `:${text.includes("\n") ? "\n" : " "}${text}`}`;
    clone.log({ type: "question", msg, fields: { ...fields, number, commands } });
  }
  return { type: "open", next: await idle(clone, null) };
}
