import { formatDuration, sleep } from "@roslin/base";
import { type Model, withTextCalls } from "@roslin/models";
import { type ModelProblem, type ModelResult, tokensInRequest } from "@roslin/protocol";
import { attempt, type Question } from "./attempt.ts";
import type { Desk } from "./desk.ts";
import type { Errand } from "./errand.ts";

/** About a minute and a half of trying, or a few seconds when there is another model to go to. */
const ATTEMPTS = { alone: 8, withFallback: 3 };
/** The gate decides when a provider is out. This is for one request that is refused while the others get through. */
const THROTTLES = 30;
const FIRST_DELAY_MS = 500;
const LONGEST_DELAY_MS = 120_000;
/** A count below this share of the estimate, for a request that is not tiny, cannot be the estimate's error. */
const TRUNCATED = { share: 0.45, fromTokens: 3000 };

export type Advice = ModelResult | ({ type: "unusable" } & ModelProblem);

/** One clone's dealings with one model: it puts each request as the model needs it, and tries until that is of no use. */
export class Consultation {
  /** The size of the turn that the model has just refused for no known reason. */
  private balkedAt: number | null = null;
  private hasWarned = false;

  constructor(
    private readonly desk: Desk,
    private readonly model: Model,
    private readonly newId: () => string,
  ) {}

  async ask(errand: Errand, hasFallback: boolean): Promise<Advice> {
    const { desk, model } = this;
    const { request, turn, signal } = errand;
    const mostAttempts = hasFallback ? ATTEMPTS.withFallback : ATTEMPTS.alone;
    for (let failures = 0, throttles = 0; ; ) {
      const question = this.put(errand);
      const overflow = (excess: number, refusal: string | null): ModelResult => ({
        type: "overflow",
        fit: Math.max(0, tokensInRequest(request) - excess),
        refusal,
      });
      if (question.estimate > model.room) return overflow(question.estimate - model.room, null);

      const result = await attempt(desk, this.newId(), model, question);
      signal.throwIfAborted();
      if (result.type === "corrected") continue;
      if (result.type === "refused") return { type: "paused", pause: result.pause };
      if (result.type === "barred") return { ...result, type: "unusable" };
      if (result.type === "reply") {
        if (turn) await this.learn(question.estimate, result.reply.usage?.input);
        return result;
      }

      const { next, message: reason, details } = result.error;
      if (next === "setup") return { type: "unusable", cause: "setup", reason };
      if (next === "overflow") {
        model.overflowed(result.tokens, details.said ?? "");
        desk.log({
          type: "notice",
          level: "warn",
          msg: `${reason}; taking its context as ${model.manners.context} tokens`,
        });
      } else if (next === "rejected") {
        if (!turn || this.balkedAt !== null) {
          return hasFallback ? { type: "unusable", cause: "outage", reason } : { type: "failed", reason };
        }
        this.balkedAt = question.estimate;
        return overflow(0, reason);
      } else if (next === "throttled") {
        if (++throttles === THROTTLES)
          return { type: "unusable", cause: "outage", reason: `${reason} (${THROTTLES} times)` };
        if (throttles === 1) desk.log({ type: "waiting", msg: `${reason}; slowing down` });
      } else {
        if (++failures === mostAttempts)
          return { type: "unusable", cause: "outage", reason: `${reason} (tried ${failures} times)` };
        const backoffMs = details.retryAfterMs ?? FIRST_DELAY_MS * 2 ** (failures - 1);
        const delayMs = Math.min(LONGEST_DELAY_MS, backoffMs * (1 + Math.random() / 2));
        desk.log({ type: "notice", level: "warn", msg: `${reason}; trying again in ${formatDuration(delayMs)}` });
        await sleep(delayMs, signal);
      }
    }
  }

  private put(errand: Errand): Question {
    const original = errand.request;
    const say = (section: string, view: object) => this.desk.say(`text-calls#${section}`, view);
    const request = this.model.manners.toolCalls === "text" ? withTextCalls(original, say) : original;
    return { ...errand, request, estimate: tokensInRequest(request), tools: original.tools };
  }

  private async learn(estimate: number, counted: number | undefined): Promise<void> {
    const { model, desk } = this;
    if (this.balkedAt !== null) model.balkedAt(this.balkedAt);
    this.balkedAt = null;
    await model.took(estimate, counted);
    if (!counted || this.hasWarned || estimate < TRUNCATED.fromTokens || counted > estimate * TRUNCATED.share) return;
    this.hasWarned = true;
    const fix = 'Give the server a larger window, or set "context" in the model\'s profile.';
    const msg = `${model.name} counted ${counted} tokens in a request of about ${estimate}, so it may be dropping the start. ${fix}`;
    desk.log({ type: "notice", level: "warn", msg });
  }
}
