import { existsSync, readdirSync, readFileSync, utimesSync } from "node:fs";
import { call, finish, gate, KEY, shell, test, together, until, using } from "@roslin/testkit";
import { expect } from "vitest";

/** Sets the title, copies to the clipboard, asks for a report, switches screens, and repeats a letter a billion times. */
const HOSTILE = String.raw`printf '\033]0;title\007\033]52;c;eA==\007\033[6n\033[?1049h\033[?1049lx\033[999999999b\n'`;
const ACTS = /\p{Cc}(\]|\[6n|\[\d+b)/u;

test("top shows who does and spends what, beside a clone's log and terminal, and steers", async ({ lab }) => {
  const model = await lab.model({
    lead: [
      together(call("clone", { name: "busy", goal: "g" }), call("clone", { name: "asker", goal: "g" }), call("wait")),
      call("wait"),
      finish(),
    ],
    busy: [
      shell(`${HOSTILE}; printf '\\033[31mred\\033[0m 1%%\\rred 99%%\\n'; ${lab.sleep}`, 600),
      call("wait"),
      call("wait"),
    ],
    asker: [shell(`rm -rf 'x'${"\n:".repeat(30)}`), finish()],
  });
  await lab.run(using("price: {input: 1000, output: 0}", "goal: g\napprove: ['rm *']\nlimits: {usd: 50}"), "--detach");
  const top = lab.tty("top");
  await top.shows(/lead +waiting +\d+s +1 +110\/330 +\$0\.10\/\$0\.30 +for busy, asker/);
  await top.shows(/└ busy +running +\d+s +1 +110 +\$0\.10 +\$ printf/);
  await top.shows(/cost .*\$0\.30 of \$50\.00/);
  top.press("j\t");
  await top.shows(/busy: terminal.*\nred 99%/s);

  top.press("aay");
  await top.shows(/wants to run:\n. rm -rf 'x'/);
  top.press("\x1b[200~y\x1b[201~nnot that\r");
  await lab.reaches("succeeded", "test/asker");
  expect(model.turnsOf("asker")[1].news).toContain("not that");
  top.press("ktGo on\r");
  await until(() => model.turnsOf("busy")[1]?.news.includes("Go on"));
  top.press("p");
  await top.shows(/busy +paused/);
  top.press("sy");
  await lab.reaches("stopped", "test/busy");
  top.press("\x1b");
  await top.shows(/SWARM +STATUS/);
  top.press("q");
  expect([await top.exited, top.text]).toEqual([0, ""]);
  expect(top.raw).not.toMatch(ACTS);
  expect((await lab.roslin("top")).stderr).toContain("needs a terminal");
});

test.for(["", "< /dev/null"])(
  "run %s keeps a summary under its stream, and leaves none behind",
  async (input, { lab }) => {
    const seen = gate();
    await lab.model({ lead: [shell("echo one"), () => seen.opened.then(() => finish())] });
    const run = lab.shell(`roslin run --goal g --sandbox ${lab.sandbox} --limit tokens=50k --limit time=1h ${input}`);
    await run.shows(/one\n+1 running\ntokens [━─]+ 110 of 50k +time [━─]+ \d+s of 1h +steps [━─]+ 1 of 250/);
    seen.open();
    expect(await run.exited).toBe(0);
    expect(run.text).not.toContain("of 50k");
    expect(existsSync(/report +(\S+)/.exec(run.text)[1])).toBe(true);
  },
);

test("logs --terminal replays what a clone saw, in colour, bounded, and with nothing in it that acts", {
  tags: "slow",
}, async ({ lab }) => {
  lab.write("workspace/key", KEY);
  const commands = [
    String.raw`printf '\033[32mgreen\033[0m\n10%%\r100%%\n'`,
    HOSTILE,
    `grep --color=always test key # ${KEY}`,
    "seq 400000",
    "read word; echo got it",
  ];
  const model = await lab.model({ lead: [call("shell", { commands }), call("wait"), finish()] });
  const run = lab.launch("goal: g");
  await until(() => model.turns.length === 2);
  const following = lab.start(["logs", "test", "--terminal", "--tail", "1", "-f"]);
  const attached = lab.tty("attach", "test");
  await attached.shows("$ read word");
  attached.press("hunter2\r");
  await run.outcome;
  expect((await following.ended).stdout).toMatch(/^\$ read word.*got it\n$/s);

  const { stdout } = await lab.roslin("logs", "test/lead", "--terminal");
  expect(stdout).toMatch(
    /\ngreen\n100%\n\$ printf.*\nx\n\$ grep.*\n\[redacted\]\n\$ seq 400000\n.*not recorded.*\n400000\n/s,
  );
  expect([stdout.length < 400_000, stdout.includes("\x1b"), /hunter2|sk-test/.test(stdout)]).toEqual([
    true,
    false,
    false,
  ]);
  lab.env.FORCE_COLOR = "1";
  const coloured = (await lab.roslin("logs", "test", "--terminal")).stdout;
  expect(coloured).toContain("\x1b[38;5;2mgreen");
  expect(coloured).not.toMatch(ACTS);
});

test("logs are kept for a stated time, and rm frees all that a swarm stored", { tags: "own-stack" }, async ({
  lab,
}) => {
  for (const swarm of ["old", "recent"]) lab.write(`home/logs/${swarm}/lead.log`, "");
  utimesSync(lab.home("logs/old/lead.log"), 0, new Date(Date.now() - 31 * 86_400_000));
  await lab.model({ lead: [shell("echo 1 > f"), call("wait"), call("wait"), finish("x".repeat(400_000))] });
  const client = await lab.client();
  await lab.run("goal: g\nmemory: off\nworkspace: {mode: isolated}");
  expect(readdirSync(lab.home("logs")).sort()).toEqual(["recent", "test"]);
  await lab.roslin("tell", "test", "Go on");
  await until(() => readFileSync(lab.home("reports/test.html"), "utf8").includes("test succeeded"));
  await until(() => lab.processes("swarm-host.js").length === 0);

  const { key } = await client.call("find", { swarm: "test" });
  const { streams } = await (await lab.nats()).jetstreamManager();
  const stored = async () =>
    (await streams.list().next()).filter(({ config, state }) => state.messages > 0 && !config.name.startsWith("KV"));
  const bounded = (await stored()).filter(
    ({ config }) => config.max_age === 30 * 86_400e9 && config.max_bytes === 2 ** 30,
  );
  expect(bounded.map(({ config }) => config.name)).toEqual(["ROSLIN_LOGS", "ROSLIN_TERMINAL"]);
  await lab.roslin("rm", "test", "--force");
  expect(await stored()).toEqual([]);
  expect(
    readdirSync(lab.home(), { recursive: true }).filter((path) => path.includes(key) || /\btest\b/.test(path)),
  ).toEqual([]);
});
