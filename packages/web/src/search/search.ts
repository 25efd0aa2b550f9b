import { messageOf, oneLine } from "@roslin/base";
import { requireListed, sandboxPolicy } from "@roslin/network";
import type { HostLists, SearchHit, SearchProviderName, SearchResult, WebSpec } from "@roslin/protocol";
import { type Env, type Home, hostOf, httpFetch, portOf } from "@roslin/system";
import { withDeadline } from "../deadline.ts";
import { readUpTo, userAgent } from "../download.ts";
import { duckduckgo } from "./duckduckgo.ts";
import { Pacer } from "./pacer.ts";
import { perplexity } from "./perplexity.ts";
import { BlockedError, MAX_HITS, type SearchProvider, type SearchRequest } from "./provider.ts";
import { searxng } from "./searxng.ts";

/** With none named, the first that has its variables is used. */
const PROVIDERS: Record<SearchProviderName, SearchProvider> = { searxng, perplexity, duckduckgo };
const LIMITS = { timeMs: 20_000, bytes: 1024 * 1024 };

const GOOGLE_IS_GONE =
  "GOOGLE_CSE_ID is set, but Roslin no longer uses Google's Programmable Search, whose API ends on 2027-01-01. " +
  'The user has to set SEARXNG_URL or PERPLEXITY_API_KEY, or for DuckDuckGo to unset it or set "web.search"';

/**
 * The user chooses the service, and a model cannot, so its address may be private. Only the sandbox's lists, `within`,
 * can rule it out.
 */
export async function search(
  query: string,
  spec: WebSpec,
  { env, home, within = {} }: { env: Env; home: Home; within?: HostLists },
  signal: AbortSignal,
): Promise<SearchResult> {
  const missing = ({ needs }: SearchProvider) =>
    needs.filter((name) => !env[name] && !(spec.searchUrl && name.endsWith("_URL")));
  const names = Object.keys(PROVIDERS) as SearchProviderName[];
  const name = spec.search ?? names.find((each) => missing(PROVIDERS[each]).length === 0) ?? "duckduckgo";
  // Queries that the user meant for one company do not go to another unasked.
  if (!spec.search && name === "duckduckgo" && env.GOOGLE_API_KEY && env.GOOGLE_CSE_ID)
    return { type: "failed", why: GOOGLE_IS_GONE };
  const provider = PROVIDERS[name];
  const url = (spec.searchUrl ?? provider.defaultUrl(env)).replace(/\/+$/, "");
  const pacer = provider.pace && new Pacer(home, url, provider.pace);
  try {
    if (missing(provider).length > 0) throw new Error(`the user has to set ${missing(provider).join(" and ")}`);
    if (within.only) requireListed(sandboxPolicy(within), hostOf(new URL(url)), portOf(new URL(url)));
    const refusal = await pacer?.takeTurn(signal);
    if (refusal) return refusal;
    const request = provider.request(query, url, env);
    const { status, body } = await withDeadline(LIMITS.timeMs, signal, (limited) => ask(request, env, limited));
    const hits = provider.read(status, body).filter((hit) => /^https?:/.test(hit.url));
    return { type: "found", hits: hits.slice(0, MAX_HITS).map(tidy) };
  } catch (error) {
    if (pacer && error instanceof BlockedError) return pacer.noteBlock();
    return { type: "failed", why: `${name}: ${messageOf((error as Error).cause ?? error)}` };
  }
}

async function ask({ url, body, ...request }: SearchRequest, env: Env, signal: AbortSignal) {
  // A search is not retried, so it must not use an idle connection that the server is about to close.
  const headers = { ...request.headers, "user-agent": userAgent(), connection: "close" };
  const response = await httpFetch(url, { method: body ? "POST" : "GET", headers, body, signal }, env);
  const answer = response.body && (await readUpTo(response.body, LIMITS.bytes));
  return { status: response.status, body: answer?.body.toString() ?? "" };
}

function tidy({ title, url, snippet }: SearchHit): SearchHit {
  return { title: oneLine(title, 150), url: oneLine(url, 1000), snippet: oneLine(snippet, 400) };
}
