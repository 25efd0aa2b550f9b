import { describeProtocols } from "@roslin/acp/presets";
import {
  type Call,
  correctionFor,
  forward,
  levelFor,
  type Model,
  ModelError,
  type RelayedRequest,
  type ReplySink,
  watched,
} from "@roslin/models";
import type { Setback } from "@roslin/protocol";
import { verdictOf } from "../model/attempt.ts";
import { Backoff } from "../model/backoff.ts";
import type { ModelContext, Unusable } from "../model/context.ts";
import { withFallback } from "../model/fallback.ts";
import { unusable } from "../model/retry.ts";
import { send } from "../model/send.ts";
import type { Steps } from "./steps.ts";

const NO_CONVERSATION = { system: "", messages: [], tools: [] };

/** How a request of an agent's has ended. */
export type Metered =
  | { type: "answered" }
  /** The agent is given the error, and may know what to do about it. With `outage`, it is the provider's trouble. */
  | { type: "error"; error: ModelError; outage?: Setback }
  | Setback;

/** Pays for an agent's model request as for a clone's own: it is reserved, waits at the rate gate, and is settled. */
export function meter(
  context: ModelContext,
  steps: Steps,
  request: RelayedRequest,
  sink: ReplySink,
  signal: AbortSignal,
): Promise<Metered> {
  const ask = async (model: Model): Promise<Metered | Unusable> => {
    if (!model.protocols.includes(request.protocol))
      return unusable(
        "rejected",
        `${model.name} does not speak ${describeProtocols([request.protocol])}, in which its agent asks`,
      );
    const backoff = new Backoff(model, context.log, signal);
    for (;;) {
      const result = await attempt(context, steps, model, request, sink, signal);
      if (result.type === "corrected") continue;
      if (result.type !== "retry") return result;
      const outage = await backoff.after(result.error);
      if (outage) return outage;
    }
  };
  return withFallback(context, { turn: { step: 0, cursor: null }, signal }, ask);
}

async function attempt(
  context: ModelContext,
  steps: Steps,
  model: Model,
  request: RelayedRequest,
  sink: ReplySink,
  signal: AbortSignal,
): Promise<Metered | Unusable | { type: "corrected" } | { type: "retry"; error: ModelError }> {
  const history = context.historyWith(model);
  const cached = Math.min(history.answered?.estimate ?? 0, request.estimate);
  const quote = model.quote(request.estimate, {
    mayIdle: request.mayIdle,
    cutAt: 0,
    cached,
    atMost: request.maxOutput,
  });
  const reservation = await steps.reserve(model, quote, signal);
  if (reservation.type === "refused") return { type: "paused", pause: reservation.pause };
  if (reservation.type === "barred") return { ...reservation, type: "unusable" };

  const { capabilities, endpoint } = model;
  // An agent chooses its own effort, unless the user has.
  const chosen = context.assignment.effort ?? endpoint.profile.effort;
  const effort = chosen ? levelFor(endpoint, capabilities, chosen) : null;
  let hasBegun = false;
  const watchedSink: ReplySink = {
    write: sink.write,
    begin(type) {
      hasBegun = true;
      sink.begin(type);
    },
  };
  const relay = (call: Call) => watched(endpoint, call, (each) => forward(endpoint, request, watchedSink, each));
  const options = { capabilities, effort, onBegun: () => {}, request: relay };
  const { result, spent } = await send(
    context,
    model,
    options,
    { tools: [], turn: null, stream: null, signal },
    reservation,
  );
  if (!(result instanceof ModelError)) {
    model.hasAnswered = true;
    history.answered = { estimate: request.estimate, atMs: Date.now() };
    if (result.usage) model.recordAccepted(request.estimate, result.usage.input);
    await steps.answered(reservation, spent);
    if (!result.fault) return { type: "answered" };
    const error = new ModelError("rejected", `${model.name} ran past the limit on its reply`, { refused: false });
    return { type: "error", error };
  }

  const maxOutput = reservation.most.tokens.output;
  const correction = correctionFor(result, { endpoint, capabilities, request: NO_CONVERSATION, maxOutput, effort });
  // The agent chooses the protocol.
  const isCorrected = correction && !correction.adapter;
  if (isCorrected) model.correct(correction);
  await steps.failed(reservation, spent, isCorrected || signal.aborted ? undefined : verdictOf(result, hasBegun));
  signal.throwIfAborted();
  if (isCorrected) return { type: "corrected" };
  if (result.kind === "setup") return unusable("setup", result.message);
  if (result.kind !== "retry" && result.kind !== "throttled") return { type: "error", error: result };
  if (!hasBegun) return { type: "retry", error: result };
  const outages = [{ gate: model.gate.name, reason: result.message, waitMs: 0 }];
  return { type: "error", error: result, outage: { type: "outage", outages } };
}
