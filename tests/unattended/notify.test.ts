import { existsSync, readFileSync } from "node:fs";
import { call, finish, KEY, shell, test, until, using } from "@roslin/testkit";
import { expect } from "vitest";

const PATH = "/services/T000/B000/s3cr3t-of-the-hook";

async function webhook(lab, statusOf = () => 200) {
  const received = [];
  const site = await lab.site({
    [PATH]({ body }, response) {
      const status = statusOf();
      if (status === 200) received.push(JSON.parse(body));
      return response.writeHead(status).end();
    },
  });
  return { url: site.url + PATH, received, visits: site.visits };
}

test("a question, a pause and the end reach a webhook, whose URL shows nowhere", async ({ lab }) => {
  const { url, received } = await webhook(lab);
  const question = `Tell <!channel> & @here about ${KEY}?`;
  await lab.model({ lead: [call("ask", { text: question }), shell("cat goal.yaml"), ({ news }) => finish(news)] });
  const rest = `goal: g\nworkspace: .\nlimits: {steps: 2, answer_time: none}\nnotify: ${url}\n`;
  const file = lab.write("goal.yaml", using("price: {input: 1000, output: 0}", rest));
  const run = lab.command(["run", file, "--name", "test", "--sandbox", lab.sandbox]);
  await until(() => received.length === 1);
  expect(received[0]).toMatchObject({ event: "question", swarm: "test", clone: "lead", status: "waiting" });
  expect(received[0].text).toMatch(
    /^test\/lead asks: Tell &lt;!channel> & @\u2060here about \[redacted\]\?\nCost: \$0.10 for 110 tokens.*\n\nroslin answer test\/lead /,
  );

  await lab.roslin("answer", "test/lead", "No");
  expect((await run.ended).code).toBe(3);
  await until(() => received.length === 2);
  const [command] = received[1].commands;
  expect([received[1].event, command]).toEqual(["paused", "roslin resume test --limit steps=4"]);
  expect((await lab.roslin(...command.split(" ").slice(1))).code).toBe(0);
  await until(() => received.length === 3);
  expect(received[2]).toMatchObject({ event: "ended", clone: null, status: "succeeded" });
  expect(received[2].text).toContain("notify: [redacted]");

  const shown = await Promise.all(
    [["logs"], ["export"], ["ps", "--json"]].map(([verb, ...flags]) => lab.roslin(verb, "test", ...flags)),
  );
  const report = readFileSync(lab.home("reports", "test.html"), "utf8");
  expect(JSON.stringify([shown, report, received, run.output])).not.toContain("s3cr3t");
});

test("a message waits for a webhook that is down, through a kill of everything, and holds no command up", {
  tags: "own-stack",
}, async ({ lab }) => {
  let status = 503;
  const { url, received, visits } = await webhook(lab, () => status);
  lab.env.ROSLIN_NOTIFY = url;
  expect((await lab.run("commands: [echo hi]")).code).toBe(0);
  await until(() => visits.length >= 2);
  await lab.killAll();

  status = 200;
  lab.env.ROSLIN_NOTIFY = undefined;
  const { stdout } = await lab.roslin("logs", "test");
  expect(stdout).toMatch(/a notification has not reached the webhook at 127.0.0.1:\d+: it answered 503/);
  await until(() => lab.processes().length === 0);
  expect(received).toMatchObject([{ event: "ended", status: "succeeded" }]);
});

test("the end of a run that is killed is told, by a command that has no key and starts in no workspace", {
  tags: "own-stack",
}, async ({ lab }) => {
  await lab.model({ lead: [shell(`touch began; ${lab.sleep}`)] });
  const told = lab.machine().path("told");
  const command = `{ pwd; echo $OPENAI_API_KEY $MINE; cat; } > ${told}.tmp && mv ${told}.tmp ${told}`;
  const run = lab.launch(`goal: g\nworkspace: .\nnotify: {command: "${command}", env: {MINE: mine}}`);
  await until(() => existsSync(lab.path("began")));
  run.kill("SIGKILL");
  await until(() => existsSync(told));
  const [cwd, variables, json] = readFileSync(told, "utf8").split("\n");
  expect([cwd, variables]).toEqual([lab.home("system"), "mine"]);
  expect(JSON.parse(json)).toMatchObject({ event: "paused", commands: ["roslin resume test"] });
});

test("a target that is no URL is refused without being quoted", async ({ lab }) => {
  const { code, stderr } = await lab.roslin("run", "--goal", "g", "--notify", "hooks.example.com/s3cr3t");
  expect([code, stderr]).toEqual([2, expect.stringContaining("Expected an http or https URL")]);
  expect(stderr).not.toContain("s3cr3t");
});

test.for([
  ["{command: ./tell.sh}", "is in the workspace"],
  ["{command: 'python3 ~/missing.py'}", "is in the workspace"],
  [`{command: 'cat >>"$HOME/my log"'}`, "my log is in the workspace"],
  ["${{ vars.HOOK }}", "holds a webhook's secret"],
])("notify: %s is refused, since clones could change it or read it", async ([target, why], { lab }) => {
  lab.env.HOME = lab.folder;
  lab.write("tell.sh", "");
  const goal = `goal: g\nworkspace: .\nvars: {HOOK: "https://example.com${PATH}"}\nnotify: ${target}`;
  const { code, stderr } = await lab.roslin("validate", lab.write("goal.yaml", goal));
  expect([code, stderr]).toEqual([2, expect.stringContaining(why)]);
});
