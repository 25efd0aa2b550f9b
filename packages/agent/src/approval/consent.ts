import type { Answer, JournalEvent, Proposal } from "@roslin/protocol";
import { type Clone, done } from "../clone.ts";
import { inquire, type Open } from "../inquire.ts";
import { isOvertaken } from "../interruptions.ts";
import { needsConsent } from "./patterns.ts";

export type Withheld = Extract<Answer, { type: "denied" | "overtaken" }>;

/** Null lets the clone go ahead. `command` is what the policy's patterns are tried on. */
export async function objection(
  clone: Clone,
  proposal: Proposal,
  command = proposal.text,
): Promise<Withheld | Open | null> {
  const { intent, question } = clone.journal.state;
  // An effect that has begun had its consent, and a question that is open must get its answer.
  if (intent !== null || (question === null && !needsConsent(clone.assignment.spec.approve, command))) return null;
  const answer = await inquire(clone, { kind: "approval", ...proposal });
  if (answer.type === "approved" && !isOvertaken(clone)) return null;
  return answer.type === "open" || answer.type === "denied" ? answer : { type: "overtaken" };
}

/** The step to take instead of a tool's own, or null if the tool may go ahead. */
export async function withoutConsent(clone: Clone, proposal: Proposal, command?: string): Promise<JournalEvent | null> {
  const found = await objection(clone, proposal, command);
  return found && (found.type === "open" ? found.next : withhold(clone, found, proposal.text || proposal.action));
}

/** The same, for a tool that `approve: always` leaves alone. `subjects` are the ways to write what the call is about. */
export async function withoutNamedConsent(
  clone: Clone,
  tool: string,
  subjects: string[],
): Promise<JournalEvent | null> {
  const patterns = clone.assignment.spec.approve.filter((pattern) => pattern.split(" ")[0] === tool);
  const command = subjects.map((subject) => `${tool} ${JSON.stringify(subject)}`).join("\n");
  return needsConsent(patterns, command)
    ? withoutConsent(clone, { action: tool, text: subjects[0] ?? "" }, command)
    : null;
}

/** Ends the task, and the others that are waiting: they were planned on the strength of this one. */
export function withhold(clone: Clone, why: Withheld, what: string, report = ""): JournalEvent {
  const say = (section: string) =>
    clone.prompts.render(`questions#${section}`, { ...why, what: what.slice(0, 200).toWellFormed() });
  return done([report, say(why.type)].filter(Boolean).join("\n"), {
    kind: "withheld",
    skipText: say("skipped"),
    ...(why.type === "denied" && { instruction: say("denied-earlier") }),
  });
}
