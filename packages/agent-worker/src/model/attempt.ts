import { formatDuration, tokensInText } from "@roslin/base";
import {
  type Capabilities,
  complete,
  correctionFor,
  levelFor,
  type Model,
  ModelError,
  sharedPrefixKey,
} from "@roslin/models";
import {
  type Admission,
  assistantMessage,
  CACHE_LIFETIME_MS,
  flatten,
  type ModelReply,
  type ModelRequest,
  NOTHING_SPENT,
  type Part,
  type Spending,
  type ToolDefinition,
  type Turn,
  tokensInMessages,
  tokensInRequest,
  type Usage,
  type Verdict,
} from "@roslin/protocol";
import type { CloneContext } from "../context.ts";
import { FIRST_REMINDER_MS, remindWhile } from "../reminders.ts";
import type { BudgetClient, Reservation } from "./budget.ts";
import type { TextStream } from "./text-stream.ts";

/** A server that refuses a request does so within this time. After it, the request counts as accepted. */
const ACCEPTED_AFTER_MS = 1500;
/** A model may reason without streaming anything, so a broken reply is charged for the time that it ran. */
const HIDDEN_TOKENS_PER_SECOND = 50;
/** Providers cache no prefix that is shorter than this. */
const MIN_CACHED_TOKENS = 512;

/** What one incarnation has learnt from its requests to one model. */
export interface History {
  /** The size of the last turn in tokens, if the model rejected it for no known reason. */
  rejectedSize?: number;
  /** The limit at which its reply was last cut off. */
  cutAt: number;
  hasDeclined: boolean;
  /** The size of the last turn that it answered, which the provider has cached. */
  answered?: { estimate: number; atMs: number };
}

/** What the model calls of one incarnation share. */
export interface ModelContext extends CloneContext {
  budget: BudgetClient;
  historyWith(model: Model): History;
  /** Reasoning and images that a server could not read, and that are left out from then on. */
  unreadable: WeakSet<Part>;
  /** Resolves when all the records that the clone has appended so far are stored. */
  journalStored(): Promise<void>;
  warnOnce(key: string, message: string): void;
}

export interface ModelCall {
  request: ModelRequest;
  /** Null for a request outside the conversation, which has no stream either. */
  turn: Turn | null;
  stream: TextStream | null;
  /** Aborts when the clone cancels the call, or its process exits. */
  signal: AbortSignal;
}

/** A call whose request has been converted for one specific model. */
interface ConvertedCall extends ModelCall {
  /** The size of the request in tokens. */
  estimate: number;
  /** The tools that the reply may call, even if the request describes them only in its text. */
  tools: ToolDefinition[];
}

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
  await context
    .journalStored()
    .catch((error) => budget.settle(reservation, NOTHING_SPENT).then(() => Promise.reject(error)));

  const { capabilities, endpoint } = model;
  const { input, output: maxOutput } = reservation.most.tokens;
  // A request that has the conversation's tools also has its effort, since a change of effort spoils the cache.
  const effort = levelFor(endpoint, capabilities, turn || call.tools.length > 0 ? assignment.effort : undefined);
  const { result, spent } = await send(
    context,
    model,
    { capabilities, effort, onBegun: caching.onBegun },
    call,
    reservation,
  );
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
  await budget.settle(reservation, spent, verdictOf(error));
  return { type: "error", error, tokens: Math.min(input + maxOutput, capabilities.context) };
}

/** Runs the adapter, streams and logs what it receives, and works out what the request cost. */
async function send(
  context: ModelContext,
  model: Model,
  { capabilities, effort, onBegun }: { capabilities: Capabilities; effort: string | null; onBegun(): void },
  { request, tools, turn, stream, signal }: ConvertedCall,
  { id, step, most }: Reservation,
): Promise<{ result: ModelReply | ModelError; spent: Spending }> {
  const { worker, assignment, log } = context;
  const { key, swarm, clone, epoch } = assignment;
  const debug = (entry: object) => assignment.debug && worker.logs.debug(swarm, clone, entry);

  // Once the server has accepted the request, the supervisor is told that the model has seen the mail in it.
  let acceptedTimer: NodeJS.Timeout | undefined;
  let mailReported: Promise<unknown> | undefined;
  const reportMail = () => {
    if (typeof turn?.cursor !== "number") return;
    // If the supervisor stays away, the settlement reports it.
    mailReported ??= worker.supervisor("heard", { key, clone, epoch, cursor: turn.cursor }).catch(() => {});
  };

  let firstChunkAtMs: number | undefined;
  let streamedTokens = 0;
  stream?.restart();
  const completing = complete(model, request, {
    capabilities,
    maxOutput: most.tokens.output,
    effort,
    tools,
    headers: { "x-roslin-clone": `${swarm}/${clone}` },
    signal,
    onSend(body) {
      acceptedTimer = setTimeout(reportMail, ACCEPTED_AFTER_MS);
      debug({ type: "request", id, step, model: model.name, body });
    },
    onChunk(text = "") {
      if (firstChunkAtMs === undefined) onBegun();
      firstChunkAtMs ??= performance.now();
      streamedTokens += tokensInText(text);
      reportMail();
    },
    onText: (text) => stream?.add(text),
  });
  const remind = (waitedMs: number) =>
    log({ type: "waiting", msg: `still waiting for ${model.name}'s reply after ${formatDuration(waitedMs)}` });
  const firstMs = Math.min(FIRST_REMINDER_MS, model.endpoint.timeoutMs / 2);
  const result = await remindWhile(completing, remind, { firstMs }).catch((error: ModelError) => error);
  stream?.stop();
  clearTimeout(acceptedTimer);
  await mailReported;

  if (!(result instanceof ModelError)) {
    debug({ type: "reply", id, ...result, message: flatten(result.message) });
    const output = Math.max(streamedTokens, tokensInMessages([result.message]));
    return { result, spent: costOf(model, most, result.usage, output) };
  }
  debug({ type: "error", id, error: result.message });
  const wasSent = acceptedTimer !== undefined;
  if (result.details.refused || !wasSent) return { result, spent: NOTHING_SPENT };
  const seconds = firstChunkAtMs === undefined ? 0 : (performance.now() - firstChunkAtMs) / 1000;
  const output = Math.max(streamedTokens, Math.floor(seconds * HIDDEN_TOKENS_PER_SECOND));
  return { result, spent: costOf(model, most, result.details.usage, output) };
}

/** Charges the server's own count if that is complete. Otherwise it charges an estimate, within what was reserved. */
function costOf(model: Model, reserved: Spending, usage: Usage | null | undefined, estimatedOutput: number): Spending {
  if (usage?.input && (usage.output || usage.usd !== undefined || estimatedOutput === 0))
    return model.charge(usage, false);
  const output = Math.min(estimatedOutput, reserved.tokens.output);
  return model.charge({ input: usage?.input || reserved.tokens.input, output, cached: 0, written: 0 }, true);
}

/** What an error means for the other requests at the same rate gate. */
function verdictOf({ kind, message: reason, details }: ModelError): Verdict | undefined {
  if (kind === "setup") return { type: "misconfigured", reason };
  if (kind === "declined") return { type: "answered" };
  if (kind !== "throttled") return undefined;
  return { type: "throttled", reason, retryAfterMs: details.retryAfterMs ?? null, jitter: Math.random() };
}
