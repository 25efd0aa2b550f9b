import { constants, type Http2ServerRequest, type Http2ServerResponse } from "node:http2";
import type { Agent, TurnEnding } from "@roslin/acp";
import { hasCode, messageOf, parsedOrText, RoslinError } from "@roslin/base";
import { protocolAt, type RelayedRequest, type ReplySink, readRequest } from "@roslin/models";
import { readAtMost, withinJsonLimits } from "@roslin/system";
import type { ModelContext } from "../model/context.ts";
import type { Meter } from "./meter.ts";

/** Limits on the size of each request, which is Anthropic's own, and of all that are open together. */
const MAX_BYTES = { each: 32 * 1024 * 1024, all: 96 * 1024 * 1024 };
/** A request that fails is no step, and may cost nothing, so no other limit would end a run of them. */
const MAX_FAILURES_IN_A_ROW = 20;

/** Serves one agent's model requests, and nothing else. */
export class MeteredEndpoint {
  /** How many requests have been answered. */
  count = 0;
  /** What it means if the agent's turn ends now. Agents end theirs as usual after an error, or half a reply. */
  ending: TurnEnding = "done";
  private usesTools = false;
  private failures = 0;
  private openBytes = 0;
  private readonly closing = new AbortController();
  private readonly running = new Set<Promise<unknown>>();

  constructor(
    private readonly context: ModelContext,
    private readonly meter: Meter,
    private readonly agent: Pick<Agent, "during" | "emit" | "stop">,
  ) {}

  serve(path: string, request: Http2ServerRequest, response: Http2ServerResponse): void {
    const hangUp = new AbortController();
    response.on("close", () => hangUp.abort()).on("error", () => {});
    const signal = AbortSignal.any([hangUp.signal, this.closing.signal]);
    const size = { bytes: 0 };
    const served = this.read(path, request, size)
      .then((relayed) => this.relay(relayed, response, signal))
      .catch((error) => signal.aborted || this.onError(error, response))
      .finally(() => {
        this.openBytes -= size.bytes;
        this.running.delete(served);
      });
    this.running.add(served);
  }

  /** Resolves when every request is settled. */
  async close(): Promise<void> {
    this.closing.abort();
    await Promise.all(this.running);
  }

  private async read(path: string, request: Http2ServerRequest, size: { bytes: number }): Promise<RelayedRequest> {
    const protocol = request.method === "POST" ? protocolAt(path) : undefined;
    if (!protocol) throw new RoslinError("not_found", "Roslin serves only Messages, Responses and Chat Completions.");
    const body = withinJsonLimits(this.counted(request, size), "whole");
    const relayed = readRequest(protocol, parsedOrText(String(await readAtMost(body, MAX_BYTES.each))));
    for (const type of relayed.removed)
      this.context.warnOnce(`tool ${type}`, `its agent's tool ${type} would run at the provider, so it is not offered`);
    return { ...relayed, betas: request.headers["anthropic-beta"]?.toString() };
  }

  private async *counted(request: Http2ServerRequest, size: { bytes: number }): AsyncIterable<Buffer> {
    for await (const chunk of request.iterator({ destroyOnReturn: false })) {
      size.bytes += chunk.length;
      this.openBytes += chunk.length;
      if (this.openBytes > MAX_BYTES.all)
        throw new RoslinError("too_large", `An agent's open requests may have up to ${MAX_BYTES.all} bytes together.`);
      yield chunk;
    }
  }

  private async relay(request: RelayedRequest, response: Http2ServerResponse, signal: AbortSignal): Promise<void> {
    const { context, agent } = this;
    const low = await context.budget.newlyLow();
    if (low) agent.emit({ type: "low", budget: low });
    const sink: ReplySink = {
      begin: (type) => void response.writeHead(200, { "content-type": type }),
      hasBegun: () => response.headersSent,
      write: (text) => void response.write(text),
    };
    const result = await agent.during(signal, () => this.meter.relay(request, sink, signal));
    if (!result) return;
    // The agent gets no answer, which it might take for one to act on. It is about to be ended.
    if (result.type !== "answered" && result.type !== "error") return agent.stop(result);
    // A request beside the conversation, as for a title, offers no tools.
    const isTurn = request.hasTools || !this.usesTools;
    this.usesTools ||= request.hasTools;
    if (result.type === "answered") {
      [this.count, this.failures] = [this.count + 1, 0];
      if (isTurn) this.ending = result.isWhole ? "done" : "unfinished";
      return void response.end();
    }
    const { message, details, kind } = result.error;
    const setback = result.outage ?? { type: "failed" as const, reason: message };
    if (isTurn) this.ending = setback;
    if (++this.failures === MAX_FAILURES_IN_A_ROW) agent.stop(setback);
    context.log({ type: "notice", level: "warn", msg: message });
    this.refuse(response, details.status ?? 400, details.serverMessage ?? message, kind === "overflow");
  }

  private onError(error: unknown, response: Http2ServerResponse): void {
    const why = messageOf(error);
    if (hasCode(error, "not_found")) this.refuse(response, 404, why);
    else if (hasCode(error, "bad_input") || hasCode(error, "too_large")) {
      const reason = `a request of its agent's was refused: ${why}`;
      this.context.warnOnce(why, reason);
      this.ending = { type: "failed", reason };
      this.refuse(response, hasCode(error, "too_large") ? 413 : 400, why);
    } else this.agent.stop({ type: "exited", how: `lost its model: ${why}` });
  }

  /** The body suits the SDKs of all three protocols. A reply that has begun can only be broken off. */
  private refuse(response: Http2ServerResponse, status: number, why: string, isOverflow = false): void {
    const message = this.context.worker.endpoints.redactor.text(why);
    const error = { type: "invalid_request_error", message, code: isOverflow ? "context_length_exceeded" : null };
    if (response.headersSent) response.stream.close(constants.NGHTTP2_INTERNAL_ERROR);
    else
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify({ type: "error", error }));
  }
}
