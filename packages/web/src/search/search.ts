import { messageOf, oneLine } from "@roslin/base";
import type { SearchHit, SearchProviderName, WebResult, WebSpec } from "@roslin/protocol";
import { type Env, httpFetch } from "@roslin/system";
import { withDeadline } from "../deadline.ts";
import { readUpTo, userAgent } from "../download.ts";
import { google, perplexity, searxng } from "./apis.ts";
import { duckduckgo } from "./duckduckgo.ts";
import { MAX_HITS, type SearchProvider } from "./provider.ts";

/** With none named, the first that has its variables is used. */
const PROVIDERS: Record<SearchProviderName, SearchProvider> = { searxng, google, perplexity, duckduckgo };
const LIMITS = { timeMs: 20_000, bytes: 1024 * 1024 };

/** The user chooses the service, and a model cannot, so the guard does not check its address. */
export async function search(
  query: string,
  spec: WebSpec,
  env: Env,
  signal: AbortSignal,
): Promise<WebResult<{ hits: SearchHit[] }>> {
  const missing = ({ needs }: SearchProvider) =>
    needs.filter((name) => !env[name] && !(spec.searchUrl && name.endsWith("_URL")));
  const names = Object.keys(PROVIDERS) as SearchProviderName[];
  const name = spec.search ?? names.find((each) => missing(PROVIDERS[each]).length === 0) ?? "duckduckgo";
  const provider = PROVIDERS[name];
  try {
    if (missing(provider).length > 0) throw new Error(`the user has to set ${missing(provider).join(" and ")}`);
    const request = provider.request(query, (spec.searchUrl ?? provider.defaultUrl(env)).replace(/\/+$/, ""), env);
    // A search is not retried, so it must not use an idle connection that the server is about to close.
    const headers = { ...request.headers, "user-agent": userAgent(), connection: "close" };
    const init = { method: request.body ? "POST" : "GET", headers, body: request.body };
    const hits = await withDeadline(LIMITS.timeMs, signal, async (limited) => {
      const response = await httpFetch(request.url, { ...init, signal: limited }, env);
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
        .slice(0, MAX_HITS)
        .map(tidy),
    };
  } catch (error) {
    return { type: "failed", why: `${name}: ${messageOf((error as Error).cause ?? error)}` };
  }
}
