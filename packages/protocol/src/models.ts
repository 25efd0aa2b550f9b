export const PROVIDERS = ["anthropic", "openai", "openrouter", "groq", "google", "azure", "ollama", "local"] as const;

export type ProviderName = (typeof PROVIDERS)[number];

/**
 * Small enough for a laptop with no GPU, under the Apache licence, and trained to call tools in the form we ask for.
 */
export const DEFAULT_LOCAL_MODEL = {
  id: "unsloth/Qwen3-4B-Instruct-2507-GGUF/Qwen3-4B-Instruct-2507-Q4_K_M.gguf",
  size: "2.5 GB",
};

export const EFFORTS = ["none", "low", "medium", "high", "max"] as const;

/** How much a model reasons before it answers. */
export type Effort = (typeof EFFORTS)[number];

/** Names a model and the variable that holds its key, never the key. */
export interface ModelProfile {
  provider: ProviderName | "none";
  /**
   * Unset takes the provider's default, or the first model that its server lists. For `local` it is the absolute path
   * of a file, or OWNER/REPOSITORY/FILE on the model hub.
   */
  id?: string;
  baseUrl?: string;
  apiKeyEnv?: string;
  api?: "chat" | "responses";
  toolCalls?: "native" | "text";
  context?: number;
  maxOutput?: number;
  effort?: Effort;
  /** Their values may hold `${NAME}`, for a variable of the worker. */
  headers?: Record<string, string>;
  params?: Record<string, unknown>;
  price?: Price;
  timeoutMs?: number;
  rpm?: number;
  tpm?: number;
  concurrency?: number;
  fallback?: ModelProfile[];
}

/** US dollars for a million tokens. */
export interface Price {
  input: number;
  output: number;
  cached?: number;
  cacheWrite?: number;
}
