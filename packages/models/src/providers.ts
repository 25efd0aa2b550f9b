import type { ProviderName } from "@roslin/protocol";
import type { AdapterName } from "./endpoint.ts";

export type HostedProvider = Exclude<ProviderName, "local">;

export interface Provider {
  adapter: AdapterName;
  baseUrl: string;
  /** The variable that overrides `baseUrl`. */
  baseUrlEnv?: string;
  /** Unset if it needs no key. */
  keyEnv?: string;
  /** If unset, the first model that the server lists is used. */
  defaultId?: string;
  /** The context to assume when neither the server nor the price library states one. */
  context: number;
}

/** The window that is assumed of a server that only imitates a provider. */
export const UNKNOWN_CONTEXT = 32_768;

/** With no model named, the first of these whose key is set is used. */
export const PRESETS: Record<HostedProvider, Provider> = {
  anthropic: {
    adapter: "anthropic",
    baseUrl: "https://api.anthropic.com",
    baseUrlEnv: "ANTHROPIC_BASE_URL",
    keyEnv: "ANTHROPIC_API_KEY",
    // The newest Sonnet that the price library knows, so that a `usd` limit works with nothing but a key.
    defaultId: "claude-sonnet-5-5",
    context: 200_000,
  },
  openai: {
    adapter: "responses",
    baseUrl: "https://api.openai.com/v1",
    baseUrlEnv: "OPENAI_BASE_URL",
    keyEnv: "OPENAI_API_KEY",
    defaultId: "gpt-5.4",
    context: 128_000,
  },
  openrouter: {
    adapter: "chat",
    baseUrl: "https://openrouter.ai/api/v1",
    keyEnv: "OPENROUTER_API_KEY",
    defaultId: "openrouter/auto",
    context: 128_000,
  },
  groq: {
    adapter: "chat",
    baseUrl: "https://api.groq.com/openai/v1",
    keyEnv: "GROQ_API_KEY",
    defaultId: "openai/gpt-oss-120b",
    context: 128_000,
  },
  // Ollama's smallest default. It drops the start of a longer prompt, and does not say so.
  ollama: { adapter: "chat", baseUrl: "http://127.0.0.1:11434/v1", baseUrlEnv: "OLLAMA_HOST", context: 4096 },
};
