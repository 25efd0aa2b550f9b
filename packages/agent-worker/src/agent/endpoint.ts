import { constants, type Http2ServerRequest, type Http2ServerResponse } from "node:http2";
import type { Agent } from "@roslin/acp";
import { hasCode, messageOf, parsedOrText, RoslinError } from "@roslin/base";
import { protocolAt, type RelayedRequest, readRequest } from "@roslin/models";
import type { Setback } from "@roslin/protocol";
import { readAtMost } from "@roslin/system";
import type { ModelContext } from "../model/context.ts";
import { meter } from "./meter.ts";
import type { Steps } from "./steps.ts";

/** Anthropic's own limit. */
const MAX_REQUEST_BYTES = 32 * 1024 * 1024;

/** Serves one agent's model requests, and nothing else. */
export class MeteredEndpoint {
  /** How many requests it has served. */
  count = 0;
  /** What follows if the agent's turn ends now. Some agents end theirs as usual after the provider's error. */
  setback: Setback | null = null;
  private readonly closing = new AbortController();
  private readonly running = new Set<Promise<unknown>>();

  constructor(
    private readonly context: ModelContext,
    private readonly steps: Steps,
    private readonly agent: Pick<Agent, "during" | "emit" | "stop">,
  ) {}

  serve(path: string, request: Http2ServerRequest, response: Http2ServerResponse): void {
    const hangUp = new AbortController();
    response.on("close", () => hangUp.abort()).on("error", () => {});
    const signal = AbortSignal.any([hangUp.signal, this.closing.signal]);
    const served = this.read(path, request)
      .then((relayed) => this.relay(relayed, response, signal))
      .catch((error) => {
        if (signal.aborted) return;
        const status = hasCode(error, "not_found") ? 404 : hasCode(error, "too_large") ? 413 : 400;
        if (status === 400 && !hasCode(error, "bad_input"))
          return this.agent.stop({ type: "exited", how: `lost its model: ${messageOf(error)}` });
        if (status !== 404)
          this.context.warnOnce(messageOf(error), `a request of its agent's was refused: ${messageOf(error)}`);
        this.refuse(response, status, messageOf(error));
      })
      .finally(() => this.running.delete(served));
    this.running.add(served);
  }

  /** Resolves when every request is settled. */
  async close(): Promise<void> {
    this.closing.abort();
    await Promise.all(this.running);
  }

  private async read(path: string, request: Http2ServerRequest): Promise<RelayedRequest> {
    const protocol = request.method === "POST" ? protocolAt(path) : undefined;
    if (!protocol) throw new RoslinError("not_found", "Roslin serves only Messages, Responses and Chat Completions.");
    const body = parsedOrText(
      String(await readAtMost(request.iterator({ destroyOnReturn: false }), MAX_REQUEST_BYTES)),
    );
    const relayed = readRequest(protocol, body);
    for (const type of relayed.removed)
      this.context.warnOnce(`tool ${type}`, `its agent's tool ${type} would run at the provider, so it is not offered`);
    return { ...relayed, betas: request.headers["anthropic-beta"]?.toString() };
  }

  private async relay(request: RelayedRequest, response: Http2ServerResponse, signal: AbortSignal): Promise<void> {
    const { context, agent } = this;
    const low = await context.budget.newlyLow();
    if (low) agent.emit({ type: "low", budget: low });
    const sink = {
      begin: (type: string) => void response.writeHead(200, { "content-type": type }),
      write: (text: string) => void response.write(text),
    };
    const result = await agent.during(signal, () => meter(context, this.steps, request, sink, signal));
    if (!result) return;
    this.count += 1;
    this.setback = result.type === "error" ? (result.outage ?? { type: "failed", reason: result.error.message }) : null;
    if (result.type === "answered") return void response.end();
    // The agent gets no answer, which it might take for one to act on. It is about to be ended.
    if (result.type !== "error") return agent.stop(result);
    const { message, details } = result.error;
    context.log({ type: "notice", level: "warn", msg: message });
    this.refuse(response, details.status ?? 400, details.serverMessage ?? message, result.error.kind === "overflow");
  }

  /** The body suits the SDKs of all three protocols. A reply that has begun can only be broken off. */
  private refuse(response: Http2ServerResponse, status: number, why: string, isOverflow = false): void {
    if (response.headersSent) return void response.stream.close(constants.NGHTTP2_INTERNAL_ERROR);
    const message = this.context.worker.endpoints.redactor.text(why);
    const error = { type: "invalid_request_error", message, code: isOverflow ? "context_length_exceeded" : null };
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify({ type: "error", error }));
  }
}
