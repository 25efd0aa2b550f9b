import { oneLine } from "@roslin/base";
import * as z from "zod";
import { MAX_HITS, type SearchProvider } from "./provider.ts";

const text = z.string().catch("");
const errorBody = z.object({
  error: z.union([z.string(), z.object({ message: z.string() }).transform(({ message }) => message)]),
});

export const searxng: SearchProvider = {
  needs: ["SEARXNG_URL"],
  defaultUrl: (env) => env.SEARXNG_URL ?? "",
  request: (q, url) => ({
    url: `${url.replace(/\/search$/, "")}/search?${new URLSearchParams({ q, format: "json" })}`,
  }),
  read(status, body) {
    if (status === 403) throw new Error('it answered 403. Add "json" to search.formats in its settings.yml');
    const shape = z.object({
      results: z.array(z.object({ title: text, url: text, content: text })),
      unresponsive_engines: z.array(z.array(z.unknown())).catch([]),
    });
    const { results, unresponsive_engines: silent } = parse(shape, status, body);
    if (results.length === 0 && silent.length > 0)
      throw new Error(`its engines did not answer: ${silent.map((engine) => engine.join(": ")).join(", ")}`);
    return results.map(({ content, ...hit }) => ({ ...hit, snippet: content }));
  },
};

export const perplexity: SearchProvider = {
  needs: ["PERPLEXITY_API_KEY"],
  defaultUrl: () => "https://api.perplexity.ai",
  request: (query, url, env) => ({
    url: `${url}/search`,
    headers: { authorization: `Bearer ${env.PERPLEXITY_API_KEY?.trim()}`, "content-type": "application/json" },
    body: JSON.stringify({ query, max_results: MAX_HITS }),
  }),
  read: (status, body) =>
    parse(z.object({ results: z.array(z.object({ title: text, url: text, snippet: text })) }), status, body).results,
};

function parse<T>(shape: z.ZodType<T>, status: number, body: string): T {
  let json: unknown;
  try {
    json = JSON.parse(body);
  } catch {
    // The body may be a gateway's error page, in which case the status is reported.
  }
  const detail = errorBody.safeParse(json).data?.error;
  if (status !== 200) throw new Error(`it answered ${status}${detail ? `: ${oneLine(detail, 300)}` : ""}`);
  const { data } = shape.safeParse(json);
  if (data === undefined) throw new Error("its answer is not the JSON that it documents");
  return data;
}
