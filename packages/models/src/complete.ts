import { formatDuration, setAwakeTimeout, tokensInText } from "@roslin/base";
import { assistantMessage, type ModelReply, type ModelRequest } from "@roslin/protocol";
import { classify } from "./classify.ts";
import type { AdapterCall, Call, Endpoint } from "./endpoint.ts";
import { brokenStream } from "./errors.ts";
import { readMarkup } from "./markup.ts";
import type { Model } from "./model.ts";

/** Pings keep a request alive, but only for this many of its timeouts. */
const TIMEOUTS_WITHOUT_PROGRESS = 10;
/** A reply's size is only an estimate, which may pass its limit by this much although the server keeps to that. */
const ESTIMATE_ERROR = { share: 0.25, tokens: 256 };
/** A server may send an empty chunk for each token of hidden reasoning, and a few that frame the reply. */
const SPARE_EMPTY_CHUNKS = 5000;
const RAN_AWAY = Symbol("ran away");

/** Runs the model's adapter once, and parses any markup in the reply. It throws only `ModelError`. */
export function complete(model: Model, request: ModelRequest, call: Call): Promise<ModelReply> {
  const { endpoint } = model;
  return watched(endpoint, call, async (adapterCall) => {
    const adapter = await model.loadAdapter(endpoint.adapter);
    const reply = await adapter.complete(endpoint, request, adapterCall);
    // An SDK's stream ends without an error when it is aborted.
    adapterCall.signal.throwIfAborted();
    return readMarkup(reply, call.tools);
  });
}

/** Makes one request with timeouts, and cuts a reply that runs away. It throws only `ModelError`. */
export async function watched(
  endpoint: Endpoint,
  call: Call,
  request: (call: AdapterCall) => Promise<ModelReply>,
): Promise<ModelReply> {
  const attempt = new AbortController();
  const abort = () => attempt.abort();
  const giveUpAfter = (ms: number, what: string) =>
    setAwakeTimeout(() => attempt.abort(brokenStream(endpoint, `${what} for ${formatDuration(ms)}`)), ms);
  // The SDKs' own timeouts end when the headers arrive, and do not notice a stream that stalls.
  const silence = giveUpAfter(endpoint.timeoutMs, "sent nothing");
  const stall = giveUpAfter(endpoint.timeoutMs * TIMEOUTS_WITHOUT_PROGRESS, "made no progress");
  call.signal.addEventListener("abort", abort);
  const spareTokens = Math.max(call.spareOutput ?? 0, call.maxOutput * ESTIMATE_ERROR.share + ESTIMATE_ERROR.tokens);
  let began = false;
  let [tokens, emptyChunks] = [0, 0];
  const onBytes = () => void silence.refresh();
  const onChunk: Call["onChunk"] = (text) => {
    // An SDK goes on with the chunks that it has buffered.
    if (attempt.signal.aborted) return;
    began = true;
    onBytes();
    call.onChunk(text);
    if (text) stall.refresh();
    else emptyChunks += 1;
    tokens += tokensInText(text ?? "");
    if (tokens > call.maxOutput + spareTokens) attempt.abort(RAN_AWAY);
    if (emptyChunks > call.maxOutput + SPARE_EMPTY_CHUNKS)
      attempt.abort(brokenStream(endpoint, "sent only empty chunks"));
  };
  try {
    call.signal.throwIfAborted();
    const reply = await request({ ...call, signal: attempt.signal, onChunk, onBytes });
    return { ...reply, usage: validated(reply.usage) };
  } catch (error) {
    if (call.signal.aborted) throw brokenStream(endpoint, "was interrupted");
    if (attempt.signal.reason === RAN_AWAY) return { message: assistantMessage(""), fault: "cut", usage: null };
    if (attempt.signal.aborted) throw attempt.signal.reason;
    throw classify(error, endpoint, began);
  } finally {
    silence.clear();
    stall.clear();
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
