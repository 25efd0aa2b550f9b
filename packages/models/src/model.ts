import { createHash } from "node:crypto";
import type { GateSettings, Quote, Spending, Usage } from "@roslin/protocol";
import type { Adapter, Capabilities, Endpoint } from "./endpoint.ts";
import type { ServerFacts } from "./probe.ts";

const DEFAULT_OUTPUT = 8192;
/** A reply with a lower limit than this is likely to be cut off, and so wasted. */
const MIN_OUTPUT = 1024;
/** A profile can ask for more. Every step pays for its whole history, and some prices double above this size. */
const MAX_CONTEXT = 200_000;
/** The share of the context, less the reply, that a request may fill. The rest allows for error in the estimate. */
const FILL = 0.9;
const SHRINK = 0.8;
/** An unexplained rejection is taken as a size limit only for a request of more tokens than this. */
const MIN_CEILING = 2500;

interface ModelFacts extends ServerFacts {
  guessedContext?: number;
  /** Called after the first reply, for a server that states its context only once the model is loaded. */
  probeAgain?: () => Promise<ServerFacts>;
}

/** An endpoint, and what one worker has learnt about it. All of the worker's clones share this. */
export class Model {
  capabilities: Capabilities;
  readonly gate: GateSettings;
  hasAnswered = false;
  /** Until this time, clones that have a fallback skip this model. */
  skipUntilMs = 0;
  /** The ratio of the server's count of input tokens to Roslin's estimate. */
  private scale = 1;
  private largestAccepted = 0;
  private ceiling = Infinity;

  constructor(
    readonly endpoint: Endpoint,
    readonly loadAdapter: () => Promise<Adapter>,
    private readonly facts: ModelFacts,
  ) {
    const {
      context,
      maxOutput,
      toolCalls = facts.ignoresTools ? "text" : "native",
      rpm,
      tpm,
      concurrency,
    } = endpoint.profile;
    const guess = Math.max(facts.guessedContext ?? 0, 2 * (maxOutput ?? 0));
    this.capabilities = {
      toolCalls,
      takesGrammar: facts.takesGrammar ?? false,
      limitField: null,
      omitted: [],
      context: context ?? Math.min(MAX_CONTEXT, facts.context ?? guess),
      maxOutput: maxOutput ?? DEFAULT_OUTPUT + this.thinkingBudget,
    };
    const name = createHash("sha256").update(`${endpoint.baseUrl} ${endpoint.id} ${endpoint.key}`).digest("hex");
    this.gate = { name: name.slice(0, 12), rpm, tpm, concurrency };
  }

  get name(): string {
    return this.endpoint.name;
  }

  get maxOutput(): number {
    const { context, maxOutput } = this.capabilities;
    return Math.min(maxOutput, Math.floor(context / (this.endpoint.profile.maxOutput === undefined ? 4 : 2)));
  }

  /** The most that a request may hold, in estimated tokens. */
  get room(): number {
    const room = ((this.capabilities.context - this.maxOutput) * FILL) / Math.min(this.scale, 2);
    return Math.floor(Math.min(this.ceiling, room));
  }

  /** What a request of `estimate` tokens could cost, with the usual limit on its reply and with the lowest. */
  quote(estimate: number): Quote {
    const input = Math.ceil(estimate * this.scale);
    const withOutput = (output: number) => this.charge({ input, output, cached: 0, written: input }, true);
    const most = withOutput(this.maxOutput);
    return { most, least: withOutput(Math.min(this.maxOutput, MIN_OUTPUT + this.thinkingBudget)) };
  }

  charge(usage: Usage, estimated: boolean): Spending {
    const { written: _, ...tokens } = usage;
    const { cost } = this.endpoint;
    return { tokens, usd: cost?.(usage) ?? 0, unpriced: cost === null, estimated };
  }

  /** Records that the model answered a turn of `estimate` tokens, which it counted as `counted`. */
  async recordAccepted(estimate: number, counted: number | undefined): Promise<void> {
    this.largestAccepted = Math.max(this.largestAccepted, estimate);
    if (counted) this.scale = Math.max(1, counted / estimate);
    const { probeAgain } = this.facts;
    this.facts.probeAgain = undefined;
    const context = (await probeAgain?.())?.context;
    if (context) this.capabilities = { ...this.capabilities, context: Math.min(MAX_CONTEXT, context) };
  }

  /** Records that a request of `tokens`, including its reply, was too long. The message may state the real context. */
  recordOverflow(tokens: number, serverMessage: string): void {
    const stated = Number(/(?:context (?:length|size) (?:is |of |\()|tokens > )(\d{3,})/.exec(serverMessage)?.[1]);
    const context = stated < tokens ? stated : Math.floor(tokens * SHRINK);
    this.capabilities = { ...this.capabilities, context: Math.min(context, this.capabilities.context) };
  }

  /** Records that the model rejected a request of `estimate` tokens for no known reason, and accepted a shorter one. */
  recordRejected(estimate: number): void {
    const isGuess = this.facts.context === undefined && this.endpoint.profile.context === undefined;
    if (!isGuess || estimate <= Math.max(this.largestAccepted, MIN_CEILING)) return;
    this.ceiling = Math.min(this.ceiling, estimate * SHRINK);
  }

  /** Anthropic requires the limit on a reply to be higher than this. */
  private get thinkingBudget(): number {
    return Number(Object(this.endpoint.params.thinking).budget_tokens) || 0;
  }
}
