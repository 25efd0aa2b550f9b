import type { Model } from "@roslin/models";
import { type ModelRequest, type ModelResult, type Part, tokensInRequest } from "@roslin/protocol";
import { attempt } from "./attempt.ts";
import { Backoff } from "./backoff.ts";
import { type ModelCall, type ModelContext, type Unusable, unusable } from "./context.ts";
import { convert } from "./convert.ts";

/** A server that counts under this share of the estimate, in a request of at least this size, has dropped part of it. */
const TRUNCATED = { share: 0.45, minTokens: 3000 };
/** A request for a summary follows a turn that only just fitted, so it may use some of the margin of error. */
const ASIDE_MARGIN = 1.02;

/** Sends a call to one model until it is answered, or until another attempt would not help. */
export async function withRetry(
  context: ModelContext,
  model: Model,
  call: ModelCall,
  hasFallback: boolean,
): Promise<ModelResult | Unusable> {
  const { log } = context;
  const history = context.historyWith(model);
  const backoff = new Backoff(model, log, call.signal);
  const overflow = (excess: number, refusal: string | null): ModelResult => ({
    type: "overflow",
    fit: Math.max(0, tokensInRequest(call.request) - excess),
    refusal,
  });
  for (;;) {
    const request = await convert(context, model, call.request);
    const estimate = tokensInRequest(request);
    if (estimate > model.room * (call.turn || request.tools.length === 0 ? 1 : ASIDE_MARGIN))
      return overflow(estimate - model.room, null);

    const result = await attempt(context, model, { ...call, request, estimate, tools: call.request.tools });
    call.signal.throwIfAborted();
    if (result.type === "corrected") continue;
    if (result.type === "refused") return { type: "paused", pause: result.pause };
    if (result.type === "barred") return { ...result, type: "unusable" };
    if (result.type === "reply") {
      if (call.turn) calibrate(context, model, estimate, result.reply.usage?.input);
      return result;
    }

    const { kind, message: reason, details } = result.error;
    const refusedPart =
      kind === "stale" ? "native" : kind === "rejected" && /image/i.test(details.serverMessage ?? "") && "image";
    if (refusedPart && leaveOut(context, request, refusedPart)) {
      log({
        type: "notice",
        msg: `${reason}; going on without the ${refusedPart === "image" ? "images" : "reasoning"} so far`,
      });
      continue;
    }
    switch (kind) {
      case "declined":
        return unusable("declined", reason);
      case "setup":
        return unusable("setup", reason);
      case "overflow":
        model.recordOverflow(result.tokens, details.serverMessage ?? "");
        log({
          type: "notice",
          level: "warn",
          msg: `${reason}; taking its context as ${model.capabilities.context} tokens`,
        });
        break;
      case "stale":
      case "rejected":
        if (!call.turn || history.rejectedSize !== undefined)
          return hasFallback ? unusable("rejected", reason) : { type: "failed", reason };
        // It may be an overflow in unfamiliar words, so the clone gets one chance to send a shorter turn.
        history.rejectedSize = estimate;
        return overflow(0, reason);
      default: {
        const outage = await backoff.after(result.error);
        if (outage) return outage;
      }
    }
  }
}

/** Leaves a request's parts of one type out of all later requests. Returns false if it has none. */
function leaveOut({ unreadable }: ModelContext, { messages }: ModelRequest, type: "native" | "image"): boolean {
  const parts = messages.flatMap(({ content }): Part[] => content).filter((part) => part.type === type);
  for (const part of parts) unreadable.add(part);
  return parts.length > 0;
}

/** Updates what is known of the model's context from a turn that it accepted, and counted as `counted` tokens. */
function calibrate(context: ModelContext, model: Model, estimate: number, counted: number | undefined) {
  const history = context.historyWith(model);
  if (history.rejectedSize !== undefined) model.recordRejected(history.rejectedSize);
  history.rejectedSize = undefined;
  model.recordAccepted(estimate, counted);
  if (!counted || estimate < TRUNCATED.minTokens || counted > estimate * TRUNCATED.share) return;
  const fix = 'Give the server a larger window, or set "context" in the model\'s profile.';
  context.warnOnce(
    `truncated ${model.gate.name}`,
    `${model.name} counted ${counted} tokens in a request of about ${estimate}, so it may be dropping the start. ${fix}`,
  );
}
