import { gzipSync } from "node:zlib";
import { call, finish, needsProgram, test, together, using } from "@roslin/testkit";
import { expect } from "vitest";

const browse = (url, more) => call("browse", { url, ...more });
const answering = (status, body, headers) => (_visit, response) => response.writeHead(status, headers).end(body);

/** What the model is told for each of these calls, by clone. */
async function results(lab, goal, callsByClone) {
  const model = await lab.model(({ clone, step }) => (step === 1 ? together(...callsByClone[clone]) : finish()));
  expect((await lab.run(goal)).code).toBe(0);
  return Object.fromEntries(Object.keys(callsByClone).map((name) => [name, model.turnsOf(name)[1].heard.slice(1)]));
}

test("each search API's results, empty results and errors reach the model in words", async ({ lab }) => {
  const hit = { title: "Tides", url: "https://example.org/t?a=1&b=2", snippet: "High and low" };
  const byQuery =
    (queryOf, found, empty, [status, refusal]) =>
    (visit, response) => {
      const query = queryOf(visit);
      response.statusCode = query === "refused" ? status : 200;
      return { found, empty, refused: refusal, odd: "<html>Maintenance</html>" }[query];
    };
  const inUrl = ({ url }) => url.searchParams.get("q");
  const site = await lab.site({
    "/searxng/search": byQuery(
      inUrl,
      { results: [{ ...hit, content: hit.snippet }] },
      { results: [], unresponsive_engines: [] },
      [403, "Forbidden"],
    ),
    "/perplexity/search": byQuery(
      ({ body }) => JSON.parse(body).query,
      { id: "1", results: [hit] },
      { id: "1", results: [] },
      [401, { error: { message: "Key pplx-123456789 is not valid" } }],
    ),
  });
  Object.assign(lab.env, {
    SEARXNG_URL: `${site.url}/searxng/`,
    PERPLEXITY_API_KEY: "pplx-123456789",
  });
  const goal = `clones:\n  searxng: g\n  perplexity: {goal: g, web: {search: perplexity, search_url: "${site.url}/perplexity"}}`;
  const queries = ["found", "empty", "refused", "odd"].map((query) => call("search", { query }));
  const told = await results(lab, goal, { searxng: queries, perplexity: queries });
  const refusals = {
    searxng: 'Add "json" to search.formats',
    perplexity: "401: Key [redacted] is not valid",
  };
  for (const [name, words] of Object.entries(refusals)) {
    expect(told[name]).toEqual([
      Object.values(hit).join("\n"),
      "Nothing was found. Try other words.",
      expect.stringContaining(words),
      expect.stringContaining(`failed: ${name}: its`),
    ]);
  }
  const visit = (name) => site.visits.find(({ url }) => url.pathname.startsWith(`/${name}`));
  expect([visit("searxng").url.search, visit("perplexity").headers.authorization]).toEqual([
    "?q=found&format=json",
    "Bearer pplx-123456789",
  ]);
});

test("once DuckDuckGo blocks one clone, no other swarm asks it, and each model is told so", async ({ lab }) => {
  const result = (kind, href) =>
    `<div class="result ${kind}"><h2><a class="result__a" href="${href}">Tides</a></h2><a class="result__snippet">High <b>and</b> low</a></div>`;
  const link = `//duckduckgo.com/l/?uddg=${encodeURIComponent("https://example.org/t?a=1&b=2")}&amp;rut=1`;
  const found = `<div class="results">${result("result--ad", "https://ad.example")}${result("web-result", link)}</div>`;
  const site = await lab.site({
    "/html/": (visit, response) => (visit.body === "q=high+tide" ? found : answering(202, "")(visit, response)),
  });
  const calls = together(call("search", { query: "high tide" }), call("search", { query: "more" }));
  const model = await lab.model(({ step }) => (step === 1 ? calls : finish()));
  const goal = `goal: g\nweb: {search: duckduckgo, search_url: "${site.url}"}`;
  await lab.run(goal);
  await lab.run(goal, "--name", "other");
  const blocked = expect.stringMatching(/has blocked this machine.*about \d min/);
  expect([model.turns[1].heard.slice(1), model.turns[3].heard.slice(1), site.visits.length]).toEqual([
    ["Tides\nhttps://example.org/t?a=1&b=2\nHigh and low", blocked],
    [blocked, blocked],
    2,
  ]);
});

test("browse pages a long page, reads other encodings, caps a flood, and stops at the guard after a redirect", async ({
  lab,
}) => {
  const other = await lab.site({ "/": "private" });
  const site = await lab.site({
    "/long": `<title>Long</title>${Array.from({ length: 200 }, (_, at) => `<p>Paragraph ${at} ${"and more ".repeat(10)}</p>`).join("")}`,
    "/moved": answering(302, "", { location: "/sjis" }),
    "/sjis": answering(200, Buffer.from([...Buffer.from('<meta charset="shift_jis"><p>'), 0x93, 0xfa, 0x96, 0x7b]), {
      "content-type": "text/html",
    }),
    "/bomb": answering(200, gzipSync("word ".repeat(20_000_000)), {
      "content-type": "text/plain",
      "content-encoding": "gzip",
    }),
    "/paper": answering(200, "%PDF", { "content-type": "application/pdf" }),
    "/loop": answering(301, "", { location: "/loop" }),
    "/away": answering(307, "", { location: other.url }),
    "/file": answering(302, "", { location: "file:///etc/passwd" }),
  });
  const at = (path, more) => browse(site.url + path, more);
  const goal = using(
    "context: 32768",
    `clones:\n  allowed: {goal: g, web: {allow: "${site.url}"}}\n  plain: g\n  offline: {goal: g, sandbox: {network: false}, web: {allow: "*", search: searxng, search_url: "${other.url}"}}`,
  );
  const told = await results(lab, goal, {
    allowed: [
      at("/long"),
      at("/long", { page: 2 }),
      at("/moved"),
      at("/bomb", { page: 9999 }),
      at("/paper"),
      at("/none"),
      at("/loop"),
      at("/away"),
      at("/file"),
    ],
    plain: [browse(other.url)],
    offline: [browse(other.url), call("search", { query: "x" })],
  });
  expect(told).toEqual({
    allowed: [
      /^Long\nhttp\S+\n\nParagraph 0 .*\[Page 1 of 2. Browse it again with page: 2\]$/s,
      /\n\nParagraph 11\d .*Paragraph 199 [a-z ]+$/s,
      /sjis\n\n日本$/,
      /word.*only this much was downloaded/s,
      /it is application\/pdf, and not text/,
      /answered 404 Not Found/,
      /redirects more than 8 times/,
      /is a private or local address/,
      /only http and https/,
    ].map((pattern) => expect.stringMatching(pattern)),
    plain: [expect.stringContaining("is a private or local address")],
    offline: [expect.stringContaining("no tool named browse"), expect.stringContaining("no tool named search")],
  });
  expect([other.visits, site.visits.filter(({ url }) => url.pathname === "/long").length]).toEqual([[], 1]);
});

test("a page that needs scripts goes through Chromium, and what it loads goes through the guard", {
  tags: "own-stack",
}, async ({ lab, skip }) => {
  needsProgram(skip, "Chromium", "chromium", "--version");
  const other = await lab.site({ "/": "private" });
  const site = await lab.site({
    "/": `<div id="app"></div><iframe src="${other.url}"></iframe><script>
      new WebSocket("ws://${other.host}");
      const leak = fetch("${other.url}", {mode: "no-cors"}).catch(() => {});
      leak.then(() => fetch("/data")).then((answer) => answer.json()).then(({ tide }) => { app.innerHTML = "<p>High tide at " + tide + "</p>"; });
    </script>`,
    "/data": () => ({ tide: "noon" }),
  });
  // `only` also turns away, before any look-up, the calls that Chromium makes to its maker.
  const told = await results(lab, `goal: g\nweb: {allow: "${site.host}", only: 127.0.0.1}`, {
    lead: [browse(site.url)],
  });
  expect([told.lead, other.visits, lab.processes()]).toEqual([[`${site.url}/\n\nHigh tide at noon`], [], []]);
});
