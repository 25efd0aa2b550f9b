import { aborted, hasCode } from "@roslin/base";
import type { Model } from "@roslin/models";
import { type ModelProfile, modelChain, type Outage, type Setback } from "@roslin/protocol";
import { type ModelCall, type ModelContext, type Unusable, unusable } from "./context.ts";

/** How long a clone that has a fallback skips a model which has failed it. */
const SKIP_MS = 60_000;

/** Makes a request of one model, as often as that may help. */
type Ask<Result> = (model: Model, hasFallback: boolean) => Promise<Result | Unusable>;

/** Answers a call with the first of the clone's models that can be used. If any is only out, the clone waits for it. */
export async function withFallback<Result extends { type: string }>(
  context: ModelContext,
  call: Pick<ModelCall, "isUtility" | "signal">,
  ask: Ask<Result>,
): Promise<Result | Setback> {
  const { model, spec } = context.assignment;
  const chain = [...(call.isUtility && spec.utilityModel ? [spec.utilityModel] : []), ...modelChain(model, spec)];
  const outages: Outage[] = [];
  for (let at = 0; ; at++) {
    const hasFallback = at + 1 < chain.length;
    const result = await tryModel(context, chain[at] ?? null, ask, hasFallback);
    if (!isUnusable(result)) return result;
    const { cause, reason } = result;
    if ("gate" in result) outages.push({ gate: result.gate, reason, waitMs: result.waitMs });
    if (hasFallback && cause !== "throttled") context.warnOnce(reason, `${reason}. Going on with the next model`);
    else if (outages.length === 0) return pause(context, result, call.signal);
    else {
      context.log({ type: "waiting", level: "warn", msg: `${reason}; waiting for its model to come back` });
      return { type: "outage", outages };
    }
  }
}

function isUnusable(result: { type: string }): result is Unusable {
  return result.type === "unusable";
}

async function tryModel<Result extends { type: string }>(
  context: ModelContext,
  profile: ModelProfile | null,
  ask: Ask<Result>,
  hasFallback: boolean,
): Promise<Result | Setback | Unusable> {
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
  const history = context.historyWith(model);
  if (hasFallback && history.skipped && Date.now() < history.skipped.untilMs) return history.skipped.why;
  await model.ready();
  for (const guess of model.guesses)
    if (worker.isNews(assignment.key, guess)) context.log({ type: "notice", msg: guess });

  const result = await ask(model, hasFallback);
  if (isUnusable(result) && result.cause !== "setup" && result.cause !== "throttled")
    history.skipped = { why: result, untilMs: result.cause === "declined" ? Infinity : Date.now() + SKIP_MS };
  return result;
}

/**
 * A refusal pauses this clone alone, as does any problem of an optional clone. A wrong key or id would
 * stop every clone, so it pauses the whole swarm, and the call then waits for the supervisor to halt this process.
 */
async function pause(
  { worker, assignment, ref, log }: ModelContext,
  { cause, reason }: Unusable,
  signal: AbortSignal,
): Promise<Setback> {
  if (cause === "declined")
    return { type: "paused", pause: { reason: `${reason}. Resume with another --model, or give it a "fallback"` } };
  if (assignment.spec.optional) return { type: "paused", pause: { reason } };
  const isFirst = await worker.supervisor("suspend", { ...ref, reason });
  if (isFirst) log({ type: "paused", level: "error", msg: reason });
  await aborted(signal);
  throw signal.reason;
}
