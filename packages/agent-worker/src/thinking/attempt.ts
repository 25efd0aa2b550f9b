import { formatDuration, tokensInText } from "@roslin/base";
import { complete, lessonOf, type Model, ModelError } from "@roslin/models";
import {
  type Admission,
  assistantMessage,
  flatten,
  type ModelReply,
  NOTHING_SPENT,
  nativeOf,
  type Quote,
  type Spending,
  type ToolDefinition,
  tokensInMessages,
  type Usage,
  type Verdict,
} from "@roslin/protocol";
import { FIRST_REMINDER_MS, remindWhile } from "../reminders.ts";
import type { Desk, Settlement } from "./desk.ts";
import type { Errand } from "./errand.ts";
import { Receipt } from "./receipt.ts";

/** A shorter wait is the ordinary working of a gate. */
const WORTH_A_WORD_MS = 3000;
/** A model may reason without showing it, so a reply that breaks is charged for the time that it ran. */
const UNSEEN_TOKENS_PER_SECOND = 50;

/** An errand with its request as one model is to see it. */
export interface Question extends Errand {
  estimate: number;
  tools: ToolDefinition[];
}

export type Attempted =
  | { type: "reply"; reply: ModelReply }
  /** `tokens` is the size of the request with the limit on its reply. */
  | { type: "error"; error: ModelError; tokens: number }
  /** The server wanted the request put another way, and the next attempt will put it so. */
  | { type: "corrected" }
  | Extract<Admission, { type: "refused" | "barred" }>;

/** One request. It is reserved before it is made and settled after, however it ends. */
export async function attempt(desk: Desk, id: string, model: Model, question: Question): Promise<Attempted> {
  const { assignment, supervisor, record } = desk;
  const { request, estimate, tools, turn, speech, signal } = question;
  const step = turn?.step ?? null;
  // Loaded first, so that a place at the gate is not held while it loads.
  await model.adapter();
  const { manners, endpoint } = model;
  const admission = await reserve(desk, id, model, question, model.quote(estimate));
  if (admission.type !== "granted") return admission;

  const { input, output: maxOutput } = admission.most.tokens;
  const { key, clone, epoch } = assignment;
  const reserved = { key, clone, epoch, reservation: id };
  const settle = (spent: Spending, verdict?: Verdict) =>
    supervisor("settle", { ...reserved, spent, step: null, verdict });
  const settleStep = (spent: Spending, secrets?: Settlement["secrets"]) =>
    desk.settleLater({ ...reserved, spent, step, secrets, verdict: { type: "answered" } });
  // The reservation is made while the journal is written, but the model is shown nothing that the journal lacks.
  await desk.journalled().catch((error) => settle(NOTHING_SPENT).then(() => Promise.reject(error)));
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

  const receipt = new Receipt(desk, turn?.cursor ?? null);
  speech?.begin();
  const asking = complete(model, request, {
    manners,
    maxOutput,
    tools,
    headers: { "x-roslin-clone": `${assignment.swarm}/${assignment.clone}` },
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
  });
  const remind = (waitedMs: number) =>
    desk.log({ type: "waiting", msg: `still waiting for ${model.name}'s reply after ${formatDuration(waitedMs)}` });
  const firstReminderMs = Math.min(FIRST_REMINDER_MS, endpoint.timeoutMs / 2);
  const result = await remindWhile(asking, remind, firstReminderMs).catch((error: ModelError) => error);
  speech?.end();
  await receipt.close();

  if (!(result instanceof ModelError)) {
    record({ type: "reply", id, ...result, message: { ...flatten(result.message), native: nativeOf(result.message) } });
    model.hasAnswered = true;
    const spent = charge(result.usage, Math.max(written, tokensInMessages([result.message])));
    settleStep(spent, desk.secretsIn(JSON.stringify(result.message.content.filter(({ type }) => type !== "text"))));
    return { type: "reply", reply: result };
  }

  record({ type: "error", id, error: result.message });
  const unseen =
    beganAtMs === null ? 0 : Math.floor(((performance.now() - beganAtMs) / 1000) * UNSEEN_TOKENS_PER_SECOND);
  const spent =
    result.details.refused || !wasSent ? NOTHING_SPENT : charge(result.details.usage, Math.max(written, unseen));
  if (result.next === "malformed") {
    const reply: ModelReply = { message: assistantMessage(""), fault: "malformed", usage: null };
    settleStep(spent);
    return { type: "reply", reply };
  }
  const lesson = lessonOf(result, { endpoint, manners, maxOutput, hadTools: request.tools.length > 0 });
  if (lesson) {
    if (lesson.notice && model.manners === manners) desk.log({ type: "notice", msg: lesson.notice });
    model.manners = { ...model.manners, ...lesson.change };
    await settle(spent);
    return { type: "corrected" };
  }
  const error = isHopeless(result, model, question) ? asSetup(result) : result;
  await settle(spent, verdictOf(error));
  return { type: "error", error, tokens: Math.min(input + maxOutput, manners.context) };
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
  const { assignment, worker, supervisor, log } = desk;
  const { key, clone, epoch } = assignment;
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
