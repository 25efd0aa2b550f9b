import { applyChange, type ModelFacts, NO_REQUEST, type RequestChange } from "@roslin/agent";
import { memoize } from "@roslin/base";
import type { Model } from "@roslin/models";
import {
  type CancelledReply,
  type Embedder,
  type ModelProfile,
  type ModelRequest,
  type ModelResult,
  type RunningLow,
  type Turn,
  textOf,
  withText,
} from "@roslin/protocol";
import type { CloneContext } from "../context.ts";
import type { BudgetClient, OwnJournal } from "./budget.ts";
import type { ModelCall, ModelContext } from "./context.ts";
import { metered } from "./embeddings.ts";
import { withFallback } from "./fallback.ts";
import { withRetry } from "./retry.ts";
import { TextStream } from "./text-stream.ts";

const UNKNOWN_MODEL: ModelFacts = { room: Number.MAX_SAFE_INTEGER, lacksToolCalling: false };

/**
 * Answers the model calls of one incarnation. A call passes through `withFallback`, which picks a model, `withRetry`,
 * which repeats it on that model, and `attempt`, which reserves the cost, runs the adapter and settles.
 */
export class ModelClient {
  readonly context: ModelContext;
  /** The request of the last turn. The clone sends only how the next one differs. */
  private request = NO_REQUEST;
  private running: Promise<unknown> = Promise.resolve();

  constructor(clone: CloneContext, journal: OwnJournal, budget: BudgetClient) {
    const warned = new Set<string>();
    this.context = {
      ...clone,
      journal,
      budget,
      historyWith: memoize(() => ({ cutAt: 0 })),
      unreadable: new WeakSet(),
      warnOnce(key, msg) {
        if (!warned.has(key)) clone.log({ type: "notice", level: "warn", msg });
        warned.add(key);
      },
    };
  }

  /** A model that is named but cannot be used is described too, so that the first call reports what is wrong. */
  describe(): Promise<ModelFacts | null> {
    const { worker, assignment } = this.context;
    if (assignment.spec.agent?.login) return Promise.resolve(UNKNOWN_MODEL);
    return worker.endpoints.resolve(assignment.model, assignment.priced).then(
      async (model) => {
        await model?.ready();
        return model && { room: model.room, lacksToolCalling: model.capabilities.toolCalls === "text" };
      },
      () => UNKNOWN_MODEL,
    );
  }

  /** The next turn of the conversation. Its text is streamed to whoever follows the clone. */
  async turn(
    change: RequestChange,
    turn: Turn,
    signal: AbortSignal,
  ): Promise<ModelResult | CancelledReply | RunningLow> {
    const { worker, assignment, budget, log } = this.context;
    const { key, clone, spec } = assignment;
    this.request = applyChange(this.request, change);
    const low = await budget.newlyLow();
    if (low) return { type: "low", budget: low };

    const stream = new TextStream(worker.endpoints.redactor, (text, offset) => {
      worker.bus.publishText(key, clone, { text, offset });
      if (spec.isChat) log({ type: "words", msg: text, fields: { offset } });
    });
    return this.run({ request: this.request, turn, stream, signal }).catch((error) => {
      if (!signal.aborted) throw error;
      return { type: "cancelled", said: spec.isChat ? stream.published : "" };
    });
  }

  /** A request outside the conversation, such as one for a summary. */
  aside(request: ModelRequest, signal: AbortSignal, { isUtility = true } = {}): Promise<ModelResult> {
    return this.run({ request, turn: null, stream: null, isUtility, signal });
  }

  /** The embedder of a profile, with its requests held to the clone's budget. */
  async embedder(profile: ModelProfile): Promise<Embedder> {
    return metered(this.context, await this.context.worker.endpoints.embedder(profile));
  }

  /** Resolves when the running call has ended and all costs are settled. */
  async settled(): Promise<void> {
    await this.running;
    await this.context.budget.close();
  }

  private async run(call: ModelCall): Promise<ModelResult> {
    const { budget, worker } = this.context;
    const { redactor } = worker.endpoints;
    const ask = (model: Model, hasFallback: boolean) => withRetry(this.context, model, call, hasFallback);
    const running = budget.latest.then(() => withFallback(this.context, call, ask));
    this.running = running.catch(() => {});
    const result = await running;
    if (result.type !== "reply") return redactor.deep(result);
    // Only the text is masked. Tool calls have to run as written, and signed parts have to go back unchanged.
    const message = withText(result.reply.message, redactor.text(textOf(result.reply.message)));
    return {
      type: "reply",
      reply: { ...result.reply, message, commentary: redactor.text(result.reply.commentary ?? "") },
    };
  }
}
