import type { ModelProfile, Price, Usage } from "@roslin/protocol";
import type { Pricing } from "./endpoint.ts";
import { familyOf } from "./families.ts";
import { isOpenRouter } from "./providers.ts";

export interface Listing {
  pricing: Pricing | null;
  context: number | undefined;
  /** The model whose price and context were taken, if this one is not listed. */
  standIn?: string;
}

const FREE: Price = { input: 0, output: 0 };
/** An hour in the cache costs twice the price of input, where five minutes cost 1.25 times it. */
const HOUR_PREMIUM = 2 / 1.25;

/** Published prices that the price library lacks. */
const UNLISTED: Record<string, Price> = {
  "claude-fable-5-2": { input: 8, output: 40, cached: 0.2, cacheWrite: 10 },
  "claude-mythos-5": { input: 10, output: 50, cached: 1, cacheWrite: 12.5 },
  "claude-mythos-5-1": { input: 10, output: 50, cached: 0.25, cacheWrite: 12.5 },
  "claude-mythos-5-2": { input: 8, output: 40, cached: 0.2, cacheWrite: 10 },
};
const UNLISTED_CONTEXT = 1_000_000;

/** OpenRouter reports what it has charged. Until it has, a model that is not listed is taken to be among the dearest. */
const DEAREST: Price = { input: 10, output: 50, cached: 1, cacheWrite: 12.5 };

/** A model's price and window, from its profile or else from the data that the price library ships. */
export async function priceListing(profile: ModelProfile, baseUrl = ""): Promise<Listing> {
  const { provider, price } = profile;
  if (provider === "local" || provider === "ollama") return { pricing: pricingAt(price ?? FREE), context: undefined };
  const listing = await findListing(profile, baseUrl);
  const isFree = isOpenRouter({ profile, baseUrl }) && /[:/]free$/.test(profile.id ?? "");
  if (price || isFree) return { pricing: pricingAt(price ?? FREE), context: listing?.context };
  const unlisted = isOpenRouter({ profile, baseUrl }) ? { ...pricingAt(DEAREST), isGuess: true } : null;
  return listing ?? { pricing: unlisted, context: undefined };
}

async function findListing({ provider, id = "" }: ModelProfile, baseUrl: string): Promise<Listing | null> {
  const { calcPrice } = await import("@pydantic/genai-prices");
  const find = (model: string, where: { providerApiUrl?: string; providerId?: string }): Listing | null => {
    // The library works out each request, because a rate can depend on the request's size or on the time of day.
    const quote = ({ input, output, cached, written, writtenForHour = 0 }: Usage) => {
      const cache = { cache_read_tokens: cached, cache_write_tokens: written, cache_write_1h_tokens: writtenForHour };
      return calcPrice({ input_tokens: input, output_tokens: output, ...cache }, model, where);
    };
    const listed = quote({ input: 1, output: 1, cached: 0, written: 0 });
    const cost = (usage: Usage) => quote(usage)?.total_price ?? 0;
    return listed && { pricing: { cost, isGuess: false }, context: listed.model.context_window };
  };
  const ofAnthropic = (model: string) => {
    const price = Object.hasOwn(UNLISTED, model) ? UNLISTED[model] : undefined;
    return price ? { pricing: pricingAt(price), context: UNLISTED_CONTEXT } : find(model, { providerId: "anthropic" });
  };
  const asGuess = (listing: Listing | null, standIn: string) =>
    listing?.pricing ? { ...listing, pricing: { ...listing.pricing, isGuess: true }, standIn } : null;

  const own =
    find(id, { providerApiUrl: baseUrl }) ??
    (provider === "anthropic" ? ofAnthropic(id) : find(id, { providerId: provider }));
  if (own) return own;
  const family = familyOf(id);
  // Open weights cost whatever their host asks, but a gateway charges about what a closed model's maker does.
  if (family.maker === "other") return null;
  const bare = id.replace(/^.*\//, "");
  if (family.maker !== "anthropic") return asGuess(find(bare, { providerId: family.maker }), bare);
  for (let tenths = Math.round(family.version * 10); tenths >= 40; tenths--) {
    const earlier = `claude-${family.line}-${String(tenths / 10).replace(".", "-")}`;
    const listing = asGuess(ofAnthropic(earlier), earlier);
    if (listing) return listing;
  }
  return null;
}

function pricingAt({ input, output, cached = input, cacheWrite = input }: Price): Pricing {
  const cost = ({ writtenForHour = 0, ...usage }: Usage) => {
    const fresh = usage.input - usage.cached - usage.written;
    const written = usage.written + writtenForHour * (HOUR_PREMIUM - 1);
    return (fresh * input + usage.cached * cached + written * cacheWrite + usage.output * output) / 1e6;
  };
  return { cost, isGuess: false };
}
