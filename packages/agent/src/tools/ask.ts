import * as z from "zod/mini";
import { done } from "../clone.ts";
import { inquire } from "../inquire.ts";
import { byReference } from "../mail.ts";
import { misaddressed } from "./send.ts";
import { defineTool } from "./tool.ts";

const PERSON = /^(the )?(user|person|human)$/i;

export const ask = defineTool({
  name: "ask",
  input: z.object({ to: z.optional(z.string()), text: z.string().check(z.minLength(1)) }),
  // A simple model asks instead of working.
  offered: ({ model, assignment }, argument) => !model?.isSimple && (argument !== "to" || !assignment.isAlone),
  async run(clone, { to: named, text }) {
    const say = (section: string, view: object) => clone.prompts.render(`questions#${section}`, view);
    const to = !named || named === "superior" ? clone.assignment.superior : PERSON.test(named) ? null : named;
    const answer = await inquire(clone, { kind: "question", to, text });
    if (answer.type === "open") return answer.next;
    if (answer.type === "refused") return misaddressed(clone, to ?? "", answer);
    if (answer.type === "unanswered") return done(say("unanswered", { to }));
    if (answer.type !== "answered")
      return done(say("withdrawn", {}), { kind: "withheld", skipText: say("overtaken", {}) });

    const said = await byReference(clone, `answer-${clone.journal.state.count}.md`, answer.text);
    const { from } = answer;
    return done(
      say("answered", { from, text: said }),
      from === null
        ? { kind: "instructed", instruction: say("answered-earlier", { question: text, text: said }) }
        : { kind: "sent", to: from, isAwaited: false },
    );
  },
});
