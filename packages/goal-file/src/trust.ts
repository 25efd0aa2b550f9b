import { isObject } from "@roslin/base";
import { areKeysOfDotenv, type Env, isSecretName, requireTrusted } from "@roslin/system";
import { keysWhere } from "./keys.ts";

const HARMLESS_KEYS = keysWhere(({ isHarmless }) => isHarmless);

/** Throws `untrusted` if a placeholder lets an untrusted `.env` choose where data goes, or what runs unsandboxed. */
export function requireTrustedPlaceholders(top: unknown, env: Env, overridden: string[]): void {
  if (!isObject(top)) return;
  const { vars, clones, models, ...lead } = top;
  const variablesIn = (value: unknown, follow = true): string[] =>
    [...(JSON.stringify(value) ?? "").matchAll(/(?<!\$)\$\{\{\s*(env|vars)\.(\w+)\s*\}\}/g)].flatMap(
      ([, source, name = ""]) => {
        if (source === "env") return name;
        return follow && isObject(vars) && !overridden.includes(name) ? variablesIn(vars[name], false) : [];
      },
    );

  const sensitive = (entry: unknown): string[] =>
    Object.entries(isObject(entry) ? entry : {}).flatMap(([key, value]) => {
      if (HARMLESS_KEYS.includes(key) || (key === "each" && Array.isArray(isObject(value) ? value.items : value)))
        return [];
      if (key === "template" && isObject(value)) return sensitive(value);
      const names = variablesIn(key === "sandbox" && isObject(value) ? { ...value, env: undefined } : value);
      return key === "mcp" ? names.filter((name) => !isSecretName(name)) : names;
    });
  const addresses = (profile: unknown): string[] => {
    const { base_url, api_key_env, provider = "openai", id } = isObject(profile) ? profile : {};
    const key = String(api_key_env ?? `${provider}_API_KEY`).toUpperCase();
    return variablesIn([
      api_key_env,
      provider,
      provider === "local" ? id : "",
      areKeysOfDotenv(env, [key]) ? "" : base_url,
    ]);
  };
  const all = (map: unknown) => Object.values(isObject(map) ? map : {});
  requireTrusted(env, [...[lead, ...all(clones)].flatMap(sensitive), ...all(models).flatMap(addresses)]);
}
