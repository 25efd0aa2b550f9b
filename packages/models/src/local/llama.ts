/** The part of node-llama-cpp that is used here. It is fetched on first use, so its own types are not available. */
export interface LlamaLibrary {
  getLlama(options: { build: "never"; skipDownload: true; progressLogs: false; maxThreads?: number }): Promise<Llama>;
  resolveChatWrapper(model: LlamaModel): ChatWrapper;
  LlamaGrammarEvaluationState: new (options: { model: LlamaModel; grammar: unknown }) => unknown;
}

export interface Llama {
  loadModel(options: { modelPath: string }): Promise<LlamaModel>;
  createGrammar(options: { grammar: string }): Promise<unknown>;
}

export interface LlamaModel {
  trainContextSize: number;
  tokens: { bos: number | null };
  tokenizer: unknown;
  detokenize(tokens: number[]): string;
  createContext(options: { contextSize: { max: number } }): Promise<{ contextSize: number; getSequence(): Sequence }>;
}

export type ChatItem = { type: "system" | "user"; text: string } | { type: "model"; response: string[] };

export interface ChatWrapper {
  generateContextState(options: { chatHistory: ChatItem[] }): {
    contextText: { tokenize(tokenizer: unknown): number[] };
  };
}

export interface Sampling {
  temperature?: number;
  topP?: number;
  topK?: number;
  minP?: number;
  seed?: number;
}

/** The tokens that the model has read, which are kept from request to request. */
export interface Sequence {
  nextTokenIndex: number;
  adaptStateToTokens(tokens: number[], allowShift: false): Promise<void>;
  evaluateWithoutGeneratingNewTokens(tokens: number[]): Promise<void>;
  evaluate(tokens: number[], options: Sampling & { grammarEvaluationState: unknown }): AsyncIterable<number>;
}
