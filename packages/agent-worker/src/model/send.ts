import { formatDuration, tokensInText } from "@roslin/base";
import { type Call, type Capabilities, type Model, ModelError } from "@roslin/models";
import { flatten, type ModelReply, NOTHING_SPENT, type Spending, tokensInMessages, type Usage } from "@roslin/protocol";
import { FIRST_REMINDER_MS, remindWhile } from "../reminders.ts";
import type { Reservation } from "./budget.ts";
import type { ConvertedCall, ModelContext } from "./context.ts";

/** A server that refuses a request does so within this time. After it, the request counts as accepted. */
const ACCEPTED_AFTER_MS = 1500;
/** A model may reason without streaming anything, so a broken reply is charged for the time that it ran. */
const HIDDEN_TOKENS_PER_SECOND = 50;

interface SendOptions {
  capabilities: Capabilities;
  effort: string | null;
  onBegun(): void;
  request(call: Call): Promise<ModelReply>;
}

/** Makes one request, streams and logs what it receives, and works out what the request cost. */
export async function send(
  context: ModelContext,
  model: Model,
  { capabilities, effort, onBegun, request }: SendOptions,
  { tools, turn, stream, signal }: Omit<ConvertedCall, "request" | "estimate">,
  { id, step, most, spareOutput }: Reservation,
): Promise<{ result: ModelReply | ModelError; spent: Spending }> {
  const { worker, assignment, ref, log } = context;
  const { swarm, clone } = assignment;
  const debug = (entry: object) => assignment.debug && worker.logs.debug(swarm, clone, entry);

  // Once the server has accepted the request, the supervisor is told that the model has seen the mail in it.
  let acceptedTimer: NodeJS.Timeout | undefined;
  let mailReported: Promise<unknown> | undefined;
  const reportMail = () => {
    if (typeof turn?.cursor !== "number") return;
    // If the supervisor stays away, the settlement reports it.
    mailReported ??= worker.supervisor("heard", { ...ref, cursor: turn.cursor }).catch(() => {});
  };

  let firstChunkAtMs: number | undefined;
  let streamedTokens = 0;
  stream?.restart();
  const completing = request({
    capabilities,
    maxOutput: most.tokens.output,
    spareOutput,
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
  const output = Math.max(streamedTokens, Math.min(most.tokens.output, Math.floor(seconds * HIDDEN_TOKENS_PER_SECOND)));
  return { result, spent: costOf(model, most, result.details.usage, output) };
}

/** Charges the server's own count if that is complete, and otherwise an estimate. */
function costOf(model: Model, reserved: Spending, usage: Usage | null | undefined, output: number): Spending {
  if (usage?.input && (usage.output || usage.usd !== undefined || output === 0)) return model.charge(usage, false);
  return model.charge({ input: usage?.input || reserved.tokens.input, output, cached: 0, written: 0 }, true);
}
