import { complete, lessonOf, type Model, ModelError } from "@roslin/models";
import {
  type Admission,
  type Budget,
  formatDuration,
  type ModelReply,
  NOTHING_SPENT,
  type Quote,
  type Spending,
  sleep,
  type ToolDefinition,
  tokensInMessages,
  tokensInText,
  type Usage,
  type Verdict,
} from "@roslin/protocol";
import type { Desk } from "./desk.ts";
import type { Errand } from "./errand.ts";
import { Receipt } from "./receipt.ts";

/** A shorter wait is the ordinary working of a gate. */
const WORTH_A_WORD_MS = 3000;
const FIRST_REMINDER_MS = 30_000;
/** A model may reason without showing it, so a reply that breaks is charged for the time that it ran. */
const UNSEEN_TOKENS_PER_SECOND = 50;

/** An errand with its request as one model is to see it. */
export interface Question extends Errand {
  estimate: number;
  tools: ToolDefinition[];
}

export type Attempted =
  | { type: "reply"; reply: ModelReply; budget: Budget }
  /** `tokens` is the size of the request with the limit on its reply. */
  | { type: "error"; error: ModelError; tokens: number }
  /** The server wanted the request put another way, and the next attempt will put it so. */
  | { type: "corrected" }
  | Extract<Admission, { type: "refused" | "barred" }>;

/** One request. It is reserved before it is made and settled after, however it ends. */
export async function attempt(desk: Desk, id: string, model: Model, question: Question): Promise<Attempted> {
  const { brief, supervisor, record } = desk;
  const { request, estimate, tools, turn, speech, signal } = question;
  const step = turn?.step ?? null;
  // Loaded first, so that a place at the gate is not held while it loads.
  await model.adapter();
  const { manners, endpoint } = model;
  const admission = await reserve(desk, id, model, question, model.quote(estimate));
  if (admission.type !== "granted") return admission;

  const { input, output: maxOutput } = admission.most.tokens;
  const { key, clone, epoch } = brief;
  const settle = (spent: Spending, completed: number | null, verdict?: Verdict) =>
    supervisor("settle", { key, clone, epoch, reservation: id, spent, step: completed, verdict });
  let written = 0;
  let wasSent = false;
  let beganAtMs: number | null = null;
  const charge = (usage: Usage | null | undefined, output: number) =>
    usage?.input && (usage.output || output === 0)
      ? model.charge(usage, false)
      : model.charge(
          { input: usage?.input || input, output: Math.min(output, maxOutput), cached: 0, written: 0 },
          true,
        );

  const answered = new AbortController();
  void remind(desk, model, answered.signal);
  const receipt = new Receipt(desk, turn?.cursor ?? null);
  speech?.begin();
  const result = await complete(model, request, {
    manners,
    maxOutput,
    tools,
    headers: { "x-roslin-clone": `${brief.swarm}/${brief.clone}` },
    signal,
    sent(body) {
      wasSent = true;
      receipt.sent();
      record({ type: "request", id, step, model: model.name, body });
    },
    heard(text = "") {
      beganAtMs ??= performance.now();
      written += tokensInText(text);
      receipt.give();
    },
    said: (text) => speech?.add(text),
  }).catch((error: ModelError) => error);
  answered.abort();
  speech?.end();
  await receipt.close();

  if (!(result instanceof ModelError)) {
    record({ type: "reply", id, ...result });
    model.hasAnswered = true;
    const spent = charge(result.usage, Math.max(written, tokensInMessages([result.message])));
    return { type: "reply", reply: result, budget: await settle(spent, step, { type: "answered" }) };
  }

  record({ type: "error", id, error: result.message });
  const unseen =
    beganAtMs === null ? 0 : Math.floor(((performance.now() - beganAtMs) / 1000) * UNSEEN_TOKENS_PER_SECOND);
  const spent =
    result.details.refused || !wasSent ? NOTHING_SPENT : charge(result.details.usage, Math.max(written, unseen));
  if (result.next === "malformed") {
    const reply: ModelReply = { message: { role: "assistant", text: "", calls: [] }, fault: "malformed", usage: null };
    return { type: "reply", reply, budget: await settle(spent, step, { type: "answered" }) };
  }
  const lesson = lessonOf(result, { endpoint, manners, maxOutput, hadTools: request.tools.length > 0 });
  if (lesson) {
    if (lesson.notice && model.manners === manners) desk.log({ type: "notice", msg: lesson.notice });
    model.manners = { ...model.manners, ...lesson.change };
    await settle(spent, null);
    return { type: "corrected" };
  }
  const error = isHopeless(result, model, question) ? asSetup(result) : result;
  await settle(spent, null, verdictOf(error));
  return { type: "error", error, tokens: Math.min(input + maxOutput, manners.context) };
}

/** A slow reply must not look like a hang. */
async function remind({ log }: Desk, { name, endpoint }: Model, answered: AbortSignal): Promise<void> {
  let waitedMs = 0;
  for (let atMs = Math.min(FIRST_REMINDER_MS, endpoint.timeoutMs / 2); ; [waitedMs, atMs] = [atMs, atMs * 2]) {
    await sleep(atMs - waitedMs, answered);
    if (answered.aborted) return;
    log({ type: "waiting", msg: `still waiting for ${name}'s reply after ${formatDuration(atMs)}` });
  }
}

/** A model that has never answered, and turns down a request with no history to blame, has a wrong id or parameter. */
function isHopeless({ next }: ModelError, { hasAnswered }: Model, { request }: Question): boolean {
  return next === "rejected" && !hasAnswered && request.messages.length === 1;
}

function asSetup({ message, details }: ModelError): ModelError {
  return new ModelError("setup", `${message}. Check the model's id and its params; \`resume\` takes --model`, details);
}

function verdictOf({ next, message: reason, details }: ModelError): Verdict | undefined {
  if (next === "setup") return { type: "misconfigured", reason };
  if (next !== "throttled") return undefined;
  return { type: "throttled", reason, retryAfterMs: details.retryAfterMs ?? null, jitter: Math.random() };
}

async function reserve(desk: Desk, id: string, model: Model, { turn, signal }: Errand, quote: Quote) {
  const { brief, worker, supervisor, log } = desk;
  const { key, clone, epoch } = brief;
  const application = { key, clone, epoch, id, worker, step: turn?.step ?? 0, gate: model.gate, ...quote };
  const startMs = performance.now();
  for (let remindAtMs = WORTH_A_WORD_MS; ; ) {
    signal.throwIfAborted();
    const admission = await supervisor("reserve", { ...application, waitedMs: performance.now() - startMs });
    if (admission.type !== "wait") return admission;
    if (admission.why === null || performance.now() - startMs < remindAtMs) continue;
    log({ type: "waiting", msg: `waiting for ${model.name}: ${admission.why}` });
    remindAtMs = Math.max(remindAtMs * 4, 2 * (performance.now() - startMs));
  }
}
