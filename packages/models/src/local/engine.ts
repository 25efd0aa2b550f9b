import { availableParallelism } from "node:os";
import { pathToFileURL } from "node:url";
import type { Usage } from "@roslin/protocol";
import type { ChatItem, ChatWrapper, Llama, LlamaLibrary, LlamaModel, Sampling, Sequence } from "./llama.ts";

/** Between batches the engine shows that it is alive, and can be interrupted. */
const BATCH_TOKENS = 128;

export interface LoadRequest {
  runtime: string;
  weights: string;
  /** The largest context to allocate. */
  context: number;
}

export interface Generation {
  chat: ChatItem[];
  /** A GBNF grammar, or null for an unconstrained reply. */
  grammar: string | null;
  maxOutput: number;
  sampling: Sampling;
}

export type Generated = { type: "reply"; text: string; isCut: boolean; usage: Usage } | { type: "overflow" };

/** What a worker asks of the process that runs its local model. */
export interface EngineControl {
  load(request: LoadRequest): { context: number };
  generate(request: Generation & { id: number }): Generated;
  cancel(request: { id: number }): null;
}

/** A model in this process's memory. It writes one reply at a time. */
export class Engine {
  private constructor(
    private readonly library: LlamaLibrary,
    private readonly llama: Llama,
    private readonly model: LlamaModel,
    private readonly template: ChatWrapper,
    private readonly sequence: Sequence,
    readonly context: number,
  ) {}

  static async load({ runtime, weights, context: maxContext }: LoadRequest): Promise<Engine> {
    const library: LlamaLibrary = await import(pathToFileURL(runtime).href);
    // The library's default is at least four threads, which on fewer cores only wait for each other.
    const maxThreads = availableParallelism() < 4 ? availableParallelism() : undefined;
    const llama = await library.getLlama({ build: "never", skipDownload: true, progressLogs: false, maxThreads });
    const model = await llama.loadModel({ modelPath: weights });
    const context = await model.createContext({ contextSize: { max: Math.min(maxContext, model.trainContextSize) } });
    const template = library.resolveChatWrapper(model);
    return new Engine(library, llama, model, template, context.getSequence(), context.contextSize);
  }

  async generate({ chat, grammar, maxOutput, sampling }: Generation, tick: () => void): Promise<Generated> {
    const { model, sequence } = this;
    const chatHistory: ChatItem[] = [...chat, { type: "model", response: [] }];
    const prompt = this.template.generateContextState({ chatHistory }).contextText.tokenize(model.tokenizer);
    // The library starts with the model's first token, even when the chat template does so too.
    if (prompt[0] === model.tokens.bos && prompt[1] === model.tokens.bos) prompt.shift();
    // The library would make room by forgetting the start of the prompt.
    if (prompt.length + maxOutput >= this.context) return { type: "overflow" };

    await sequence.adaptStateToTokens(prompt.slice(0, -1), false);
    const cached = sequence.nextTokenIndex;
    let at = cached;
    for (; prompt.length - at > BATCH_TOKENS; at += BATCH_TOKENS) {
      await sequence.evaluateWithoutGeneratingNewTokens(prompt.slice(at, at + BATCH_TOKENS));
      tick();
    }
    const grammarEvaluationState =
      grammar === null
        ? undefined
        : new this.library.LlamaGrammarEvaluationState({ model, grammar: await this.llama.createGrammar({ grammar }) });
    const tokens: number[] = [];
    for await (const token of sequence.evaluate(prompt.slice(at), { ...sampling, grammarEvaluationState })) {
      tick();
      if (tokens.push(token) === maxOutput) break;
    }
    const usage = { input: prompt.length, output: tokens.length, cached, written: 0 };
    return { type: "reply", text: model.detokenize(tokens), isCut: tokens.length === maxOutput, usage };
  }
}
