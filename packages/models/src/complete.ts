import { formatDuration, type ModelReply, type ModelRequest } from "@roslin/protocol";
import { adapterFor, type Endpoint } from "./endpoint.ts";
import { brokenStream, classify } from "./errors.ts";

/** A model may think, or a local one read its prompt, for minutes without a word. */
const STALL_MS = 290_000;

export interface CompleteOptions {
  /** `SWARM/CLONE`, by which a gateway can attribute the cost. */
  caller: string;
  signal: AbortSignal;
  stallMs?: number;
}

/** One attempt at one reply. It throws only `ModelError`. */
export async function complete(
  endpoint: Endpoint,
  request: ModelRequest,
  options: CompleteOptions,
): Promise<ModelReply> {
  const { caller, signal, stallMs = STALL_MS } = options;
  const attempt = new AbortController();
  const abort = () => attempt.abort();
  // The SDKs' own timeouts end when the headers arrive, and do not notice a stream that stalls.
  const stall = setTimeout(abort, stallMs);
  signal.addEventListener("abort", abort);
  let began = false;
  const heard = () => {
    began = true;
    stall.refresh();
  };
  try {
    signal.throwIfAborted();
    const adapter = await adapterFor(endpoint);
    return await adapter.complete(endpoint, request, {
      headers: { "x-roslin-clone": caller },
      signal: attempt.signal,
      heard,
    });
  } catch (error) {
    if (signal.aborted) throw brokenStream(endpoint, "was interrupted");
    if (attempt.signal.aborted) throw brokenStream(endpoint, `sent nothing for ${formatDuration(stallMs)}`);
    throw classify(error, endpoint, began);
  } finally {
    clearTimeout(stall);
    signal.removeEventListener("abort", abort);
  }
}
