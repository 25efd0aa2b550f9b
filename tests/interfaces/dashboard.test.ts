import { createServer, get } from "node:http";
import { pathToFileURL } from "node:url";
import { call, finish, gate, KEY, shell, signalProcess, speaking, together, until, using } from "@roslin/testkit";
import { expect } from "vitest";

import { sees, serve, test } from "./browser.ts";

const MARKUP = `<img src=x onerror="window.hacked=1"></script></style><script>window.hacked=1</script>`;

test("a person follows a swarm and steers it from the page, which survives a restart of its server", {
  tags: "slow",
}, async ({ lab, page }) => {
  const spoken = gate();
  const model = await lab.model({
    lead: [
      together(...["maker", "asker"].map((name) => call("clone", { name, goal: MARKUP })), call("wait")),
      speaking("Half a ", spoken.opened, "thought"),
      finish(),
    ],
    maker: [
      shell(`echo '${MARKUP}' | tee made; printf '\\033[31mred\\033[0m\\n'`),
      shell("rm made"),
      shell(lab.sleep, 600),
      call("wait", { seconds: 600 }),
    ],
    asker: [call("ask", { to: "user", text: `Which? ${MARKUP}` }), ({ news }) => finish(news)],
  });
  const { url, running } = await serve(lab);
  await page.goto(url.href);
  await sees(page, "There are no swarms yet");
  expect(page.url()).not.toContain("token");
  await lab.run(
    using(
      "price: {input: 1000, output: 0}",
      "goal: g\nworkspace: {mode: isolated}\napprove: ['rm *']\nlimits: {usd: 10}",
    ),
    "--detach",
  );
  await page.getByRole("link", { name: /^test/ }).click();
  await sees(page, "2 questions for you");
  await page.getByRole("link", { name: /^lead waiting.*110 \/ 440 \$0\.10 \/ \$0\.40/ }).focus();
  for (const key of ["ArrowDown", "Enter"]) await page.keyboard.press(key);
  await sees(page.getByRole("region", { name: "Transcript" }), MARKUP);
  const red = page.getByRole("region", { name: "Terminal" }).getByText("red", { exact: true });
  expect(await red.evaluate((element) => getComputedStyle(element).color)).toBe("rgb(244, 112, 103)");
  await page.getByRole("link", { name: "files" }).click();
  await sees(page.getByRole("region", { name: "Files" }), `+${MARKUP}`);

  running.kill("SIGKILL");
  await sees(page, "Reconnecting");
  const heard = [];
  const impostor = createServer(({ headers }, response) =>
    response.end(`{"proof": "${heard.push(headers.authorization)}"}`),
  ).listen(url.port, "127.0.0.1");
  await until(() => heard.length >= 4);
  await new Promise((resolve) => impostor.close(resolve).closeAllConnections());
  expect(heard.filter(Boolean)).toEqual([]);
  await serve(lab, url.port);
  await page.getByRole("link", { name: "Inbox 2" }).click();
  await page.getByLabel("Your answer").fill("The blue one");
  await page.keyboard.press("Enter");
  // Until that card has gone, the other may move from under the click.
  await page.getByLabel("Your answer").waitFor({ state: "detached" });
  await page.getByRole("button", { name: "Approve" }).click();
  await sees(page, "Nothing waits for you");
  await until(() => lab.sleepers() === 1 && model.turnsOf("asker")[1]?.news.includes("The blue one"));
  signalProcess(lab.log("maker").findLast(({ type }) => type === "started").pid, "SIGKILL");

  await page.goto(`${url.origin}/#/swarms/test/timeline`);
  const lane = page.getByRole("link", { name: /^maker/ });
  for (const kind of ["mark.restart", "mark.question", "mark.message", "model[d^=M]", "command[d^=M]"])
    await lane.locator(`.${kind}`).first().waitFor();
  await page.getByRole("link", { name: "spending" }).click();
  await sees(page, "6% of the limit of $10.00");

  await page.setViewportSize({ width: 360, height: 700 });
  await page.goto(`${url.origin}/#/swarms/test/clones/lead`);
  await page.getByLabel("Tell lead").fill("Think aloud");
  await page.getByRole("button", { name: "Tell" }).click();
  await sees(page.locator(".speaking"), "Half a");
  expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(360);
  const background = () => page.evaluate("getComputedStyle(document.body).backgroundColor");
  const light = await background();
  await page.getByRole("button", { name: "Switch to the dark theme" }).click();
  await until(async () => (await background()) !== light);
  spoken.open();

  await page.goto(`${url.origin}/#/swarms/test`);
  for (const [button, status] of [
    ["Pause", "paused"],
    ["Resume", "running"],
    ["Stop", "stopped"],
  ]) {
    await page.getByRole("button", { name: button }).click();
    await page.locator(`.title .badge.${status}`).waitFor();
  }
  await page.goto(`${url.origin}/#/swarms/nothing`);
  await sees(page, 'No swarm is named "nothing"');
});

test("the dashboard wants its token, its own host and its own origin", async ({ lab }) => {
  const { url } = await serve(lab);
  const authorization = `Bearer ${url.searchParams.get("token")}`;
  const statusOf = (path, headers) =>
    new Promise((resolve) =>
      get(new URL(path, url), { headers }, (response) => {
        resolve(response.statusCode);
        response.destroy();
      }),
    );
  const tries = [
    [url.search, {}, 200],
    ["/", {}, 401],
    ["/api/home", { authorization }, 200],
    [`/api/home${url.search}`, {}, 401],
    ["/api/home", { authorization: `${authorization}x` }, 401],
    ["/api/home", { authorization, host: `rebound.example:${url.port}` }, 403],
    ["/api/home", { authorization, origin: "http://127.0.0.1:1" }, 403],
    ["/api/act", { authorization }, 404],
    ["/api/start", { authorization }, 404],
    ...["folder", "diff", "search"].map((name) => [`/api/${name}`, {}, 401]),
  ];
  for (const [path, headers, status] of tries)
    expect([path, headers, await statusOf(path, headers)]).toEqual([path, headers, status]);
  const post = async (body) =>
    (await fetch(new URL("/api/act", url), { method: "POST", headers: { authorization }, body })).status;
  expect([await post("{"), await post('{"verb": "rm", "swarm": "a"}'), await post("x".repeat(600_000))]).toEqual([
    400, 400, 413,
  ]);
  for (const path of ["/api/preview", "/api/start"]) {
    const send = async (headers) => (await fetch(new URL(path, url), { method: "POST", headers, body: "{}" })).status;
    const foreign = { authorization, origin: "http://127.0.0.1:1" };
    expect([await send({}), await send(foreign), await send({ authorization })]).toEqual([401, 403, 400]);
  }
  expect(url.hostname).toBe("127.0.0.1");
});

test("a run writes a report that stands alone, with its outcome, timeline, costs, colours and diffs", async ({
  lab,
  page,
}) => {
  const model = await lab.model({
    lead: [
      together(
        shell(`printf '\\033[32m%s\\033[0m\\n' '${MARKUP}'`),
        call("write", { path: "f", content: `${MARKUP}\x1b[2J${KEY}\n` }),
      ),
      call("finish", { result: `\x1b[2J${MARKUP}`, failed: true }),
    ],
  });
  const { view, stderr } = await lab.run(using("price: {input: 1000, output: 0}"));
  const added = `+${MARKUP}\ufffd[2J[redacted]`;
  for (const text of [stderr, (await lab.roslin("logs", "test")).stdout]) expect(text).toContain(`│   ${added}\n`);
  expect(model.turns[1].news).not.toContain("@@");
  await page.goto(pathToFileURL(view.report).href);
  expect(await page.title()).toBe("test failed · Roslin");
  await sees(page, `lead failed: it gave up`);
  await sees(page.locator(".chart"), "$0.20");
  await page.locator(".lane .command[d^=M]").waitFor();
  expect(
    await page
      .locator(".screen span")
      .first()
      .evaluate((span) => [span.textContent, getComputedStyle(span).color]),
  ).toEqual([MARKUP, "rgb(87, 171, 90)"]);
  for (const part of [".files", ".entries"])
    expect(await page.locator(`${part} .diff .added`).textContent()).toBe(added);
  expect([await page.locator("script").count(), (await page.content()).includes("\x1b")]).toEqual([0, false]);
  expect((await lab.roslin("report", "test", "--out", "out/r.html")).stdout).toBe(`${lab.path("out/r.html")}\n`);
});

test("a double click approves one request, Resume says why it cannot, and a diff says what it leaves out", {
  tags: "slow",
}, async ({ lab, page }) => {
  await lab.model(({ clone }) =>
    shell(clone === "lead" ? "seq 20000 > a-long; for n in $(seq 60); do echo > f$n; done" : `touch ${clone}`),
  );
  const { url } = await serve(lab);
  await lab.run("approve: always\nclones: {a: g, b: g}\nlimits: {steps: 1}", "--name", "asking", "--detach");
  await lab.run("goal: g\nlimits: {steps: 1}\nworkspace: {path: apart, mode: isolated}");
  await page.goto(url.href);
  await page.getByRole("link", { name: "Inbox 2" }).click();
  const approve = page.getByRole("button", { name: "Approve" });
  await approve.first().click({ delay: 10 });
  await until(async () => (await approve.count()) === 1);
  // The second half of a double click, when the next card has slid under the pointer and come to rest.
  await approve.click({ trial: true });
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });

  await page.goto(`${url.origin}/#/swarms/test`);
  await page.getByRole("button", { name: "Resume" }).first().click();
  await sees(page, "roslin resume test --limit steps=2");
  await sees(page.getByRole("alert"), "cannot go on");
  expect((await lab.json("ps", "asking")).view.questions).toHaveLength(1);

  await page.goto(`${url.origin}/#/swarms/test/clones/lead/files`);
  await sees(page, "The diffs of 12 files are cut or left out");
  const files = page.getByRole("region", { name: "Files" });
  await files.getByText("a-long", { exact: true }).click();
  await sees(files, /The diff goes on: [\d,]+ more lines/);
});

test("the page shows the table of results as it fills, a page at a time", async ({ lab, page }) => {
  const rows = Array.from({ length: 120 }, (_, at) =>
    JSON.stringify({ id: at + 1, title: at === 0 ? MARKUP : "plain" }),
  );
  lab.write("rows.jsonl", rows.join("\n"));
  await lab.run(
    `clones: {fix: {each: {rows: rows.jsonl, key: id}, commands: ['echo "fixed $ITEM_ID"']}}`,
    "--sample",
    "1",
  );
  const { url } = await serve(lab);
  await page.goto(url.href);
  await page.getByRole("link", { name: /^test/ }).click();
  await page.getByRole("link", { name: "results" }).click();
  const table = page.getByRole("table", { name: "Results" });
  await sees(table, MARKUP);
  expect(await table.getByRole("columnheader").allTextContents()).toEqual(
    (await lab.json("results", "test")).view.columns,
  );
  await lab.roslin("resume", "test", "--sample", "2");
  await sees(table, "fixed 2");
  await page.getByRole("button", { name: "Next" }).click();
  await sees(page, "101 to 120 of 120");
  await page.getByRole("searchbox").fill("fixed 1");
  await table.getByRole("link", { name: "fix-1", exact: true }).click();
  await sees(page.getByRole("region", { name: "Transcript" }), "fixed 1");
});

test("each step of a transcript shows its diff, and can be forked", { tags: "slow" }, async ({ lab, page }) => {
  const model = await lab.model({ lead: [shell(`echo '${MARKUP}' ${KEY} > a`), shell("echo two > b"), finish()] });
  await lab.run("goal: g\nworkspace: {mode: isolated}\ncommands: [touch zero, 'false']");
  const { url } = await serve(lab);
  await page.goto(`${url.href}#/swarms/test/clones/lead`);
  const step = (number) => page.getByRole("article", { name: `Step ${number}` });
  // The log and the steps arrive separately, and a step's element is replaced until its last line is there.
  await Promise.all([page.locator('[data-type="outcome"]').waitFor(), step(5).waitFor()]);
  await step(3).scrollIntoViewIfNeeded();
  await sees(step(3), `+${MARKUP} [redacted]`);
  const order = await page.locator('.step footer span, [data-type="command"] > div').allInnerTexts();
  expect(order.map((text) => text.slice(0, 6))).toEqual([
    "touch ",
    "Step 1",
    "false",
    "Step 2",
    "echo '",
    "Step 3",
    "echo t",
    "Step 4",
    "Step 5",
  ]);

  await step(3).getByRole("button", { name: "Fork from here" }).click();
  await step(3)
    .getByRole("textbox", { name: /instruction/ })
    .fill("Take care");
  await page.keyboard.press("Enter");
  await page.waitForURL(/swarms\/fork-.*\/clones\/lead/);
  await sees(step(4), "+two");
  expect(await step(3).count()).toBe(0);
  expect(model.turns[3]).toMatchObject({ step: 2, news: expect.stringContaining("Take care") });
});
