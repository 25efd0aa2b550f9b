import { parseDocument, textOf } from "../dom.ts";
import { BlockedError, type SearchProvider } from "./provider.ts";

/** DuckDuckGo has no API for web results, so this reads the page that it serves to browsers without scripts. */
export const duckduckgo: SearchProvider = {
  needs: [],
  // It publishes no limit. Users report blocks after bursts, lasting from seconds to a quarter of an hour.
  pace: { intervalMs: 3000, cooldownMs: 300_000 },
  defaultUrl: () => "https://html.duckduckgo.com",
  request: (q, url) => ({
    url: `${url}/html/`,
    headers: { "content-type": "application/x-www-form-urlencoded" },
    body: String(new URLSearchParams({ q })),
  }),
  read(status, body) {
    const page = parseDocument(body);
    if ([202, 403, 418, 429].includes(status) || page.querySelector("[class*=anomaly]")) throw new BlockedError();
    if (status !== 200) throw new Error(`it answered ${status}`);
    const hits = [...page.querySelectorAll(".result:not(.result--ad)")].flatMap((result) => {
      const link = result.querySelector(".result__a");
      const href = link?.getAttribute("href") ?? "";
      // Some links lead through its own redirect.
      const url =
        (/duckduckgo\.com\/l\/|^\/l\//.test(href) && new URLSearchParams(href.split("?")[1]).get("uddg")) || href;
      return link ? [{ title: textOf(link), url, snippet: textOf(result.querySelector(".result__snippet")) }] : [];
    });
    if (hits.length > 0 || page.querySelector(".no-results, .result--no-result, .results")) return hits;
    throw new Error("its page has a form that Roslin does not know");
  },
};
