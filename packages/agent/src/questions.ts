import { listNames } from "@roslin/base";
import {
  type Answer,
  commandsFor,
  type JournalEvent,
  type Question,
  questionVerb,
  type Undeliverable,
} from "@roslin/protocol";
import { type Clone, refuse } from "./clone.ts";
import { waitOrPark } from "./waiting.ts";

/** There is no answer yet. `next` is the event to record meanwhile, after which the task asks again. */
export interface Unanswered {
  type: "open";
  next: JournalEvent;
}

/** Asks the first task's question, only once however often this is called, and returns the answer when it has come. */
export async function askQuestion(clone: Clone, question: Question): Promise<Answer | Undeliverable | Unanswered> {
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
  return { type: "open", next: await waitOrPark(clone, null) };
}

/** Tells the model why a message or a question could not be delivered. */
export function undeliverable(clone: Clone, to: string, { why, names }: Undeliverable): JournalEvent {
  return refuse(clone, clone.prompts.render(`addresses#${why}`, { to, names: listNames(names, 50) }));
}
