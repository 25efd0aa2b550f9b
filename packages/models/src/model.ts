import { createHash } from "node:crypto";
import { grouped } from "@roslin/base";
import type { GateSettings, ModelProtocol, Quote, Spending, Usage } from "@roslin/protocol";
import type { Correction } from "./corrections.ts";
import { type Adapter, type AdapterName, type Capabilities, type Endpoint, originOf } from "./endpoint.ts";
import { reasoningRoom } from "./families.ts";
import type { ServerFacts } from "./probe.ts";
import { type HostedProvider, PRESETS } from "./providers.ts";

/** Limits on a reply, in tokens. */
const OUTPUT = {
  /** With less, a reply is likely to be cut off, and so wasted. */
  least: 1024,
  /** For a model that does not reason. It is also the least that a reply gets of a budget that clones share. */
  plain: 8192,
  /** For a model of an unknown family whose profile sets an effort. */
  reasoning: 32_000,
  most: 128_000,
};
/** A profile's `context` can allow more. Every step pays for its whole history, and some prices double above this size. */
const MAX_INPUT = 200_000;
/** The share of the context, less the reply, that a request may fill. The rest allows for error in the estimate. */
const FILL = 0.9;
const SHRINK = 0.8;
/** An unexplained rejection is taken as a size limit only for a request of more tokens than this. */
const MIN_CEILING = 2500;

/** What is known of a model before its server is asked. */
interface Background {
  listedContext?: number;
  guessedContext?: number;
  /** The listed model whose price stands in for this one's. */
  standIn?: string;
  /** Asks the server. It returns null if that did not answer. */
  probe?: () => Promise<ServerFacts | null>;
}

interface QuoteOptions {
  /** The request asks to be cached for an hour. */
  mayIdle?: boolean;
  /** The limit at which the clone's reply was last cut off, or 0. */
  cutAt: number;
  /** About how many of its tokens the provider has cached. */
  cached: number;
  /** The request has a limit of its own on its reply. */
  atMost?: number;
}

/** An endpoint, and what one worker has learnt about it. All of the worker's clones share this. */
export class Model {
  capabilities: Capabilities;
  readonly gate: GateSettings;
  hasAnswered = false;
  /** The ratio of the server's count of input tokens to Roslin's estimate. */
  private scale = 1;
  private largestAccepted = 0;
  private ceiling = Infinity;
  private servedContext: number | undefined;
  private probing: Promise<void> | undefined;

  constructor(
    public endpoint: Endpoint,
    readonly loadAdapter: (name: AdapterName) => Promise<Adapter>,
    private readonly background: Background,
  ) {
    const { context, maxOutput, toolCalls = "native" } = endpoint.profile;
    const guess = Math.max(background.guessedContext ?? 0, 2 * (maxOutput ?? 0));
    this.capabilities = {
      toolCalls,
      takesGrammar: false,
      takesImages: true,
      limitField: null,
      omitted: [],
      refusedEfforts: [],
      refusedTools: [],
      context: context ?? background.listedContext ?? guess,
      maxOutput: maxOutput ?? OUTPUT.most,
    };
    this.gate = gateOf(endpoint);
  }

  get name(): string {
    return this.endpoint.name;
  }

  /** The protocols in which an agent can ask it, its own first. */
  get protocols(): ModelProtocol[] {
    const { adapter, profile } = this.endpoint;
    if (adapter === "local" || adapter === "anthropic") return adapter === "local" ? [] : ["messages"];
    const hasBoth = profile.api === undefined && PRESETS[profile.provider as HostedProvider].hasBothApis;
    return hasBoth ? [adapter, adapter === "chat" ? "responses" : "chat"] : [adapter];
  }

  get isPaid(): boolean {
    return this.costOf({ input: 1, output: 1, cached: 0, written: 0 }) > 0;
  }

  get hasCheaperCache(): boolean {
    const costWith = (cached: number) => this.costOf({ input: 1, output: 0, cached, written: 0 });
    return costWith(1) < costWith(0) || this.endpoint.adapter === "anthropic";
  }

  /** Asks the server about the model, until it has answered once. Ollama loads the model to do that. */
  ready(): Promise<void> {
    this.probing ??= (async () => {
      const facts = await this.background.probe?.();
      if (facts === null) this.probing = undefined;
      else if (facts) this.learn(facts);
    })();
    return this.probing;
  }

  /** What Roslin had to assume about the model, for the user to read. */
  get guesses(): string[] {
    const { name, profile } = this.endpoint;
    const { standIn } = this.background;
    const size = `${grouped(this.capabilities.context)} tokens`;
    const guesses: string[] = [];
    if (standIn)
      guesses.push(`${name} has no listed price, so it is charged as ${standIn}. A profile can set its "price"`);
    if (profile.provider === "ollama" && this.capabilities.context < (profile.context ?? 16_384))
      guesses.push(
        `Ollama gives ${name} a context of only ${size}. To raise it, set OLLAMA_CONTEXT_LENGTH for the Ollama server`,
      );
    else if (this.isContextGuessed)
      guesses.push(`the context of ${name} is unknown, and is taken as ${size}. A profile can set its "context"`);
    return guesses;
  }

  /** The usual limit on a reply. */
  get maxOutput(): number {
    const { context, maxOutput } = this.capabilities;
    const { family, profile } = this.endpoint;
    if (profile.maxOutput !== undefined) return Math.min(maxOutput, Math.floor(context / 2));
    const forReasoning =
      reasoningRoom(family) ?? (profile.effort && profile.effort !== "none" ? OUTPUT.reasoning : null);
    const usual = Math.max(forReasoning ?? 0, OUTPUT.plain + this.thinkingBudget);
    return Math.min(maxOutput, usual, Math.floor(context / (forReasoning ? 3 : 4)));
  }

  /** The most that a request may hold, in estimated tokens. */
  get room(): number {
    const input = Math.min(this.capabilities.context - this.maxOutput, this.endpoint.profile.context ?? MAX_INPUT);
    return Math.floor(Math.min(this.ceiling, (input * FILL) / Math.min(this.scale, 2)));
  }

  /** What a request of `estimate` tokens could cost, with the highest limit on its reply and with the lowest. */
  quote(estimate: number, { mayIdle, cutAt, cached, atMost = Infinity }: QuoteOptions): Quote {
    const input = Math.ceil(estimate * this.scale);
    const writtenForHour = mayIdle ? input : 0;
    const withOutput = (output: number) =>
      this.charge({ input, output, cached: 0, written: input, writtenForHour }, true);
    const { context, maxOutput } = this.capabilities;
    const raised = Math.min(2 * cutAt, maxOutput, Math.floor(context * FILL) - input);
    const most = Math.min(Math.max(this.maxOutput, raised), atMost);
    return {
      most: withOutput(most),
      least: withOutput(Math.min(most, OUTPUT.least + this.thinkingBudget)),
      minOutput: Math.min(most, Math.max(OUTPUT.plain + this.thinkingBudget, raised)),
      uncached:
        this.endpoint.adapter === "anthropic" ? Math.ceil(Math.max(0, estimate - cached) * this.scale) : undefined,
    };
  }

  /** A price in the profile comes before what the provider says that it charged. */
  charge(usage: Usage, estimated: boolean): Spending {
    const { pricing, profile } = this.endpoint;
    const tokens = { input: usage.input, output: usage.output, cached: usage.cached };
    if (usage.usd !== undefined && !profile.price) return { tokens, usd: usage.usd, unpriced: false, estimated };
    return { tokens, usd: this.costOf(usage), unpriced: !pricing, estimated: estimated || pricing?.isGuess === true };
  }

  correct({ change, adapter }: Correction): void {
    this.capabilities = { ...this.capabilities, ...change };
    if (adapter) this.endpoint = { ...this.endpoint, adapter, origin: originOf({ ...this.endpoint, adapter }) };
  }

  /** Records that the model answered a turn of `estimate` tokens, which it counted as `counted`. */
  recordAccepted(estimate: number, counted: number | undefined): void {
    this.largestAccepted = Math.max(this.largestAccepted, estimate);
    if (counted) this.scale = Math.max(1, counted / estimate);
  }

  /** Records that a request of `tokens`, including its reply, was too long. The message may state the real context. */
  recordOverflow(tokens: number, serverMessage: string): void {
    const stated = Number(/(?:context (?:length|size) (?:is |of |\()|tokens > )(\d{3,})/.exec(serverMessage)?.[1]);
    const context = stated < tokens ? stated : Math.floor(tokens * SHRINK);
    this.correct({ change: { context: Math.min(context, this.capabilities.context) } });
  }

  /** Records that the model rejected a request of `estimate` tokens for no known reason, and accepted a shorter one. */
  recordRejected(estimate: number): void {
    if (!this.isContextGuessed || estimate <= Math.max(this.largestAccepted, MIN_CEILING)) return;
    this.ceiling = Math.min(this.ceiling, estimate * SHRINK);
  }

  private learn({ context: served, ignoresTools, ignoresImages, takesGrammar = false }: ServerFacts): void {
    const {
      provider,
      context: stated,
      toolCalls = ignoresTools ? "text" : this.capabilities.toolCalls,
    } = this.endpoint.profile;
    this.servedContext = served;
    // Ollama drops the start of a prompt that is too long, and does not say so. Other servers refuse it.
    const context = provider === "ollama" && served ? Math.min(served, stated ?? served) : (stated ?? served);
    this.correct({ change: { toolCalls, takesGrammar, takesImages: !ignoresImages, ...(context && { context }) } });
  }

  private costOf(usage: Usage): number {
    return this.endpoint.pricing?.cost(usage) ?? 0;
  }

  private get isContextGuessed(): boolean {
    return (this.endpoint.profile.context ?? this.servedContext ?? this.background.listedContext) === undefined;
  }

  /** Anthropic requires the limit on a reply to be higher than this. */
  private get thinkingBudget(): number {
    return Number(Object(this.endpoint.params.thinking).budget_tokens) || 0;
  }
}

export function gateOf({
  baseUrl,
  id,
  key,
  profile,
}: Pick<Endpoint, "baseUrl" | "id" | "key" | "profile">): GateSettings {
  const { rpm, tpm, concurrency } = profile;
  const name = createHash("sha256").update(`${baseUrl} ${id} ${key}`).digest("hex");
  return { name: name.slice(0, 12), rpm, tpm, concurrency };
}
