import * as z from "zod";
import { field, parseAnswer } from "./json.ts";
import { MAX_HITS, type SearchProvider } from "./provider.ts";

export const perplexity: SearchProvider = {
  needs: ["PERPLEXITY_API_KEY"],
  defaultUrl: () => "https://api.perplexity.ai",
  request: (query, url, env) => ({
    url: `${url}/search`,
    headers: { authorization: `Bearer ${env.PERPLEXITY_API_KEY?.trim()}`, "content-type": "application/json" },
    body: JSON.stringify({ query, max_results: MAX_HITS }),
  }),
  read(status, body) {
    const shape = z.object({ results: z.array(z.object({ title: field, url: field, snippet: field })) });
    return parseAnswer(shape, status, body).results;
  },
};
