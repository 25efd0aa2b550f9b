import { describeProtocols } from "@roslin/acp/presets";
import { memoize } from "@roslin/base";
import {
  type Call,
  type Capabilities,
  correctionFor,
  forward,
  levelFor,
  type Model,
  ModelError,
  type RelayedRequest,
  type ReplySink,
  watched,
} from "@roslin/models";
import { NOTHING_SPENT, type Setback } from "@roslin/protocol";
import { verdictOf } from "../model/attempt.ts";
import { Backoff } from "../model/backoff.ts";
import { type ModelContext, type Unusable, unusable } from "../model/context.ts";
import { withFallback } from "../model/fallback.ts";
import { send } from "../model/send.ts";
import type { Steps } from "./steps.ts";

const NO_CONVERSATION = { system: "", messages: [], tools: [] };

/** How a request of an agent's has ended. */
export type Metered =
  /** A reply that is not whole was cut off, filtered or left unfinished. */
  | { type: "answered"; isWhole: boolean }
  /** The agent is given the error, and may know what to do about it. With `outage`, it is the provider's trouble. */
  | { type: "error"; error: ModelError; outage?: Setback }
  | Setback;

type Attempt = Metered | Unusable | { type: "corrected" } | { type: "retry"; error: ModelError };

/** What one agent's requests have shown of a model. An agent can send anything, so no other clone is told. */
interface Learnt {
  capabilities: Capabilities;
  /** How many more tokens the provider has counted than were estimated. */
  surplus: number;
}

/** Pays for an agent's model requests as for a clone's own: each is reserved, waits at the rate gate, and is settled. */
export class Meter {
  private readonly learnt = memoize(({ capabilities }: Model): Learnt => ({ capabilities, surplus: 0 }));

  constructor(
    private readonly context: ModelContext,
    private readonly steps: Steps,
  ) {}

  relay(request: RelayedRequest, sink: ReplySink, signal: AbortSignal): Promise<Metered> {
    const ask = async (model: Model): Promise<Metered | Unusable> => {
      if (!model.protocols.includes(request.protocol)) {
        const protocol = describeProtocols([request.protocol]);
        return unusable("rejected", `${model.name} does not speak ${protocol}, in which its agent asks`);
      }
      const backoff = new Backoff(model, this.context.log, signal);
      for (;;) {
        const result = await this.attempt(model, request, sink, signal);
        if (result.type === "corrected") continue;
        if (result.type !== "retry") return result;
        const outage = await backoff.after(result.error);
        if (outage) return outage;
      }
    };
    return withFallback(this.context, { signal }, ask);
  }

  private async attempt(model: Model, request: RelayedRequest, sink: ReplySink, signal: AbortSignal): Promise<Attempt> {
    const { context, steps } = this;
    const [history, learnt] = [context.historyWith(model), this.learnt(model)];
    const { capabilities } = learnt;
    const quote = model.quote(request.estimate + learnt.surplus, {
      mayIdle: request.mayIdle,
      cutAt: history.cutAt,
      cached: Math.min(history.answered?.estimate ?? 0, request.estimate),
      atMost: Math.min(request.maxOutput, capabilities.maxOutput),
    });
    const reservation = await steps.reserve(model, quote, signal);
    if (reservation.type === "refused") return { type: "paused", pause: reservation.pause };
    if (reservation.type === "barred") return { ...reservation, type: "unusable" };

    const { endpoint } = model;
    const maxOutput = reservation.most.tokens.output;
    // An agent chooses its own effort, unless the user has.
    const chosen = context.assignment.effort ?? endpoint.profile.effort;
    const effort = chosen ? levelFor(endpoint, capabilities, chosen) : null;
    const relay = (call: Call) => watched(endpoint, call, (each) => forward(endpoint, request, sink, each));
    const options = { capabilities, effort, onBegun: () => {}, request: relay };
    const call = { tools: [], turn: null, stream: null, signal };
    const { result, spent } = await send(context, model, options, call, reservation);
    if (!(result instanceof ModelError)) {
      model.hasAnswered = true;
      history.answered = { estimate: request.estimate, atMs: Date.now() };
      if (result.fault === "cut") history.cutAt = Math.max(history.cutAt, maxOutput);
      learnt.surplus = Math.max(0, (result.usage?.input ?? 0) - request.estimate);
      await steps.answered(reservation, spent);
      return { type: "answered", isWhole: result.fault === null };
    }

    const correction = correctionFor(result, { endpoint, capabilities, request: NO_CONVERSATION, maxOutput, effort });
    // The agent chooses the protocol.
    const isCorrected = correction && !correction.adapter;
    if (isCorrected) learnt.capabilities = { ...capabilities, ...correction.change };
    // A provider writes the whole of a reply that is not streamed, even if nobody waits for it.
    const isAbandoned = spent !== NOTHING_SPENT && request.body.stream !== true;
    const verdict = isCorrected || signal.aborted ? undefined : verdictOf(result, sink.hasBegun());
    await steps.failed(reservation, isAbandoned ? reservation.most : spent, verdict);
    signal.throwIfAborted();
    if (isCorrected) return { type: "corrected" };
    if (result.kind === "setup") return unusable("setup", result.message);
    if (result.kind !== "retry" && result.kind !== "throttled") return { type: "error", error: result };
    if (!sink.hasBegun()) return { type: "retry", error: result };
    const outages = [{ gate: model.gate.name, reason: result.message, waitMs: 0 }];
    return { type: "error", error: result, outage: { type: "outage", outages } };
  }
}
