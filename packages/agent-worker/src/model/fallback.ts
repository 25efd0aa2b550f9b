import { aborted, hasCode } from "@roslin/base";
import type { Model } from "@roslin/models";
import { type ModelProfile, type ModelResult, modelChain } from "@roslin/protocol";
import type { ModelCall, ModelContext } from "./context.ts";
import { type Unusable, unusable, withRetry } from "./retry.ts";

/** How long a model is skipped after an outage, by the clones that have a fallback. */
const SKIP_MS = 60_000;

/** Answers a call with the first of the clone's models that can be used. */
export async function withFallback(context: ModelContext, call: ModelCall): Promise<ModelResult> {
  const { model, spec } = context.assignment;
  const chain = [...(!call.turn && spec.utilityModel ? [spec.utilityModel] : []), ...modelChain(model, spec)];
  for (let at = 0; ; at++) {
    const hasFallback = at + 1 < chain.length;
    const result = await tryModel(context, chain[at] ?? null, call, hasFallback);
    if (result === "skipped") continue;
    if (result.type !== "unusable") return result;
    if (!hasFallback) return pause(context, result, call.signal);
    context.warnOnce(result.reason, `${result.reason}. Going on with the next model`);
  }
}

async function tryModel(
  context: ModelContext,
  profile: ModelProfile | null,
  call: ModelCall,
  hasFallback: boolean,
): Promise<ModelResult | Unusable | "skipped"> {
  const { worker, assignment } = context;
  let model: Model | null;
  try {
    model = await worker.endpoints.resolve(profile, assignment.priced);
  } catch (error) {
    if (!hasCode(error, "setup")) throw error;
    // The goal file's models were checked at the start, so a superior chose this one. Failing tells the superior.
    if (assignment.superior !== null && !hasFallback) return { type: "failed", reason: error.message };
    return unusable("setup", error.message);
  }
  if (!model) return unusable("setup", "no model is configured");
  if (hasFallback && (Date.now() < model.skipUntilMs || context.historyWith(model).hasDeclined)) return "skipped";
  await model.ready();
  for (const guess of model.guesses)
    if (worker.isNews(assignment.key, guess)) context.log({ type: "notice", msg: guess });

  const result = await withRetry(context, model, call, hasFallback);
  if (result.type === "unusable" && result.cause === "outage") model.skipUntilMs = Date.now() + SKIP_MS;
  return result;
}

/**
 * An outage or a refusal pauses this clone alone, as does any problem of an optional clone. A wrong key or id would
 * stop every clone, so it pauses the whole swarm, and the call then waits for the supervisor to halt this process.
 */
async function pause(
  { worker, assignment, log }: ModelContext,
  { cause, reason }: Unusable,
  signal: AbortSignal,
): Promise<ModelResult> {
  const { key, clone, epoch, spec } = assignment;
  if (cause === "declined")
    return { type: "paused", pause: { reason: `${reason}. Resume with another --model, or give it a "fallback"` } };
  if (cause === "outage" || spec.optional) return { type: "paused", pause: { reason } };
  const isFirst = await worker.supervisor("suspend", { key, clone, epoch, reason });
  if (isFirst) log({ type: "paused", level: "error", msg: reason });
  await aborted(signal);
  throw signal.reason;
}
