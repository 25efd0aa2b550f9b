import { clipToTokens, headOf } from "@roslin/base";
import { callsOf, type ModelRequest, type ModelResult, type Output, textOf, userMessage } from "@roslin/protocol";
import { type Clone, hasSmallModel } from "./clone.ts";
import { buildRequest } from "./request.ts";

/** A model that has no room for a text this short has no room for its instructions either. */
const SHORTEST_PART = 400;
const CHUNK_BYTES = 16_000;

/** The summary, or why there is none. */
type Summary = string | Exclude<ModelResult, { type: "reply" }>;

/** `output` is what a command printed, and `history` is the clone's own earlier turns. */
type Subject = "output" | "history";

/** Has a model summarize a text of any length. One that is too long is summarized in halves, which are then merged. */
export async function summarize(clone: Clone, subject: Subject, text: string, section = "chunk"): Promise<Summary> {
  const whole = await requestSummary(clone, subject, section, text);
  if (typeof whole === "string" || whole.type !== "overflow" || text.length < SHORTEST_PART) return whole;
  const lineEnd = text.indexOf("\n", text.length / 2) + 1;
  const first = headOf(text, lineEnd > 0 && lineEnd < text.length * 0.6 ? lineEnd : text.length / 2);
  const parts: string[] = [];
  for (const half of [first, text.slice(first.length)]) {
    const part = await summarize(clone, subject, half, section);
    if (typeof part !== "string") return part;
    // However long the model makes them, two must fit in one request.
    parts.push(clipToTokens(part, whole.fit / 3));
  }
  return requestSummary(clone, subject, "merge", parts.join("\n\n"));
}

/**
 * Asks for a summary at the end of the request that the model last answered. The provider has that cached, so it costs
 * a small part of what a transcript would. Null if there is no summary, as when the model calls a tool instead.
 */
export async function summarizeInPlace(clone: Clone, request: ModelRequest): Promise<string | null> {
  const { state } = clone.journal;
  const lastReply = state.messages.findLastIndex(({ role }) => role === "assistant");
  if (lastReply <= 0) return null;
  const answered = state.messages.slice(0, lastReply);
  const ask = userMessage(
    clone.prompts.render("summary#in-place", { instructions: instructionsFor(clone, "history") }),
  );
  const result = await clone.model?.aside({ ...request, ...buildRequest(state, request.tools, [...answered, ask]) });
  if (result?.type !== "reply" || result.reply.fault || callsOf(result.reply.message).length > 0) return null;
  return textOf(result.reply.message).trim() || null;
}

/** Summarizes a command's whole output chunk by chunk, and then merges the summaries. Null if that fails. */
export async function summarizeOutput(clone: Clone, { file, tail }: Output): Promise<string | null> {
  if (file === null) return null;
  const parts: string[] = [];
  for (let offset: number | null = 0; offset !== null; ) {
    const request = { file, offset, bytes: CHUNK_BYTES };
    const chunk: { text: string; next: number | null } = await clone.sandbox("excerpt", request);
    const part = await summarize(clone, "output", chunk.text);
    if (typeof part !== "string") return null;
    parts.push(part);
    offset = chunk.next;
  }
  const summary = parts.length > 1 ? await summarize(clone, "output", parts.join("\n\n"), "merge") : parts[0];
  if (typeof summary !== "string") return null;
  return clone.prompts.render("summary#result", { summary, file, lastLines: tail.split("\n").slice(-5).join("\n") });
}

async function requestSummary(clone: Clone, subject: Subject, section: string, text: string): Promise<Summary> {
  const { model, prompts } = clone;
  const system = instructionsFor(clone, subject);
  const message = userMessage(prompts.render(`summary#${section}`, { text }).toWellFormed());
  const result = await model?.aside({ system: system.toWellFormed(), messages: [message], tools: [] });
  if (result && result.type !== "reply") return result;
  return (result && textOf(result.reply.message).trim()) || { type: "failed", reason: "the summary was empty" };
}

function instructionsFor(clone: Clone, subject: Subject): string {
  const { spec } = clone.assignment;
  return clone.prompts.render(`summary#${subject}`, { ...spec, stays: spec.isChat, small: hasSmallModel(clone) });
}
