import { type Call, complete, correctionFor, levelFor, type Model, ModelError, sharedPrefixKey } from "@roslin/models";
import {
  type Admission,
  assistantMessage,
  CACHE_LIFETIME_MS,
  type ModelReply,
  NOTHING_SPENT,
  tokensInRequest,
  type Verdict,
} from "@roslin/protocol";
import type { ConvertedCall, ModelContext } from "./context.ts";
import { send } from "./send.ts";

/** Providers cache no prefix that is shorter than this. */
const MIN_CACHED_TOKENS = 512;

type AttemptResult =
  | { type: "reply"; reply: ModelReply }
  /** `tokens` is the size of the request plus the limit on its reply. */
  | { type: "error"; error: ModelError; tokens: number }
  /** The refusal showed that the model's capabilities were wrong. They have been corrected for the next attempt. */
  | { type: "corrected" }
  | Extract<Admission, { type: "refused" | "barred" }>;

/** Makes one request, after any sibling that is having their shared prefix cached. */
export async function attempt(context: ModelContext, model: Model, call: ConvertedCall): Promise<AttemptResult> {
  const { prefixes } = context.worker;
  const { request, estimate } = call;
  // Loading is slow, so it is done before the request takes a place at the rate gate.
  await model.loadAdapter(model.endpoint.adapter);
  if (!model.hasCheaperCache) return reserveAndSend(context, model, call, { tokens: 0, onBegun: () => {} });

  const system = request.system.slice(0, request.sharedLength);
  const shared = tokensInRequest({ system, tools: request.tools, messages: [] });
  const key = `${model.gate.name} ${sharedPrefixKey(request)}`;
  const leave = shared < MIN_CACHED_TOKENS ? () => {} : await prefixes.enter(key);
  const { answered } = context.historyWith(model);
  const isContinued = answered && answered.estimate <= estimate && Date.now() - answered.atMs < CACHE_LIFETIME_MS.short;
  const tokens = isContinued ? answered.estimate : prefixes.isCached(key) ? shared : 0;
  return reserveAndSend(context, model, call, { tokens, onBegun: () => leave(true) }).finally(() => leave(false));
}

/** About how many tokens of a request are in the provider's cache, and what to call once all of them are. */
interface Caching {
  tokens: number;
  onBegun(): void;
}

/** The request's cost is reserved before it is sent, and settled however it ends. */
async function reserveAndSend(
  context: ModelContext,
  model: Model,
  call: ConvertedCall,
  caching: Caching,
): Promise<AttemptResult> {
  const { worker, assignment, budget, log } = context;
  const { request, estimate, turn } = call;
  const history = context.historyWith(model);
  const quote = model.quote(estimate, { mayIdle: request.mayIdle, cutAt: history.cutAt, cached: caching.tokens });
  const reservation = await budget.reserve(model, quote, turn, call.signal);
  if (reservation.type !== "granted") return reservation;
  // The reservation overlaps with the journal's write, but a model is never sent anything that the journal lacks.
  await context.journal.stored.catch((error) =>
    budget.settle(reservation, NOTHING_SPENT).then(() => Promise.reject(error)),
  );

  const { capabilities, endpoint } = model;
  const { input, output: maxOutput } = reservation.most.tokens;
  // A request that has the conversation's tools also has its effort, since a change of effort spoils the cache.
  const effort = levelFor(endpoint, capabilities, turn || call.tools.length > 0 ? assignment.effort : undefined);
  let hasBegun = false;
  const onBegun = () => {
    hasBegun = true;
    caching.onBegun();
  };
  const options = { capabilities, effort, onBegun, request: (each: Call) => complete(model, request, each) };
  const { result, spent } = await send(context, model, options, call, reservation);
  if (!(result instanceof ModelError)) {
    if (result.fault === "cut") history.cutAt = Math.max(history.cutAt, maxOutput);
    if (turn) history.answered = { estimate, atMs: Date.now() };
    const unmasked = JSON.stringify(result.message.content.filter(({ type }) => type !== "text"));
    model.hasAnswered = true;
    budget.settleReply(reservation, spent, worker.endpoints.secretsIn(unmasked));
    return { type: "reply", reply: result };
  }
  if (result.kind === "malformed") {
    budget.settleReply(reservation, spent);
    return { type: "reply", reply: { message: assistantMessage(""), fault: "malformed", usage: null } };
  }

  const correction = correctionFor(result, { endpoint, capabilities, request, maxOutput, effort });
  if (correction) {
    // Many clones can meet the same refusal at once. Only the first to correct it tells the user.
    if (correction.notice && model.capabilities === capabilities) log({ type: "notice", msg: correction.notice });
    model.correct(correction);
    await budget.settle(reservation, spent);
    return { type: "corrected" };
  }
  // A model that has never answered, and rejects a request with no history, has a wrong id or parameter.
  const isMisconfigured = result.kind === "rejected" && !model.hasAnswered && request.messages.length === 1;
  const fix = "Check the model's id and its params; `resume` takes --model";
  const error = isMisconfigured ? new ModelError("setup", `${result.message}. ${fix}`, result.details) : result;
  await budget.settle(reservation, spent, call.signal.aborted ? undefined : verdictOf(error, hasBegun));
  return { type: "error", error, tokens: Math.min(input + maxOutput, capabilities.context) };
}

/** What an error means for the other requests at the same rate gate. */
export function verdictOf({ kind, message: reason, details }: ModelError, hasBegun: boolean): Verdict | undefined {
  if (kind === "setup") return { type: "misconfigured", reason };
  if (kind === "declined") return { type: "answered" };
  const { status, retryAfterMs = null } = details;
  if (kind === "throttled") return { type: "throttled", reason, retryAfterMs, jitter: Math.random() };
  if (kind !== "retry") return undefined;
  return { type: "failed", reason, retryAfterMs, hasResponded: hasBegun || status !== undefined };
}
