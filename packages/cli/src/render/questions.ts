import { escapeInvisible, plural, type QuestionView, questionVerb, sanitize } from "@roslin/client";
import type { Colors } from "../console.ts";

const BRIEF = { questions: 5, lines: 12, chars: 2000 };

/** A question in full. A command or change that is to be approved is shown exactly. */
export function describeQuestion(question: QuestionView, { yellow, bold, dim }: Colors): string[] {
  const { clone, kind, text } = question;
  const body =
    text === "" ? [] : (kind === "approval" ? escapeInvisible : sanitize)(text.replace(/\n$/, "")).split("\n");
  const verb = escapeInvisible(questionVerb(question)).replaceAll("\n", "\\n");
  return [yellow(`? ${bold(clone)} ${verb}${text && ":"}`), ...body.map((line) => `  ${dim("┃")} ${line}`)];
}

/** Questions with the commands that answer them. Unless `isWhole`, long ones are cut and say where to see the rest. */
export function describeQuestions(
  swarm: string,
  questions: QuestionView[],
  isWhole: boolean,
  colors: Colors,
): string[] {
  const { bold, dim } = colors;
  const shown = questions.slice(0, BRIEF.questions).flatMap((question) => {
    const start = question.text.slice(0, BRIEF.chars).split("\n", BRIEF.lines).join("\n");
    const isCut = !isWhole && start.trimEnd() !== question.text.trimEnd();
    return [
      "",
      ...describeQuestion(isCut ? { ...question, text: start } : question, colors),
      ...(isCut ? [`  … that is only the start. See it all: roslin ps ${swarm}/${question.clone}`] : []),
      ...question.commands.map((command) => `  ${bold(command)}`),
    ];
  });
  const rest = questions.length - BRIEF.questions;
  return rest > 0 ? [...shown, "", dim(`and ${plural(rest, "more question")}: roslin ps ${swarm}/CLONE`)] : shown;
}
