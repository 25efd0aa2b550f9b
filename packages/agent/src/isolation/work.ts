import { listNames, oneLine } from "@roslin/base";
import { type Candidate, describeStep, goalOf, labelOf, NO_FILES, type Outcome, type Work } from "@roslin/protocol";
import { type Clone, warn } from "../clone.ts";

const SUBJECT_CHARS = 72;
const BODY_CHARS = 4000;

/** Gathers what the clone hands back with its files. */
export async function collectWork(clone: Clone, { own, onto, merged }: Candidate, { result }: Outcome): Promise<Work> {
  const { base } = clone.assignment.spec;
  // A child's merge also holds what its superior has done meanwhile.
  const span = base ? { before: base, after: own } : { before: onto ?? NO_FILES, after: merged };
  const { commits, outputs, files, oversize } = await clone.sandbox("collect", { own, span });
  if (oversize) {
    const msg = `too large to send back: ${listNames(oversize.paths, 5)}. They are in ${oversize.folder}, on its machine`;
    warn(clone, msg);
  }
  return {
    message: commitMessage(clone, result),
    parts: [...clone.journal.state.copy.commits, ...commits],
    outputs,
    files,
  };
}

/** The goal says why, and the model's result what was done. A plan's result is only its last command's output. */
function commitMessage({ assignment: { spec, swarm }, journal }: Clone, result: string | null): string {
  const goal = goalOf(spec).trim();
  const steps = spec.commands.map(describeStep);
  const subject = oneLine(
    goal.split(/(?<=\.)\s|\n/)[0]?.replace(/\.$/, "") || `Run ${steps.join("; ")}`,
    SUBJECT_CHARS,
  );
  const what = journal.state.steps > 0 ? result : steps.map((step) => `$ ${step}`).join("\n");
  const isWhole = goal === "" || goal.replace(/\.$/, "") === subject;
  const item = labelOf(spec);
  const trailers = [`Roslin-Clone: ${swarm}/${spec.name}`, item && `Roslin-Item: ${oneLine(item, 200)}`];
  const parts = [subject, what?.trim(), isWhole ? null : `Goal: ${goal}`, trailers.filter(Boolean).join("\n")];
  return parts.flatMap((part) => (part ? part.slice(0, BODY_CHARS).toWellFormed() : [])).join("\n\n");
}
