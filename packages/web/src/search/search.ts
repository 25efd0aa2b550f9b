import { messageOf, oneLine } from "@roslin/base";
import type { SearchHit, SearchProviderName, WebResult, WebSpec } from "@roslin/protocol";
import type { Env } from "@roslin/system";
import { withDeadline } from "../deadline.ts";
import { readUpTo, userAgent } from "../download.ts";
import { google, perplexity, searxng } from "./apis.ts";
import { duckduckgo } from "./duckduckgo.ts";
import { MOST_HITS, type SearchProvider } from "./provider.ts";

/** With none named, the first that has its variables is used. */
const PROVIDERS: Record<SearchProviderName, SearchProvider> = { searxng, google, perplexity, duckduckgo };
const LIMITS = { timeMs: 20_000, bytes: 1024 * 1024 };

/** The service is the user's choice and no model's, so its address does not go before the guard. */
export async function search(
  query: string,
  spec: WebSpec,
  env: Env,
  signal: AbortSignal,
): Promise<WebResult<{ hits: SearchHit[] }>> {
  const lacking = ({ needs }: SearchProvider) =>
    needs.filter((name) => !env[name] && !(spec.searchUrl && name.endsWith("_URL")));
  const names = Object.keys(PROVIDERS) as SearchProviderName[];
  const name = spec.search ?? names.find((each) => lacking(PROVIDERS[each]).length === 0) ?? "duckduckgo";
  const provider = PROVIDERS[name];
  try {
    if (lacking(provider).length > 0) throw new Error(`the user has to set ${lacking(provider).join(" and ")}`);
    const request = provider.request(query, (spec.searchUrl ?? provider.usualUrl(env)).replace(/\/+$/, ""), env);
    request.headers.set("user-agent", userAgent());
    const hits = await withDeadline(LIMITS.timeMs, signal, async (limited) => {
      const response = await fetch(request, { signal: limited });
      return provider.read(
        response.status,
        response.body ? (await readUpTo(response.body, LIMITS.bytes)).body.toString() : "",
      );
    });
    const tidy = ({ title, url, snippet }: SearchHit) => ({
      title: oneLine(title, 150),
      url: oneLine(url, 1000),
      snippet: oneLine(snippet, 400),
    });
    return {
      type: "found",
      hits: hits
        .filter(({ url }) => /^https?:/.test(url))
        .slice(0, MOST_HITS)
        .map(tidy),
    };
  } catch (error) {
    return { type: "failed", why: `${name}: ${messageOf((error as Error).cause ?? error)}` };
  }
}
