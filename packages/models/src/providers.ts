import type { ProviderName } from "@roslin/protocol";

export interface Provider {
  wire: "anthropic" | "chat";
  baseUrl: string;
  /** The variable that overrides `baseUrl`. */
  baseUrlEnv?: string;
  /** Unset if it needs no key. */
  keyEnv?: string;
  /** Unset takes the first model that the server lists. */
  defaultId?: string;
}

/** With no model named, the first of these whose key is set is used. */
export const PRESETS: Record<ProviderName, Provider> = {
  anthropic: {
    wire: "anthropic",
    baseUrl: "https://api.anthropic.com",
    baseUrlEnv: "ANTHROPIC_BASE_URL",
    keyEnv: "ANTHROPIC_API_KEY",
    defaultId: "claude-sonnet-5-6",
  },
  openai: {
    wire: "chat",
    baseUrl: "https://api.openai.com/v1",
    baseUrlEnv: "OPENAI_BASE_URL",
    keyEnv: "OPENAI_API_KEY",
    defaultId: "gpt-5.4",
  },
  openrouter: {
    wire: "chat",
    baseUrl: "https://openrouter.ai/api/v1",
    keyEnv: "OPENROUTER_API_KEY",
    defaultId: "openrouter/auto",
  },
  groq: {
    wire: "chat",
    baseUrl: "https://api.groq.com/openai/v1",
    keyEnv: "GROQ_API_KEY",
    defaultId: "openai/gpt-oss-120b",
  },
  ollama: { wire: "chat", baseUrl: "http://127.0.0.1:11434/v1", baseUrlEnv: "OLLAMA_HOST" },
};
