import { createHash } from "node:crypto";
import type { GateSettings, Quote, Spending, Usage } from "@roslin/protocol";
import type { Adapter, Endpoint, Manners } from "./endpoint.ts";
import type { Facts } from "./survey.ts";

const USUAL_OUTPUT = 8192;
/** A reply that is held to less than this is likely to be cut off, and so wasted. */
const LEAST_OUTPUT = 1024;
/** Unless a profile asks for more. Every step pays for its whole history, and some rates double from here. */
const LARGEST_CONTEXT = 200_000;
/** Of the window that is left beside the reply, the share to fill. The rest is for the error of the estimate. */
const FILL = 0.9;
const SHRINK = 0.8;
/** A refusal in unknown words is taken as a lasting limit only from this size up. */
const LEAST_CEILING = 2500;

interface Known extends Facts {
  guessedContext?: number;
  /** To be asked after the first reply. */
  askAgain?: () => Promise<Facts>;
}

/** An endpoint, and what one worker has learnt about it. All of the worker's clones share this. */
export class Model {
  manners: Manners;
  readonly gate: GateSettings;
  hasAnswered = false;
  /** Until then it is passed over, by a clone that has another model to go to. */
  restsUntilMs = 0;
  /** The server's count of input tokens, over our estimate. */
  private scale = 1;
  private largestTaken = 0;
  private ceiling = Infinity;

  constructor(
    readonly endpoint: Endpoint,
    readonly adapter: () => Promise<Adapter>,
    private readonly known: Known,
  ) {
    const {
      context,
      maxOutput,
      toolCalls = known.ignoresTools ? "text" : "native",
      rpm,
      tpm,
      concurrency,
    } = endpoint.profile;
    const guess = Math.max(known.guessedContext ?? 0, 2 * (maxOutput ?? 0));
    this.manners = {
      toolCalls,
      takesGrammar: known.takesGrammar ?? false,
      limitField: null,
      omitted: [],
      context: context ?? Math.min(LARGEST_CONTEXT, known.context ?? guess),
      maxOutput: maxOutput ?? USUAL_OUTPUT + this.thinkingBudget,
    };
    const name = createHash("sha256").update(`${endpoint.baseUrl} ${endpoint.id} ${endpoint.key}`).digest("hex");
    this.gate = { name: name.slice(0, 12), rpm, tpm, concurrency };
  }

  get name(): string {
    return this.endpoint.name;
  }

  get maxOutput(): number {
    const { context, maxOutput } = this.manners;
    return Math.min(maxOutput, Math.floor(context / (this.endpoint.profile.maxOutput === undefined ? 4 : 2)));
  }

  /** The most that a request may hold, in estimated tokens. */
  get room(): number {
    const room = ((this.manners.context - this.maxOutput) * FILL) / Math.min(this.scale, 2);
    return Math.floor(Math.min(this.ceiling, room));
  }

  quote(estimate: number): Quote {
    const input = Math.ceil(estimate * this.scale);
    const withOutput = (output: number) => this.charge({ input, output, cached: 0, written: input }, true);
    const most = withOutput(this.maxOutput);
    return { most, least: withOutput(Math.min(this.maxOutput, LEAST_OUTPUT + this.thinkingBudget)) };
  }

  charge(usage: Usage, estimated: boolean): Spending {
    const { written: _, ...tokens } = usage;
    const { cost } = this.endpoint;
    return { tokens, usd: cost?.(usage) ?? 0, unpriced: cost === null, estimated };
  }

  /** It has answered a turn of `estimate` tokens, which it counted as `counted`. */
  async took(estimate: number, counted: number | undefined): Promise<void> {
    this.largestTaken = Math.max(this.largestTaken, estimate);
    if (counted) this.scale = Math.max(1, counted / estimate);
    const { askAgain } = this.known;
    this.known.askAgain = undefined;
    const context = (await askAgain?.())?.context;
    if (context) this.manners = { ...this.manners, context: Math.min(LARGEST_CONTEXT, context) };
  }

  /** It has said that a request of `tokens`, its reply included, was too long. `said` may hold the real window. */
  overflowed(tokens: number, said: string): void {
    const stated = Number(/(?:context (?:length|size) (?:is |of |\()|tokens > )(\d{3,})/.exec(said)?.[1]);
    const context = stated < tokens ? stated : Math.floor(tokens * SHRINK);
    this.manners = { ...this.manners, context: Math.min(context, this.manners.context) };
  }

  /** It refused a request of `estimate` tokens in unknown words, and then took a shorter one. */
  balkedAt(estimate: number): void {
    const isGuess = this.known.context === undefined && this.endpoint.profile.context === undefined;
    if (!isGuess || estimate <= Math.max(this.largestTaken, LEAST_CEILING)) return;
    this.ceiling = Math.min(this.ceiling, estimate * SHRINK);
  }

  /** Anthropic refuses a limit on the reply that is not above this. */
  private get thinkingBudget(): number {
    return Number(Object(this.endpoint.params.thinking).budget_tokens) || 0;
  }
}
