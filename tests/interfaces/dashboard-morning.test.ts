// @module-tag own-stack
// @module-tag slow

import { call, finish, gate, KEY, shell, until } from "@roslin/testkit";
import { layoutFaults } from "@roslin/testkit/browser";
import { expect } from "vitest";

import { sees, serve, test } from "./browser.ts";

const MARKUP = `<img src=x onerror="window.hacked=1">`;
const PHONE = { width: 320, height: 640 };

const GOAL = `# The work of one night
models: {m: {id: scripted, max_output: 2000, price: {input: 1000, output: 0}}}
model: m
workspace: {path: project, mode: isolated}
limits: {usd: 0.01}
clones:
  extra: {goal: g, optional: true, on: east}
  flaky: {goal: g, on: east}
  slow: {goal: g, on: west}
`;

/** A hub and two workers, which alone have the model's key. Returns the URL of the hub's watcher. */
async function startCluster(lab) {
  const { OPENAI_API_KEY, OPENAI_BASE_URL, ROSLIN_MODEL } = lab.env;
  const { output } = await lab.machine().serve("up", "--listen", "127.0.0.1:0", "--slots", "0");
  const [ROSLIN_NATS_URL, , watchUrl] = [...output.stdout.matchAll(/'(.*)'/g)].map(([, found]) => found);
  Object.assign(lab.env, { OPENAI_API_KEY: undefined, OPENAI_BASE_URL: undefined, ROSLIN_NATS_URL });
  const accept = lab.sandbox === "host" ? ["--accept", "host"] : [];
  const env = { ROSLIN_NATS_URL, OPENAI_API_KEY, OPENAI_BASE_URL, ROSLIN_MODEL };
  await Promise.all(
    ["east", "west"].map((name) =>
      lab.machine(env).serve("worker", "--name", name, "--label", name, "--slots", "4", ...accept),
    ),
  );
  return watchUrl;
}

test("the page is enough to run the morning on a cluster, at a phone's width", async ({ lab, page }) => {
  const [failing, thinking, retrying] = [gate(), gate(), gate()];
  const model = await lab.model({
    extra: () => call("finish", { result: "not today", failed: true }),
    flaky: [
      () => failing.opened.then(() => call("finish", { result: "the mirror is down", failed: true })),
      shell(`echo '${MARKUP}' > a-page; for n in $(seq 100 154); do echo $n > f$n; done; echo needle $PWD ${KEY}`),
      () => retrying.opened.then(() => finish(`${"long ".repeat(150)}and its end`)),
    ],
    slow: [
      () => thinking.opened.then(() => shell("true")),
      call("ask", { to: "user", text: "Which colour?" }),
      finish("painted"),
      finish("painted again"),
    ],
    lead: [finish()],
  });
  const watchUrl = await startCluster(lab);
  Object.assign(lab.env, { ROSLIN_MODEL: "openai/scripted", DEPLOY_TOKEN: "deploy-0123456789" });
  lab.write("project/README", "hello\n");
  const { url, running } = await serve(lab);
  const button = (name) => page.getByRole("button", { name, exact: true });
  const link = (name) => page.getByRole("link", { name, exact: typeof name === "string" });
  const fits = async () => expect(await layoutFaults(page)).toEqual([]);
  const focused = () =>
    page.evaluate("document.activeElement.matches(':focus-visible') && document.activeElement.innerText");
  const hasStatus = (status) => page.locator(`.title .badge.${status}`).waitFor();
  await page.setViewportSize(PHONE);
  await page.goto(url.href);

  // A goal file is started only as it was reviewed.
  await link("New swarm").click();
  await page.getByLabel("A goal file").check();
  await page.getByLabel("Goal file", { exact: true }).fill("night.yaml");
  await page.getByText("More options").click();
  await page.getByLabel("Name").fill("night");
  for (const [text, error] of [
    [GOAL.replace("usd:", "dolars:"), /night\.yaml:5:\d+: .*dolars/],
    ["DEPLOY_TOKEN=deploy-0123456789", "DEPLOY_TOKEN=[redacted]"],
    [GOAL.replace("project", "elsewhere"), `It will work in ${lab.path("elsewhere")}, which does not exist yet`],
  ]) {
    lab.write("night.yaml", text);
    await button("Review").click();
    await sees(page, error);
    await fits();
  }
  lab.write("night.yaml", GOAL);
  await button("Start").click();
  await sees(page, "The goal has changed since you reviewed it");
  await button("Review").click();
  await sees(page, `It will work in ${lab.path("project")}.`);
  await button("Start").click();

  // A limit is raised, by a button that is disabled while it sends, and keeps the focus.
  await hasStatus("paused");
  await sees(page, "of the limit of $0.01 are used");
  await fits();
  const limit = page.getByLabel("New limit on dollars");
  await limit.fill("0.005");
  await button("Raise and go on").click();
  await sees(page.getByRole("alert"), "0.005 is not above the present limit");
  await fits();
  const sending = gate();
  await page.route("**/api/act", (route) => sending.opened.then(() => route.continue()), { times: 1 });
  await limit.fill("100");
  for (const key of ["Tab", "Enter"]) await page.keyboard.press(key);
  await until(() => button("Raise and go on").isDisabled());
  expect(await focused()).toBe("Raise and go on");
  sending.open();
  await sees(page, "of $100.00");
  await until(async () => (await focused()) === "night");

  // A newer swarm, from words, is above one in which only an optional clone has failed.
  await link(/^extra failed/).waitFor();
  await link("Swarms").click();
  await link("New swarm").click();
  await page.getByLabel("A goal in words").check();
  await page.getByLabel("Goal", { exact: true }).fill(`Say ${MARKUP}`);
  await page.getByText("More options").click();
  await page.getByLabel("Name").fill("words");
  await button("Review").click();
  await sees(page, `It will work in ${lab.path("workspace")}`);
  await button("Start").click();
  await hasStatus("succeeded");
  expect(JSON.stringify(model.turnsOf("lead")[0].body)).toContain(JSON.stringify(`Say ${MARKUP}`).slice(1, -1));
  await link("Swarms").click();
  await link(/^words succeeded$/).waitFor();
  await link(/^night running$/).waitFor();

  // A failure that matters is marked while other clones work, and the list keeps the focus.
  await page.keyboard.press("ArrowDown");
  await until(async () => /^night/.test(await focused()));
  failing.open();
  await link(/^night running failure flaky: it gave up/i).waitFor();
  expect(await focused()).toMatch(/^night/);
  await fits();
  await page.keyboard.press("Enter");
  await sees(page, "flaky failed: it gave up");

  // An instruction is unread until the model has been sent it.
  await until(() => model.turnsOf("slow").length === 1);
  await link(/^slow running/).click();
  await page.getByLabel("Tell slow").fill(`Hurry ${MARKUP}`);
  await page.keyboard.press("Enter");
  const instructions = page.getByRole("list", { name: "Instructions" });
  await sees(instructions, `unread Hurry ${MARKUP}`);
  await fits();
  await link(/^night/).click();
  await sees(instructions, "unread by slow");
  thinking.open();
  await instructions.getByText("read", { exact: true }).waitFor();
  expect(model.turnsOf("slow")[1].news).toContain("Hurry");

  // A half-written answer survives a visit to the list, and a reload.
  await link(/^Inbox/).click();
  await page.getByLabel("Your answer").fill("The bl");
  await link("Swarms").click();
  await link(/^night .*question slow asks: Which colour\? failure flaky/i).waitFor();
  await fits();
  await page.reload();
  await link(/^Inbox/).click();
  await page.getByLabel("Your answer").press("End");
  await page.keyboard.type("ue one");
  await fits();
  await page.keyboard.press("Enter");
  await until(() => model.turnsOf("slow")[2]?.news.includes("The blue one"));

  // The swarm that has failed comes before the newer one, until a retry makes it succeed.
  await link("Swarms").click();
  await link(/^night failed failure/i).waitFor();
  const listed = () => page.locator("a.row .name").allTextContents();
  expect(await listed()).toEqual(["night", "words"]);
  await link(/^night/).click();
  await button("Retry 2 clones").click();
  await hasStatus("running");
  await link("Swarms").press("Enter");
  await link(/^night running$/).focus();
  retrying.open();
  await link(/^night succeeded$/).waitFor();
  expect([await listed(), await focused()]).toEqual([["words", "night"], expect.stringMatching(/^night/)]);
  await link(/^night/).click();
  const { view, clone } = await lab.json("ps", "night");
  expect([clone("flaky").worker, clone("slow").worker, clone("extra").status]).toEqual(["east", "west", "failed"]);
  await sees(page, `$${view.usd.toFixed(2)} of $100.00`);

  // The diff has every file of `roslin diff`, and the results every word.
  await link("diff").click();
  await sees(page, "56 files changed, +56 −0");
  await page.getByText("a-page", { exact: true }).click();
  await sees(page, `+${MARKUP}`);
  await fits();
  const files = () => page.locator(".files summary code").allTextContents();
  const first = await files();
  await button("Next").click();
  await sees(page, "51 to 56 of 56");
  const { view: stat } = await lab.json("diff", "night", "--stat");
  expect([...first, ...(await files())]).toEqual(stat.files.map(({ path }) => path));
  await link("results").click();
  await page.getByRole("table", { name: "Results" }).locator("summary").click();
  await sees(page, "and its end");

  // A search covers all clones, says what it leaves out, confirms no secret, and leads to the entry.
  const nats = await lab.nats();
  for (let number = 1; number <= 450; number++) {
    const msg = number === 5 ? `a needle (${MARKUP}) deploy-0123456789` : `straw ${number}.`;
    const line = JSON.stringify({ level: 30, time: Date.now(), swarm: "night", clone: "slow", type: "notice", msg });
    await nats.jetstream().publish("roslin.v1.logs.night.slow", line, { timeout: 60_000 });
  }
  await link("search").click();
  for (const [text, verdict] of [
    ["STRAW", "449 entries match. These are the newest 200, with 249 left out."],
    [KEY, "No entry matches."],
    ["needle (", "1 entry matches."],
    ["deploy-0123", "No entry matches."],
    ["needle", "3 entries match."],
  ]) {
    await page.getByLabel("Search the logs").fill(text);
    await button("Search").click();
    await sees(page, verdict);
  }
  await link(/^flaky .* needle \S+ \[redacted\]$/)
    .first()
    .waitFor();
  await fits();
  await link(/^slow .*a needle/).press("Enter");
  await until(async () => String(await focused()).includes(`a needle (${MARKUP})`));
  await sees(page, "straw 450.");
  await page.goBack();
  await sees(page, "3 entries match.");
  for (const [tab, part] of [
    ["timeline", "a.lane"],
    ["spending", ".chart"],
    ["clones", "a.row"],
  ]) {
    await link(tab).click();
    await page.locator(part).first().waitFor();
    await fits();
  }

  await link("Machines").click();
  await sees(page, "west");
  await fits();
  await page.goBack();

  // Telling a finished swarm or clone asks first.
  const asked = [];
  const answers = [false, false, true];
  page.on("dialog", (dialog) => (asked.push(dialog.message()) && answers.shift() ? dialog.accept() : dialog.dismiss()));
  await page.getByLabel("Tell every").fill("Everyone, again");
  await button("Tell").click();
  await link(/^slow succeeded/).click();
  await page.getByLabel("Tell slow").fill("Once more");
  for (const _ of [1, 2]) await button("Tell").click();
  await sees(page, "painted again");
  expect(asked.map((text) => /^(.*) finished. An instruction will reopen/.exec(text)?.[1])).toEqual([
    "extra, flaky, slow have",
    "slow has",
    "slow has",
  ]);
  expect(model.turnsOf("slow")[3].news.match(/Once more|Everyone/g)).toEqual(["Once more"]);

  // A lost connection is said in words, and what could not be sent stays.
  await hasStatus("succeeded");
  running.kill("SIGKILL");
  await sees(page.getByRole("status"), "The connection to Roslin is lost");
  answers.push(true);
  await page.getByLabel("Tell slow").fill("Are you there?");
  await button("Tell").click();
  await sees(page.getByRole("alert"), "nothing was sent");
  expect(await page.getByLabel("Tell slow").inputValue()).toBe("Are you there?");
  await fits();

  // A watcher is offered nothing, and is refused before any file is read.
  const watcher = await serve(lab.machine({ ROSLIN_NATS_URL: watchUrl }));
  await page.goto(`${watcher.url.href}#/new`);
  await link(/^words/).waitFor();
  expect([await link("New swarm").count(), await button("Review").count()]).toEqual([0, 0]);
  const headers = { authorization: `Bearer ${watcher.url.searchParams.get("token")}` };
  for (const path of ["preview", "start", "act", "folder"]) {
    const response = await fetch(new URL(`/api/${path}`, watcher.url), {
      method: path === "folder" ? "GET" : "POST",
      headers,
    });
    expect([response.status, (await response.json()).error.message]).toEqual([403, expect.stringContaining("watcher")]);
  }
});

test("on one machine, a .env is not trusted, a clone's own limit is raised, and a racer's failure is no mark", async ({
  lab,
  page,
}) => {
  const model = await lab.model({
    "racer-1": [call("finish", { result: "lost", failed: true })],
    "racer-2": [call("ask", { to: "user", text: "May I?" })],
    short: [shell("echo one > f"), finish()],
  });
  lab.write(".env", "ELSEWHERE=http://127.0.0.1:1\n");
  const { url } = await serve(lab);
  await page.goto(`${url.href}#/new`);
  await page.getByLabel("A goal file").check();
  const file = page.getByLabel("Goal file", { exact: true });
  const review = page.getByRole("button", { name: "Review" });
  await file.fill(".");
  await review.click();
  await sees(page, "is not a plain file");
  lab.write("diverted.yaml", "goal: g\nmodels: {m: {id: m, base_url: '${{ env.ELSEWHERE }}'}}\nmodel: m");
  await file.fill("diverted.yaml");
  await review.click();
  await sees(page, /ELSEWHERE.*--env-file/s);
  lab.write(
    "g.yaml",
    "vars: {n: 9}\nclones: {racer: {goal: g, race: 2, check: 'true'}, short: {goal: 'Count to ${{ vars.n }}', limits: {steps: 1}}}",
  );
  await file.fill("g.yaml");
  await page.getByText("More options").click();
  for (const [vars, answer] of [
    ["n", "Variables, line 1: write it as KEY=VALUE."],
    ["n=1", "Its clones work in copies"],
  ]) {
    await page.getByLabel("Variables").fill(vars);
    await review.click();
    await sees(page, answer);
  }
  await page.getByRole("button", { name: "Start" }).click();
  await page.getByRole("link", { name: /^racer-1 failed/ }).waitFor();
  expect(await page.getByLabel("New limit on steps for short").inputValue()).toBe("2");
  await page.getByRole("button", { name: "Raise and go on" }).click();
  await page.getByRole("link", { name: /^short succeeded/ }).waitFor();
  expect(JSON.stringify(model.turnsOf("short")[0].body)).toContain("Count to 1");
  expect(await page.locator(".reason.failed").filter({ hasText: "racer-1" }).count()).toBe(0);
  await page.getByRole("link", { name: "Swarms" }).click();
  const row = page.getByRole("link", { name: /asks: May I\?.* 2\/3/ });
  expect(await row.innerText()).not.toMatch(/failure/i);
});
