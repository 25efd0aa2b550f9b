import { formatDuration } from "@roslin/base";
import type { ModelReply, ModelRequest } from "@roslin/protocol";
import type { Call } from "./endpoint.ts";
import { brokenStream, classify } from "./errors.ts";
import { readMarkup } from "./markup.ts";
import type { Model } from "./model.ts";

/** Runs the model's adapter once, with a timeout, and parses any markup in the reply. It throws only `ModelError`. */
export async function complete(model: Model, request: ModelRequest, call: Call): Promise<ModelReply> {
  const { endpoint } = model;
  const attempt = new AbortController();
  const abort = () => attempt.abort();
  // The SDKs' own timeouts end when the headers arrive, and do not notice a stream that stalls.
  const stall = setTimeout(abort, endpoint.timeoutMs);
  call.signal.addEventListener("abort", abort);
  let began = false;
  const onChunk: Call["onChunk"] = (text) => {
    began = true;
    stall.refresh();
    call.onChunk(text);
  };
  try {
    call.signal.throwIfAborted();
    const adapter = await model.loadAdapter();
    const reply = await adapter.complete(endpoint, request, { ...call, signal: attempt.signal, onChunk });
    return { ...readMarkup(reply, call.tools), usage: validated(reply.usage) };
  } catch (error) {
    if (call.signal.aborted) throw brokenStream(endpoint, "was interrupted");
    if (attempt.signal.aborted) throw brokenStream(endpoint, `sent nothing for ${formatDuration(endpoint.timeoutMs)}`);
    throw classify(error, endpoint, began);
  } finally {
    clearTimeout(stall);
    call.signal.removeEventListener("abort", abort);
  }
}

/** Drops a count that is missing or impossible, so that an estimate is charged instead. */
function validated(usage: ModelReply["usage"]): ModelReply["usage"] {
  if (!usage || !Object.values(usage).every((count) => Number.isSafeInteger(count) && count >= 0)) return null;
  const cached = Math.min(usage.cached, usage.input);
  return { ...usage, cached, written: Math.min(usage.written, usage.input - cached) };
}
