import type { Call, Endpoint } from "../endpoint.ts";

/** `display: "updates"` returns what a model writes between its calls, and none of its reasoning. */
const UPDATES_BETA = "thinking-display-updates-2026-08-18";
/** Before version 4.6, a model thinks within a number of tokens. */
const BUDGETS: Record<string, number> = { low: 2048, medium: 8192, high: 16_384, xhigh: 32_000, max: 32_000 };
const MIN_BUDGET = 1024;

interface Thinking {
  fields: { thinking?: object; output_config?: object };
  headers: Record<string, string>;
  /** The text of the reply's thinking blocks is meant for the user. */
  isShown: boolean;
}

/** How a request asks Claude to think. The profile's `params` come before its effort. */
export function thinkingFor(
  { family, params, headers }: Endpoint,
  { effort, maxOutput, capabilities }: Call,
): Thinking {
  // A gateway's own name for a model most likely stands for a recent one.
  const { line, version } = family.maker === "anthropic" ? family : { line: "", version: 4.6 };
  const alwaysThinks = line === "fable" || line === "mythos" || (version >= 5.5 && line !== "haiku");
  const { omitted } = capabilities;

  let thinking: { type?: string; display?: string; budget_tokens?: number } | undefined;
  if (params.thinking) thinking = params.thinking;
  else if (omitted.includes("thinking")) thinking = undefined;
  else if (effort === "none" && !alwaysThinks) thinking = { type: "disabled" };
  else if (effort === "none" && line === "sonnet") thinking = { type: "between_tools" };
  else if (version >= 4.6) thinking = effort !== null || alwaysThinks ? { type: "adaptive" } : undefined;
  else if (effort !== null && maxOutput >= 2 * MIN_BUDGET)
    thinking = { type: "enabled", budget_tokens: Math.min(BUDGETS[effort] ?? MIN_BUDGET, budgetWithin(maxOutput)) };

  // These models put the words between their calls in thinking blocks, which are empty unless a display is asked for.
  const writesUpdates = (alwaysThinks || version >= 5.5) && thinking?.type === "adaptive" && !thinking.display;
  const display = writesUpdates && ["updates", "summarized"].find((each) => !omitted.includes(`display ${each}`));
  const isOff = thinking?.type === "disabled" || thinking?.type === "between_tools";
  const level = effort === "none" || effort === "minimal" ? "low" : effort;
  const hasLevel = level !== null && version >= 4.6 && !isOff;
  const betas = [headers["anthropic-beta"], UPDATES_BETA].filter(Boolean).join(",");
  return {
    fields: {
      ...(thinking && { thinking: { ...thinking, ...(display && { display }) } }),
      ...(hasLevel && { output_config: { effort: level, ...Object(params.output_config) } }),
    },
    headers: display === "updates" ? { "anthropic-beta": betas } : {},
    isShown: Boolean(display) || thinking?.type === "between_tools",
  };
}

/** A change of budget spoils the cache, so it does not follow each small change of the limit on a reply. */
function budgetWithin(maxOutput: number): number {
  return 2 ** Math.floor(Math.log2(maxOutput * 0.6));
}
