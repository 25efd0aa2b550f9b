import type { Env } from "./home.ts";
import { secretsIn } from "./secrets.ts";

/** `${NAME}`, `${env:NAME}` or `${NAME:-default}`, in the settings of an MCP server or a model's headers. */
export const VARIABLE_REFERENCE = /\$\{(?:env:)?(\w+)(?::-([^}]*))?\}/g;

export function variablesIn(settings: unknown): string[] {
  return [...(JSON.stringify(settings) ?? "").matchAll(VARIABLE_REFERENCE)].map(([, name = ""]) => name);
}

/** Fills in the variables of the setting named `field`. `unset` names one that has no value. */
export function fillVariables(typed: string, field: string, env: Env) {
  const secrets: string[] = [];
  let unset: string | undefined;
  const text = typed.replace(VARIABLE_REFERENCE, (_match, name: string, otherwise?: string) => {
    const value = env[name] || otherwise;
    if (value === undefined) unset ??= name;
    else secrets.push(...secretsIn({ [name]: value, [field]: value }));
    return value ?? "";
  });
  return { text, secrets: [...secrets, ...secretsIn({ [field]: text })], unset: unset as string | undefined };
}
