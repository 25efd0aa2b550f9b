import {
  type ModelProfile,
  modelName,
  PROVIDERS,
  type ProviderName,
  parseModelName,
  RoslinError,
} from "@roslin/protocol";
import { adapterFor, type Endpoint } from "./endpoint.ts";
import { classify } from "./errors.ts";
import { PRESETS } from "./providers.ts";

const DEFAULT_MAX_OUTPUT = 8192;
const LIST_TIMEOUT_MS = 10_000;
const OLLAMA_TIMEOUT_MS = 1000;

export interface Keyring {
  env: Record<string, string | undefined>;
  /** Says where a variable was set. */
  sourceOf(name: string): string;
}

/** The endpoint for a profile, or for null whatever the environment offers. Null if there is no model to be had. */
export async function resolveModel(choice: ModelProfile | null, keyring: Keyring): Promise<Endpoint | null> {
  const profile = choice ?? (await discover(keyring));
  if (profile === null || profile.provider === "none") return null;
  const endpoint = describe({ ...profile, provider: profile.provider }, keyring);
  const id = endpoint.id || (await firstModel(endpoint));
  const pinned = { ...profile, id };
  return { ...endpoint, id, profile: pinned, name: modelName(pinned) };
}

async function discover({ env }: Keyring): Promise<ModelProfile | null> {
  if (env.ROSLIN_MODEL) return parseModelName(env.ROSLIN_MODEL);
  const provider = PROVIDERS.find((name) => env[PRESETS[name].keyEnv ?? ""]?.trim());
  if (provider) return { provider };
  if (env.OPENAI_BASE_URL) return { provider: "openai" };
  // Asked without the SDK, whose loading would slow every run that needs no model.
  const id = await fetch(`${baseUrlOf("ollama", env)}/models`, { signal: AbortSignal.timeout(OLLAMA_TIMEOUT_MS) })
    .then(async (response) =>
      firstChatModel(((await response.json()) as { data: { id: string }[] }).data.map((model) => model.id)),
    )
    .catch(() => undefined);
  return id ? { provider: "ollama", id } : null;
}

function describe(profile: ModelProfile & { provider: ProviderName }, { env, sourceOf }: Keyring): Endpoint {
  const preset = PRESETS[profile.provider];
  const baseUrl = profile.baseUrl ?? baseUrlOf(profile.provider, env);
  const official = baseUrl === preset.baseUrl;
  const keyEnv = profile.apiKeyEnv ?? preset.keyEnv;
  const key = (keyEnv && env[keyEnv]?.trim()) || null;
  if (keyEnv && key === null && (official || profile.apiKeyEnv)) {
    throw new RoslinError("setup", `${modelName(profile)} needs a key. Export ${keyEnv}, or add it to .env.`);
  }
  if (keyEnv && key !== null && !/^[\x21-\x7e]+$/.test(key)) {
    throw new RoslinError("setup", `${sourceOf(keyEnv)} holds a space or an unusual character. Copy the key again.`);
  }
  return {
    name: modelName(profile),
    profile,
    wire: preset.wire,
    id: profile.id ?? (official || preset.wire === "anthropic" ? preset.defaultId : undefined) ?? "",
    baseUrl,
    official,
    key,
    keySource: keyEnv && key !== null ? sourceOf(keyEnv) : `${keyEnv ?? "api_key_env"}, which is not set`,
    maxOutput: profile.maxOutput ?? DEFAULT_MAX_OUTPUT,
    params: profile.params ?? {},
    price: profile.price,
  };
}

function baseUrlOf(provider: ProviderName, env: Keyring["env"]): string {
  const { baseUrl, baseUrlEnv = "" } = PRESETS[provider];
  const typed = env[baseUrlEnv]?.trim().replace(/\/+$/, "");
  if (!typed) return baseUrl;
  // OLLAMA_HOST is usually a bare host, with or without a port.
  const bare = `http://${typed}${/:\d+$/.test(typed) ? "" : ":11434"}`;
  const url = provider === "ollama" ? `${(typed.includes("://") ? typed : bare).replace(/\/v1$/, "")}/v1` : typed;
  if (!/^https?:\/\//.test(url) || !URL.canParse(url)) {
    throw new RoslinError("setup", `${baseUrlEnv} is not a URL. It should look like ${baseUrl}.`);
  }
  return url;
}

async function firstModel(endpoint: Endpoint): Promise<string> {
  const adapter = await adapterFor(endpoint);
  const ids = await adapter.listModels(endpoint, AbortSignal.timeout(LIST_TIMEOUT_MS)).catch((error) => {
    const why = classify(error, endpoint, false).message;
    throw new RoslinError(
      "setup",
      `Cannot list the models at ${endpoint.baseUrl}: ${why}. Check the URL, or name a model.`,
    );
  });
  const id = firstChatModel(ids);
  if (!id)
    throw new RoslinError("setup", `${endpoint.baseUrl} lists no models. Load one there, or name it with --model.`);
  return id;
}

function firstChatModel(ids: string[]): string | undefined {
  return ids.find((id) => !id.includes("embed"));
}
