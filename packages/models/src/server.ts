import { RoslinError } from "@roslin/base";
import { type ModelProfile, modelName } from "@roslin/protocol";
import { areKeysOfDotenv, type Env, fillVariables, requireTrusted, sourceOf, variablesIn } from "@roslin/system";
import type { Endpoint } from "./endpoint.ts";
import { type HostedProvider, PRESETS } from "./providers.ts";

export type Server = Pick<Endpoint, "baseUrl" | "key" | "keySource" | "headers" | "secrets">;

export function serverOf(profile: ModelProfile, provider: HostedProvider, env: Env): Server {
  const preset = PRESETS[provider];
  const given = profile.baseUrl ?? baseUrlOf(provider, env);
  const baseUrl = provider === "azure" ? azureUrl(given, profile) : given;
  const keyEnv = profile.apiKeyEnv ?? preset.keyEnv;
  const key = (keyEnv && env[keyEnv]?.trim()) || null;
  const sent = [...(keyEnv ? [keyEnv] : []), ...variablesIn(profile.headers)];
  if (!profile.baseUrl && !areKeysOfDotenv(env, sent)) requireTrusted(env, [preset.baseUrlEnv ?? ""]);

  const { headers, secrets } = headersOf(profile, env);
  const needsKey = baseUrl === preset.baseUrl || profile.apiKeyEnv || (provider === "azure" && !profile.headers);
  if (keyEnv && key === null && needsKey)
    throw new RoslinError("setup", `${modelName(profile)} needs a key. Export ${keyEnv}, or add it to .env.`);
  if (!keyEnv || key === null)
    return { baseUrl, key, keySource: `${keyEnv ?? "api_key_env"}, which is not set`, headers, secrets };
  const keySource = sourceOf(keyEnv, env);
  if (!/^[\x21-\x7e]+$/.test(key))
    throw new RoslinError("setup", `${keySource} holds a space or an unusual character. Copy the key again.`);
  return {
    baseUrl,
    key,
    keySource,
    secrets,
    headers: { ...(preset.keyHeader && { [preset.keyHeader]: key }), ...headers },
  };
}

function headersOf(profile: ModelProfile, env: Env): Pick<Server, "headers" | "secrets"> {
  const headers: Record<string, string> = {};
  const secrets: string[] = [];
  for (const [name, typed] of Object.entries(profile.headers ?? {})) {
    const refuse = (why: string) => new RoslinError("setup", `The header ${name} of ${modelName(profile)} ${why}.`);
    const { text, ...found } = fillVariables(typed, name, env);
    if (found.unset) throw refuse(`needs ${found.unset}. Export it, or add it to .env`);
    if (!/^[\t\x20-\x7e]*$/.test(text.trim()))
      throw refuse("holds a line break or an unusual character. Copy it again");
    headers[name.toLowerCase()] = text.trim();
    secrets.push(...found.secrets);
  }
  return { headers, secrets };
}

/** The portal shows a resource's bare address, or the whole URL of one deployment. Both lead to the same API. */
function azureUrl(typed: string, profile: ModelProfile): string {
  if (!typed) {
    const fix = "Export AZURE_OPENAI_ENDPOINT, such as https://NAME.openai.azure.com, or pass --base-url";
    throw new RoslinError("setup", `${modelName(profile)} needs the address of your resource. ${fix}.`);
  }
  const { origin, pathname } = new URL(typed);
  const path = pathname.replace(/\/openai(\/.*)?$|\/$/, "");
  return path.endsWith("/v1") ? origin + path : `${origin}${path}/openai/v1`;
}

export function baseUrlOf(provider: HostedProvider, env: Env): string {
  const { baseUrl, baseUrlEnv = "" } = PRESETS[provider];
  const typed = env[baseUrlEnv]?.trim().replace(/\/+$/, "");
  if (!typed) return baseUrl;
  // OLLAMA_HOST is usually a bare host, with or without a port.
  const bare = `http://${typed}${/:\d+$/.test(typed) ? "" : ":11434"}`;
  const url = provider === "ollama" ? `${(typed.includes("://") ? typed : bare).replace(/\/v1$/, "")}/v1` : typed;
  if (!/^https?:\/\//.test(url) || !URL.canParse(url)) {
    throw new RoslinError(
      "setup",
      `${baseUrlEnv} is not a URL. It should look like ${baseUrl || "https://NAME.openai.azure.com"}.`,
    );
  }
  return url;
}
