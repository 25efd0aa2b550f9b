import type { Answer, JournalEvent, Proposal } from "@roslin/protocol";
import { type Clone, done } from "../clone.ts";
import { isSuperseded } from "../interruptions.ts";
import { askQuestion, type Unanswered } from "../questions.ts";
import { needsConsent } from "./patterns.ts";

/** What a step is about to do, for the goal's `approve` policy to judge. */
export interface ProposedStep extends Proposal {
  /** The command that the policy's patterns are matched against. Default: `text`. */
  command?: string;
  /** Only patterns whose first word is `action` apply, so `approve: always` does not. */
  isOptIn?: boolean;
}

/** The user denied the step, or spoke after the model had chosen it. */
export type Refusal = Extract<Answer, { type: "denied" | "overtaken" }>;

/** A proposal that needs consent only if a pattern names the tool. `subjects` are the ways to spell what it acts on. */
export function optIn(tool: string, ...subjects: string[]): ProposedStep {
  const command = subjects.map((subject) => `${tool} ${JSON.stringify(subject)}`).join("\n");
  return { action: tool, text: subjects[0] ?? "", command, isOptIn: true };
}

/** Decides whether the first task's next step may be taken, and asks the user if the policy says so. Null means yes. */
export async function seekConsent(clone: Clone, step: ProposedStep | null): Promise<Refusal | Unanswered | null> {
  const { intent, question } = clone.journal.state;
  // An effect that has begun already had its consent.
  if (intent !== null) return null;
  if (question === null && isSuperseded(clone)) return { type: "overtaken" };
  // An open question must get its answer, even if the policy has changed since.
  if (step === null || (question === null && !isCovered(clone.assignment.spec.approve, step))) return null;
  const answer = await askQuestion(clone, { kind: "approval", action: step.action, text: step.text });
  if (answer.type === "approved" && !isSuperseded(clone)) return null;
  return answer.type === "open" || answer.type === "denied" ? answer : { type: "overtaken" };
}

function isCovered(patterns: string[], { action, text, command = text, isOptIn }: ProposedStep): boolean {
  return needsConsent(isOptIn ? patterns.filter((pattern) => pattern.split(" ")[0] === action) : patterns, command);
}

/** Ends the refused task. The tasks behind it are dropped too, because they were planned on top of it. */
export function withhold(clone: Clone, refusal: Refusal, what: string, report = ""): JournalEvent {
  const render = (section: string) =>
    clone.prompts.render(`questions#${section}`, { ...refusal, what: what.slice(0, 200).toWellFormed() });
  return done([report, render(refusal.type)].filter(Boolean).join("\n"), {
    kind: "withheld",
    skipText: render("skipped"),
    instruction: refusal.type === "denied" ? render("denied-earlier") : undefined,
  });
}
