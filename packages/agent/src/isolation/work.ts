import { listNames, oneLine } from "@roslin/base";
import { describeStep, goalOf, type Outcome, type Snapshot, type Work } from "@roslin/protocol";
import type { Clone } from "../clone.ts";

const SUBJECT_CHARS = 72;
const BODY_CHARS = 4000;

/** Gathers what the clone hands back with its files `own`. */
export async function collectWork(clone: Clone, own: Snapshot, { result }: Outcome): Promise<Work> {
  const { commits, outputs, oversize } = await clone.sandbox("collect", { own });
  if (oversize) {
    const msg = `too large to send back: ${listNames(oversize.paths, 5)}. They are in ${oversize.folder}, on its machine`;
    clone.log({ type: "notice", level: "warn", msg });
  }
  return { message: commitMessage(clone, result), parts: [...clone.journal.state.copy.commits, ...commits], outputs };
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
  const trailers = [`Roslin-Clone: ${swarm}/${spec.name}`, spec.item && `Roslin-Item: ${oneLine(spec.item, 200)}`];
  const parts = [subject, what?.trim(), isWhole ? null : `Goal: ${goal}`, trailers.filter(Boolean).join("\n")];
  return parts.flatMap((part) => (part ? part.slice(0, BODY_CHARS).toWellFormed() : [])).join("\n\n");
}
