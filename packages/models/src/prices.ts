import type { ModelProfile, Price, Usage } from "@roslin/protocol";

export interface Listing {
  cost: ((usage: Usage) => number) | null;
  context: number | undefined;
}

const FREE: Price = { input: 0, output: 0 };

/** A model's price and window, from its profile or else from the data that the price library ships. */
export async function priceListing({ provider, id = "", price }: ModelProfile): Promise<Listing> {
  if (provider === "local" || provider === "ollama") return { cost: costAt(price ?? FREE), context: undefined };
  const { calcPrice } = await import("@pydantic/genai-prices");
  // The library works out each request, because a rate can depend on the request's size or on the time of day.
  const quote = ({ input, output, cached, written }: Usage) => {
    const usage = {
      input_tokens: input,
      output_tokens: output,
      cache_read_tokens: cached,
      cache_write_tokens: written,
    };
    return calcPrice(usage, id, { providerId: provider });
  };
  const listed = quote({ input: 1, output: 1, cached: 0, written: 0 });
  const cost = price ? costAt(price) : listed && ((usage: Usage) => quote(usage)?.total_price ?? 0);
  return { cost, context: listed?.model.context_window };
}

function costAt({ input, output, cached = input, cacheWrite = input }: Price): (usage: Usage) => number {
  return (usage) => {
    const fresh = usage.input - usage.cached - usage.written;
    return (fresh * input + usage.cached * cached + usage.written * cacheWrite + usage.output * output) / 1e6;
  };
}
