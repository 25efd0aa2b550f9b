import type { ProviderName } from "@roslin/protocol";
import type { AdapterName, Endpoint } from "./endpoint.ts";

export type HostedProvider = Exclude<ProviderName, "local">;

export interface Provider {
  adapter: AdapterName;
  /** Its servers speak both of OpenAI's protocols. */
  hasBothApis?: boolean;
  /** Empty if each customer has an address of their own. */
  baseUrl: string;
  /** The variable that overrides `baseUrl`. */
  baseUrlEnv?: string;
  /** Unset if it needs no key. */
  keyEnv?: string;
  /** A header that holds the key too, for the servers that do not read `Authorization`. */
  keyHeader?: string;
  /** If unset, the first model that the server lists is used. */
  defaultId?: string;
  /** The context to assume when neither the server nor the price library states one. */
  context: number;
}

/** The window that is assumed of a server that only imitates a provider. */
export const UNKNOWN_CONTEXT = 32_768;

/** Each default id is the newest of its class that both the provider's SDK and the price library know. */
export const PRESETS: Record<HostedProvider, Provider> = {
  anthropic: {
    adapter: "anthropic",
    baseUrl: "https://api.anthropic.com",
    baseUrlEnv: "ANTHROPIC_BASE_URL",
    keyEnv: "ANTHROPIC_API_KEY",
    keyHeader: "x-api-key",
    defaultId: "claude-sonnet-5-5",
    context: 200_000,
  },
  openai: {
    adapter: "responses",
    hasBothApis: true,
    baseUrl: "https://api.openai.com/v1",
    baseUrlEnv: "OPENAI_BASE_URL",
    keyEnv: "OPENAI_API_KEY",
    defaultId: "gpt-5.6-terra",
    context: 128_000,
  },
  openrouter: {
    adapter: "chat",
    hasBothApis: true,
    baseUrl: "https://openrouter.ai/api/v1",
    keyEnv: "OPENROUTER_API_KEY",
    defaultId: "openrouter/auto",
    context: 128_000,
  },
  groq: {
    adapter: "chat",
    hasBothApis: true,
    baseUrl: "https://api.groq.com/openai/v1",
    keyEnv: "GROQ_API_KEY",
    defaultId: "openai/gpt-oss-120b",
    context: 128_000,
  },
  google: {
    adapter: "chat",
    baseUrl: "https://generativelanguage.googleapis.com/v1beta/openai",
    keyEnv: "GEMINI_API_KEY",
    defaultId: "gemini-3.8-flash",
    context: 1_000_000,
  },
  azure: {
    adapter: "responses",
    hasBothApis: true,
    baseUrl: "",
    baseUrlEnv: "AZURE_OPENAI_ENDPOINT",
    keyEnv: "AZURE_OPENAI_API_KEY",
    keyHeader: "api-key",
    context: 128_000,
  },
  // Ollama's smallest default. It drops the start of a longer prompt, and does not say so.
  ollama: {
    adapter: "chat",
    hasBothApis: true,
    baseUrl: "http://127.0.0.1:11434/v1",
    baseUrlEnv: "OLLAMA_HOST",
    context: 4096,
  },
};

export function isOpenRouter({ profile, baseUrl }: Pick<Endpoint, "profile" | "baseUrl">): boolean {
  return profile.provider === "openrouter" || baseUrl === PRESETS.openrouter.baseUrl;
}
