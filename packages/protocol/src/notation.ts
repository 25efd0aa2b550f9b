import { RoslinError, suggest } from "@roslin/base";
import { type ModelProfile, PROVIDERS } from "./models.ts";
import { type Personality, TRAITS } from "./spec.ts";

/** Reads `PROVIDER/ID`, the path of a GGUF file, or `none`. The id may hold slashes of its own. */
export function parseModelName(text: string): ModelProfile {
  if (text === "none") return { provider: "none" };
  const [head = "", ...rest] = text.split("/");
  const provider = PROVIDERS.find((name) => name === head.toLowerCase());
  const id = rest.join("/");
  if (provider) return id ? { provider, id } : { provider };
  if (/\.gguf$/i.test(text)) return { provider: "local", id: text };
  const fix = id ? suggest(head, PROVIDERS) : `The providers are ${PROVIDERS.join(", ")}.`;
  throw new RoslinError("bad_input", `"${text}" is not a model. Write PROVIDER/ID, as in openai/gpt-5.6-terra. ${fix}`);
}

export function modelName({ provider, id }: ModelProfile): string {
  if (id === undefined) return provider;
  return `${provider}/${provider === "local" ? id.replace(/^.*\/|\.gguf$/gi, "") : id}`;
}

/** Reads the five traits as "5,5,3,5,1". A 0 leaves its trait unset. */
export function parseTraits(text: string): Personality | undefined {
  if (text.trim() === "none") return {};
  const levels = text.trim().split(/\s*[,;]\s*|\s+/);
  if (levels.length !== TRAITS.length || !levels.every((level) => /^[0-5]$/.test(level))) return undefined;
  return Object.fromEntries(TRAITS.map((trait, at) => [trait, Number(levels[at])]).filter(([, level]) => level));
}
