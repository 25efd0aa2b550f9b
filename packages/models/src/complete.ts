import { formatDuration, MAX_TIMER_MS } from "@roslin/base";
import type { ModelReply, ModelRequest } from "@roslin/protocol";
import type { Call } from "./endpoint.ts";
import { brokenStream, classify } from "./errors.ts";
import { readMarkup } from "./markup.ts";
import type { Model } from "./model.ts";

/** Pings keep a request alive, but only for this many of its timeouts. */
const TIMEOUTS_WITHOUT_PROGRESS = 10;
/** Text beyond this many characters for each token of the limit is no progress: the server is ignoring the limit. */
const MAX_CHARS_PER_TOKEN = 16;

/** Runs the model's adapter once, with a timeout, and parses any markup in the reply. It throws only `ModelError`. */
export async function complete(model: Model, request: ModelRequest, call: Call): Promise<ModelReply> {
  const { endpoint } = model;
  const attempt = new AbortController();
  const abort = () => attempt.abort();
  const giveUpAfter = (ms: number, what: string) =>
    setTimeout(
      () => attempt.abort(brokenStream(endpoint, `${what} for ${formatDuration(ms)}`)),
      Math.min(ms, MAX_TIMER_MS),
    );
  // The SDKs' own timeouts end when the headers arrive, and do not notice a stream that stalls.
  const silence = giveUpAfter(endpoint.timeoutMs, "sent nothing");
  const stall = giveUpAfter(endpoint.timeoutMs * TIMEOUTS_WITHOUT_PROGRESS, "made no progress");
  call.signal.addEventListener("abort", abort);
  let began = false;
  let chars = 0;
  const onBytes = () => void silence.refresh();
  const onChunk: Call["onChunk"] = (text) => {
    began = true;
    chars += text?.length ?? 0;
    onBytes();
    if (text && chars < call.maxOutput * MAX_CHARS_PER_TOKEN) stall.refresh();
    call.onChunk(text);
  };
  try {
    call.signal.throwIfAborted();
    const adapter = await model.loadAdapter(endpoint.adapter);
    const reply = await adapter.complete(endpoint, request, { ...call, signal: attempt.signal, onChunk, onBytes });
    return { ...readMarkup(reply, call.tools), usage: validated(reply.usage) };
  } catch (error) {
    if (call.signal.aborted) throw brokenStream(endpoint, "was interrupted");
    if (attempt.signal.aborted) throw attempt.signal.reason;
    throw classify(error, endpoint, began);
  } finally {
    clearTimeout(silence);
    clearTimeout(stall);
    call.signal.removeEventListener("abort", abort);
  }
}

/** Drops a count that is missing or impossible, so that an estimate is charged instead. */
function validated(usage: ModelReply["usage"]): ModelReply["usage"] {
  if (!usage) return null;
  const { input, output, writtenForHour = 0, usd } = usage;
  const counts = [input, output, usage.cached, usage.written, writtenForHour];
  if (!counts.every((count) => Number.isSafeInteger(count) && count >= 0)) return null;
  const cached = Math.min(usage.cached, input);
  const written = Math.min(usage.written, input - cached);
  const charged = typeof usd === "number" && usd >= 0 ? usd : undefined;
  return { input, output, cached, written, writtenForHour: Math.min(writtenForHour, written), usd: charged };
}
