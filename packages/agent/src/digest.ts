import { clipToTokens, headOf } from "@roslin/base";
import type { ModelResult } from "@roslin/protocol";
import { textOf, userMessage } from "@roslin/protocol";
import type { Clone } from "./clone.ts";

/** A model that has no room even for this has no room for its instructions. */
const SHORTEST_PART = 400;

/** The digest, or why there is none. */
export type Digest = string | Exclude<ModelResult, { type: "reply" }>;

/** `output` is what a command printed, and `history` is the clone's own earlier turns. */
export type Subject = "output" | "history";

/** Has a model digest a text of any length. One that is too long for it is digested by halves, which are then merged. */
export async function digest(clone: Clone, subject: Subject, text: string, section = "chunk"): Promise<Digest> {
  const whole = await ask(clone, subject, section, text);
  if (typeof whole === "string" || whole.type !== "overflow" || text.length < SHORTEST_PART) return whole;
  const lineEnd = text.indexOf("\n", text.length / 2) + 1;
  const first = headOf(text, lineEnd > 0 && lineEnd < text.length * 0.6 ? lineEnd : text.length / 2);
  const parts: string[] = [];
  for (const half of [first, text.slice(first.length)]) {
    const part = await digest(clone, subject, half, section);
    if (typeof part !== "string") return part;
    // However long the model makes them, two fit in one request.
    parts.push(clipToTokens(part, whole.fit / 3));
  }
  return ask(clone, subject, "merge", parts.join("\n\n"));
}

async function ask(
  { model, prompts, assignment }: Clone,
  subject: Subject,
  section: string,
  text: string,
): Promise<Digest> {
  const system = prompts.render(`summary#${subject}`, assignment.spec);
  const message = userMessage(prompts.render(`summary#${section}`, { text }).toWellFormed());
  const thought = await model?.aside({ system: system.toWellFormed(), messages: [message], tools: [] });
  if (thought && thought.type !== "reply") return thought;
  return (thought && textOf(thought.reply.message).trim()) || { type: "failed", reason: "the summary was empty" };
}
