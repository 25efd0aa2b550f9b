import { RoslinError } from "@roslin/base";
import { type ModelProfile, modelName } from "@roslin/protocol";
import { areKeysOfDotenv, type Env, requireTrusted, sourceOf } from "@roslin/system";
import type { Endpoint } from "./endpoint.ts";
import { type HostedProvider, PRESETS } from "./providers.ts";

export type Server = Pick<Endpoint, "baseUrl" | "key" | "keySource">;

export function serverOf(profile: ModelProfile, provider: HostedProvider, env: Env): Server {
  const preset = PRESETS[provider];
  const baseUrl = profile.baseUrl ?? baseUrlOf(provider, env);
  const keyEnv = profile.apiKeyEnv ?? preset.keyEnv;
  const key = (keyEnv && env[keyEnv]?.trim()) || null;
  if (!profile.baseUrl && !areKeysOfDotenv(env, keyEnv ? [keyEnv] : [])) requireTrusted(env, [preset.baseUrlEnv ?? ""]);
  if (keyEnv && key === null && (baseUrl === preset.baseUrl || profile.apiKeyEnv)) {
    throw new RoslinError("setup", `${modelName(profile)} needs a key. Export ${keyEnv}, or add it to .env.`);
  }
  if (!keyEnv || key === null) return { baseUrl, key, keySource: `${keyEnv ?? "api_key_env"}, which is not set` };
  if (/^[\x21-\x7e]+$/.test(key)) return { baseUrl, key, keySource: sourceOf(keyEnv, env) };
  throw new RoslinError("setup", `${sourceOf(keyEnv, env)} holds a space or an unusual character. Copy the key again.`);
}

export function baseUrlOf(provider: HostedProvider, env: Env): string {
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
