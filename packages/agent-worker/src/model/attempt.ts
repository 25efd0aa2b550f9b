import { formatDuration, tokensInText } from "@roslin/base";
import { type Capabilities, complete, correctionFor, type Model, ModelError } from "@roslin/models";
import {
  type Admission,
  assistantMessage,
  flatten,
  type ModelReply,
  type ModelRequest,
  NOTHING_SPENT,
  type Spending,
  type ToolDefinition,
  type Turn,
  tokensInMessages,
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

/** What the model calls of one incarnation share. */
export interface ModelContext extends CloneContext {
  budget: BudgetClient;
  /** For each model that rejected the last turn for no known reason, the size of that turn in tokens. */
  rejectedSizes: Map<Model, number>;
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

/** Makes one request. Its cost is reserved before it is sent, and settled however it ends. */
export async function attempt(context: ModelContext, model: Model, call: ConvertedCall): Promise<AttemptResult> {
  const { worker, budget, log } = context;
  // Loading is slow, so it is done before the request takes a place at the rate gate.
  await model.loadAdapter();
  const { capabilities, endpoint } = model;
  const reservation = await budget.reserve(model, call.estimate, call.turn, call.signal);
  if (reservation.type !== "granted") return reservation;
  // The reservation overlaps with the journal's write, but a model is never sent anything that the journal lacks.
  await context
    .journalStored()
    .catch((error) => budget.settleFailure(reservation, NOTHING_SPENT).then(() => Promise.reject(error)));

  const { result, spent } = await send(context, model, capabilities, call, reservation);
  if (!(result instanceof ModelError)) {
    const unmasked = JSON.stringify(result.message.content.filter(({ type }) => type !== "text"));
    model.hasAnswered = true;
    budget.settleReply(reservation, spent, worker.endpoints.secretsIn(unmasked));
    return { type: "reply", reply: result };
  }
  if (result.kind === "malformed") {
    budget.settleReply(reservation, spent);
    return { type: "reply", reply: { message: assistantMessage(""), fault: "malformed", usage: null } };
  }

  const { input, output: maxOutput } = reservation.most.tokens;
  const correction = correctionFor(result, {
    endpoint,
    capabilities,
    maxOutput,
    hadTools: call.request.tools.length > 0,
  });
  if (correction) {
    // Many clones can meet the same refusal at once. Only the first to correct it tells the user.
    if (correction.notice && model.capabilities === capabilities) log({ type: "notice", msg: correction.notice });
    model.capabilities = { ...model.capabilities, ...correction.change };
    await budget.settleFailure(reservation, spent);
    return { type: "corrected" };
  }
  // A model that has never answered, and rejects a request with no history, has a wrong id or parameter.
  const isMisconfigured = result.kind === "rejected" && !model.hasAnswered && call.request.messages.length === 1;
  const fix = "Check the model's id and its params; `resume` takes --model";
  const error = isMisconfigured ? new ModelError("setup", `${result.message}. ${fix}`, result.details) : result;
  await budget.settleFailure(reservation, spent, verdictOf(error));
  return { type: "error", error, tokens: Math.min(input + maxOutput, capabilities.context) };
}

/** Runs the adapter, streams and logs what it receives, and works out what the request cost. */
async function send(
  context: ModelContext,
  model: Model,
  capabilities: Capabilities,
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
    tools,
    headers: { "x-roslin-clone": `${swarm}/${clone}` },
    signal,
    onSend(body) {
      acceptedTimer = setTimeout(reportMail, ACCEPTED_AFTER_MS);
      debug({ type: "request", id, step, model: model.name, body });
    },
    onChunk(text = "") {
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
  if (usage?.input && (usage.output || estimatedOutput === 0)) return model.charge(usage, false);
  const output = Math.min(estimatedOutput, reserved.tokens.output);
  return model.charge({ input: usage?.input || reserved.tokens.input, output, cached: 0, written: 0 }, true);
}

/** What an error means for the other requests at the same rate gate. */
function verdictOf({ kind, message: reason, details }: ModelError): Verdict | undefined {
  if (kind === "setup") return { type: "misconfigured", reason };
  if (kind !== "throttled") return undefined;
  return { type: "throttled", reason, retryAfterMs: details.retryAfterMs ?? null, jitter: Math.random() };
}
