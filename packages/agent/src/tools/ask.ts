import * as z from "zod/mini";
import { inlineOrAttach } from "../attachments.ts";
import { done } from "../clone.ts";
import { askQuestion, undeliverable } from "../questions.ts";
import { defineTool } from "./tool.ts";

const USER = /^(the )?(user|person|human)$/i;

export const ask = defineTool({
  name: "ask",
  input: z.object({ to: z.optional(z.string()), text: z.string().check(z.minLength(1)) }),
  // A model with no tool calling asks instead of working.
  offered: ({ model, assignment }, argument) => !model?.lacksToolCalling && (argument !== "to" || !assignment.isAlone),
  async run(clone, { to: named, text }) {
    const render = (section: string, view: object) => clone.prompts.render(`questions#${section}`, view);
    const to = !named || named === "superior" ? clone.assignment.superior : USER.test(named) ? null : named;
    const answer = await askQuestion(clone, { kind: "question", to, text });
    if (answer.type === "open") return answer.next;
    if (answer.type === "refused") return undeliverable(clone, to ?? "", answer);
    if (answer.type === "unanswered") return done(render("unanswered", { to }));
    if (answer.type !== "answered")
      return done(render("withdrawn", {}), { kind: "withheld", skipText: render("overtaken", {}) });

    const said = await inlineOrAttach(clone, `answer-${clone.journal.state.count}.md`, answer.text);
    const { from } = answer;
    return done(
      render("answered", { from, text: said }),
      from === null
        ? { kind: "instructed", instruction: render("answered-earlier", { question: text, text: said }) }
        : { kind: "sent", to: from, isAwaited: false },
    );
  },
});
