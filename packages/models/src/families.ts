/** What a model's id says about it. Gateways and clouds put their own prefixes and suffixes around the maker's id. */
export type Family =
  | { maker: "anthropic"; line: string; version: number }
  /** One of OpenAI's reasoning models. The o-series counts as version 0. */
  | { maker: "openai"; version: number }
  | { maker: "google"; version: number }
  | { maker: "other"; reasons: boolean };

const CLAUDE = /(?:^|[/.:])claude-(?:([a-z]+)-)?(\d+)(?:[-.](\d)(?!\d))?/;
const GPT = /(?:^|[/.])(?:o[1-9](?:-|$)|gpt-([5-9](?:\.\d+)?)(?!.*chat))/;
const GEMINI = /(?:^|[/.:])gemini-(\d+(?:\.\d+)?)/;
const OTHER_REASONERS = /deepseek|glm-|grok-|kimi|magistral|minimax|thinking/;

export function familyOf(anyCase: string): Family {
  const id = anyCase.toLowerCase();
  const [claude, gpt, gemini] = [CLAUDE.exec(id), GPT.exec(id), GEMINI.exec(id)];
  if (claude) return { maker: "anthropic", line: claude[1] ?? "", version: Number(`${claude[2]}.${claude[3] ?? 0}`) };
  if (gpt) return { maker: "openai", version: Number(gpt[1] ?? 0) };
  if (gemini) return { maker: "google", version: Number(gemini[1]) };
  return { maker: "other", reasons: OTHER_REASONERS.test(id) };
}

/**
 * The usual limit on a reply of a model that reasons within that limit, or null for another model. Anthropic advises
 * about 64,000 tokens, and OpenAI at least 25,000.
 */
export function reasoningRoom(family: Family): number | null {
  switch (family.maker) {
    case "anthropic":
      if (family.version < 4) return null;
      return family.line === "opus" && family.version < 4.5 ? 32_000 : 64_000;
    case "openai":
      return 32_000;
    case "google":
      return family.version >= 2.5 ? 32_000 : null;
    case "other":
      return family.reasons ? 32_000 : null;
  }
}
