import * as z from "zod";
import { field, parseAnswer } from "./json.ts";
import type { SearchProvider } from "./provider.ts";

export const searxng: SearchProvider = {
  needs: ["SEARXNG_URL"],
  defaultUrl: (env) => env.SEARXNG_URL ?? "",
  request: (q, url) => ({
    url: `${url.replace(/\/search$/, "")}/search?${new URLSearchParams({ q, format: "json" })}`,
  }),
  read(status, body) {
    if (status === 403) throw new Error('it answered 403. Add "json" to search.formats in its settings.yml');
    const shape = z.object({
      results: z.array(z.object({ title: field, url: field, content: field })),
      unresponsive_engines: z.array(z.array(z.unknown())).catch([]),
    });
    const { results, unresponsive_engines: silent } = parseAnswer(shape, status, body);
    if (results.length === 0 && silent.length > 0)
      throw new Error(`its engines did not answer: ${silent.map((engine) => engine.join(": ")).join(", ")}`);
    return results.map(({ content, ...hit }) => ({ ...hit, snippet: content }));
  },
};
