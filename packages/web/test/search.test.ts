// These use a lab only for its folder and its sites. With these tags, it starts no stack.
// @module-tag own-stack
// @module-tag core

import { Home } from "@roslin/system";
import { test } from "@roslin/testkit";
import { afterEach, expect, vi } from "vitest";
import { duckduckgo } from "../src/search/duckduckgo.ts";
import { Pacer } from "../src/search/pacer.ts";
import { BlockedError } from "../src/search/provider.ts";
import { search } from "../src/search/search.ts";

const { signal } = new AbortController();

// This runs before the lab is closed, which needs real timers. `onTestFinished` would run after.
afterEach(() => void vi.useRealTimers());

/** Makes pacers that share nothing but a home, as those of two workers do, under a clock that the test moves. */
function pacers(lab, intervalMs) {
  vi.useFakeTimers({ now: 1e12, toFake: ["Date", "setTimeout", "clearTimeout"] });
  return (url = "a") => new Pacer(new Home(lab.folder), url, { intervalMs, cooldownMs: 300_000 });
}

test("searches take turns in the order of asking, until the wait would be too long", async ({ lab }) => {
  const pacer = pacers(lab, 80_000);
  const turns = ["a", "a", "b", "a", "a"].map(async (url) => (await pacer(url).takeTurn(signal)) ?? Date.now() - 1e12);
  await vi.runAllTimersAsync();
  expect(await Promise.all(turns)).toEqual([0, 80_000, 0, 160_000, { type: "busy", waitMs: 240_000 }]);
});

test("a block turns away those who wait and those who come, until it has cooled down", async ({ lab }) => {
  const pacer = pacers(lab, 3000);
  await pacer().takeTurn(signal);
  const waiting = pacer().takeTurn(signal);
  await pacer().noteBlock();
  await vi.advanceTimersByTimeAsync(3000);
  const blocked = { type: "blocked", waitMs: 297_000 };
  expect([await waiting, await pacer().takeTurn(signal)]).toEqual([blocked, blocked]);

  vi.setSystemTime(Date.now() - 86_400_000);
  expect(await pacer().takeTurn(signal)).toEqual(blocked);
  await vi.advanceTimersByTimeAsync(297_000);
  expect(await pacer().takeTurn(signal)).toBe(null);
});

test("DuckDuckGo's challenge is a block under any status, and an unknown page is not taken for no results", () => {
  for (const status of [202, 403, 418, 429]) expect(() => duckduckgo.read(status, "")).toThrow(BlockedError);
  expect(() => duckduckgo.read(200, '<div class="anomaly-modal__title">Human?</div>')).toThrow(BlockedError);
  expect(() => duckduckgo.read(200, "<html>Maintenance</html>")).toThrow("a form that Roslin does not know");
  expect(duckduckgo.read(200, '<div class="results"><div class="no-results">No results.</div></div>')).toEqual([]);
});

test("Google's variables get the upgrade step, unless the user has chosen another service", async ({ lab }) => {
  const site = await lab.site({ "/search": () => ({ results: [] }), "/html/": '<div class="results"></div>' });
  // The site also stands as the proxy, so that a search that should not be made stays on this machine.
  const google = { GOOGLE_API_KEY: "key", GOOGLE_CSE_ID: "id", HTTPS_PROXY: site.url };
  const ask = (spec, more) => search("q", spec, { env: { ...google, ...more }, home: new Home(lab.folder) }, signal);
  expect([
    await ask({}),
    await ask({}, { SEARXNG_URL: site.url }),
    await ask({ search: "duckduckgo", searchUrl: site.url }),
  ]).toEqual([
    { type: "failed", why: expect.stringMatching(/GOOGLE_CSE_ID.*2027-01-01.*SEARXNG_URL/) },
    { type: "found", hits: [] },
    { type: "found", hits: [] },
  ]);
});
