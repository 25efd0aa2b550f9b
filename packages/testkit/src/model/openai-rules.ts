import { Refusal, requireThat } from "./script.ts";

/** The version of one of OpenAI's GPT models, or NaN for any other model. */
export function gptVersion(model: string): number {
  return Number(/^gpt-(\d+(?:\.\d+)?)/.exec(model)?.[1]);
}

/** What OpenAI's models accept of `effort`, in either protocol. */
export function requireValidEffort(model: string, effort: string | undefined, temperature: unknown): void {
  const version = gptVersion(model);
  if (effort === undefined || Number.isNaN(version)) return;
  if (version < 5) throw new Refusal("Unsupported parameter: 'reasoning.effort' is not supported with this model.");
  const levels = [
    version < 5.1 ? "minimal" : "none",
    "low",
    "medium",
    "high",
    version >= 5.2 && "xhigh",
    version >= 5.6 && "max",
  ];
  if (!levels.includes(effort))
    throw new Refusal(
      `Unsupported value: 'reasoning.effort' does not support '${effort}' with this model.`,
      "unsupported_value",
    );
  requireThat(effort === "none" || temperature === undefined, "'temperature' is not supported with this model");
}
