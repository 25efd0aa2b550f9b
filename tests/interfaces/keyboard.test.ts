import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { call, finish, gate, installed, KEY, shell, speaking, test, until } from "@roslin/testkit";
import { expect } from "vitest";

const KEYS = { enter: "\r", escape: "\x1b", up: "\x1b[A", left: "\x1b[D", ctrlC: "\x03", ctrlD: "\x04" };
const never = new Promise(() => {});
const lastSaid = ({ heard }) => heard.at(-1).split("\n\n").at(-1);

/** Presses Enter only once the line is shown, because a line that arrives together with its Enter counts as a paste. */
async function type(tty, line) {
  tty.press(line);
  await tty.shows(new RegExp(`› ${line.replace(/[^\w ]/g, ".")}$`));
  tty.press(KEYS.enter);
}

test("chat streams words as they come, edits and pastes, stops a turn, and remembers when reopened", {
  tags: "own-stack",
}, async ({ lab }) => {
  const more = gate();
  const replies = {
    "Hello there": speaking(
      `<think>hm</think>First words, \x1b[2J${KEY.slice(0, 12)}`,
      more.opened,
      `${KEY.slice(12)} and the rest.`,
    ),
    Ramble: speaking("Once upon a", never),
    Sleep: shell(lab.sleep, 600),
  };
  const model = await lab.model((turn) => replies[lastSaid(turn)] ?? { text: `Reply ${turn.step}.` });
  const tty = lab.tty("chat", "--sandbox", lab.sandbox);
  await tty.shows("/help lists the keys");
  tty.press(`Hello thre${KEYS.left}${KEYS.left}e`);
  await tty.shows("› Hello there");
  tty.press(KEYS.enter);
  await tty.shows("\nFirst words, \ufffd[2J\nworking");
  more.open();
  await tty.shows(/\nFirst words, .\[2J\[redacted\] and the rest.\n\n›$/);

  await type(tty, "Ramble");
  await tty.shows("Once upon a");
  tty.press(KEYS.escape);
  await tty.shows(/Once upon a\nStopped.\n\n›$/);
  await type(tty, "Sleep");
  await until(() => lab.sleepers() > 0);
  tty.press(KEYS.ctrlC);
  await tty.shows(/\$ sleep \S+\n +\[was killed\]\nStopped.\n\n›$/);
  expect([lab.sleepers(), model.turns.length]).toEqual([0, 3]);
  expect(model.turns[2].news).toContain("interrupted your reply after these words:\nOnce upon a");

  tty.press("\x1b[200~one\rtwo\x1b[201~");
  await tty.shows("› one↵two");
  tty.press(KEYS.enter);
  await tty.shows("Reply 3.");
  expect(lastSaid(model.turns[3])).toBe("one\ntwo");
  tty.press(KEYS.ctrlD);
  expect([await tty.exited, lab.processes(), tty.raw.includes(KEY.slice(0, 12))]).toEqual([0, [], false]);

  const again = lab.tty("chat");
  await again.shows(/› one two\nReply 3.\n\n›$/);
  again.press(KEYS.up);
  await again.shows("› one↵two");
  again.press(KEYS.enter);
  await again.shows("Reply 4.");
  expect(model.turns[4].heard.join()).toMatch(/Hello there.*Ramble.*Sleep.*one\ntwo.*one\ntwo/s);
  await type(again, "/exit");
  expect(await again.exited).toBe(0);
});

test("chat shows the lead's children, typing redirects it, and its steps count from the last message", async ({
  lab,
}) => {
  const model = await lab.model({
    lead: [
      call("clone", { name: "kid", goal: "Wait" }),
      shell(lab.sleep, 600),
      { text: "Changing course." },
      ({ news }) => ({ text: `Heard: ${/Wrap up/.exec(news)}` }),
    ],
    kid: [call("wait"), ({ news }) => finish(`${/Wrap up/.exec(news)}`)],
  });
  const tty = lab.tty("chat", "work", "--sandbox", lab.sandbox, "--limit", "steps=2");
  await tty.shows("/help");
  await type(tty, "Start");
  await tty.shows("$ sleep 600");
  await type(tty, "Do something else");
  await tty.shows(/Changing course.\n(.*\n)*1 clone at work/);
  expect(model.turnsOf("lead")[2].news).toMatch(/Still running, as job 1.*Do something else$/s);
  await tty.shows("waiting for news");
  await type(tty, "@kid Wrap up");
  await tty.shows(/kid +│ ✓ succeeded.*Heard: Wrap up/s);
  tty.press(KEYS.ctrlD);
  expect(await tty.exited).toBe(0);
});

test("a piped chat takes a message a line, prints only the replies, and does not hang on a question", async ({
  lab,
}) => {
  await lab.model({
    lead: [shell("echo noise"), { text: "First." }, { text: "Second." }, call("ask", { text: "Why?" })],
  });
  const tty = lab.shell(`printf 'a\\n\\nb\\nc\\nd\\n' | roslin chat talk --sandbox ${lab.sandbox} > said.txt`);
  expect([await tty.exited, readFileSync(lab.path("said.txt"), "utf8")]).toEqual([3, "First.\nSecond.\n"]);
  expect(tty.text).toMatch(/\$ echo noise.*roslin answer talk\/lead/s);
});

test("in a repository, chat works there, renders Markdown, and has !command, @path, /cost and /model", async ({
  lab,
}) => {
  const more = gate();
  const model = await lab.model({
    lead: [
      call("edit", { path: "a.txt", old: "old", new: "new" }),
      speaking("## Done\n\n- it is **ne", more.opened, "w**"),
      { text: "Switched." },
    ],
  });
  execFileSync("git", ["init", "-q", lab.folder]);
  lab.write("a.txt", "old\n");
  lab.write(".env", "NOTE=private\n");
  const tty = lab.tty("chat", "--sandbox", lab.sandbox);
  await tty.shows("instead of in ./workspace? [y/N]");
  tty.press(`y${KEYS.enter}`);
  await tty.shows("in this folder");

  await type(tty, `!echo $OPENAI_API_KEY; ${lab.sleep}`);
  await tty.shows("\n[redacted]\n");
  tty.press(KEYS.escape);
  await tty.shows("[was killed by SIGTERM]");
  await type(tty, "@a.txt and @.env are stale");
  await tty.shows(/@.env is not attached.*→ edit a.txt\n +@@.*\n +-old\n +\+new\nDone\n\n• it is \*\*ne\nworking/s);
  await type(tty, "/undo");
  await tty.shows("The lead is working.");
  more.open();
  await tty.shows(/• it is new\n\n›$/);
  expect(model.turns[0].news).toMatch(
    /are stale\n.*\$ echo.*\n\[redacted\]\n.*The file a.txt">\nold\n<\/attachment>$/s,
  );
  expect([model.turns[0].news.includes("private"), tty.text.includes("←"), lab.sleepers()]).toEqual([false, false, 0]);

  await type(tty, "/model anthropic/no-key");
  await tty.shows("ANTHROPIC_API_KEY");
  await type(tty, "/model openai/other");
  await tty.shows(/The model is now openai\/other.\n\n›$/);
  await type(tty, "Again");
  await tty.shows("Switched.");
  expect(model.turns.map(({ body }) => body.model)).toEqual(["scripted", "scripted", "other"]);
  await type(tty, "/cost");
  await tty.shows(/\d+ tokens in, \d+ out/);
  tty.press(KEYS.ctrlD);
  await tty.exited;

  const again = lab.tty("chat");
  await again.shows(/with openai\/other, in this folder.*\n› @a.txt and @.env are stale\nDone\n.*›$/s);
  again.press(KEYS.ctrlD);
  expect(await again.exited).toBe(0);
});

test("a piped chat has /diff, /undo, /compact and /clear, and prints Markdown as it is", async ({ lab }) => {
  const model = await lab.model((turn) =>
    lastSaid(turn) === "Write" ? call("write", { path: "f", content: "made\n" }) : { text: "**Yes**" },
  );
  lab.write("input", ["Write", "/diff", "/undo", "Next", "/compact", "/clear", "Afresh", "/exit", "Unsent"].join("\n"));
  const tty = lab.shell(`roslin chat --sandbox ${lab.sandbox} < input > said.txt`);
  expect([await tty.exited, readFileSync(lab.path("said.txt"), "utf8")]).toEqual([0, "**Yes**\n".repeat(3)]);
  expect([tty.text, lab.read("f")]).toEqual([expect.stringMatching(/\n\+made\n.*f +\+1 added\nDeleted f/s), ""]);
  expect(model.turns[2].news).toMatch(/Next\n.*the user undid your last turn.*\nf\n/s);
  expect(model.turns.at(-1).heard.join()).toMatch(/^(?!.*undid).*Afresh$/s);
});

test("at a terminal, a run takes feedback, consent and answers, even with its output piped", async ({ lab }) => {
  const model = await lab.model({
    a: [
      call("wait", { seconds: 600 }),
      shell("rm x\u200b\r"),
      shell("touch f"),
      call("ask", { text: "Which?" }),
      finish(),
    ],
    lead: [({ news }) => (news.includes("Be brief") ? shell(lab.sleep, 600) : never)],
  });
  lab.write("g.yaml", "clones: {a: {goal: g, approve: always}}\ngoal: g");
  const tty = lab.shell(`{ roslin run g.yaml --sandbox ${lab.sandbox}; echo "exit $?"; } | cat; stty -a`);
  await tty.shows("Type to tell the lead");
  await type(tty, "Be brief");
  await tty.shows("lead will read it when it starts");
  await type(tty, "@b Hello");
  await tty.shows('has no clone named "b". It has: a, lead.');
  await tty.shows("waiting for news");
  await type(tty, "@a Go ahead");
  await tty.shows(/\? a wants to run:\n {2}┃ rm x\\u\{200b\}\\u\{d\}\n.*allow\? ›$/s);
  await type(tty, "yes, but use touch");
  await tty.shows(/┃ touch f\n.*allow\? ›$/s);
  await type(tty, "y");
  await tty.shows(/┃ Which\?\n.*answer a ›$/s);
  await type(tty, "The second");
  await tty.shows("$ sleep 600");
  expect(model.turnsOf("a").map(({ news }) => news.split("\n").at(-1))).toEqual([
    "g",
    "Go ahead",
    "yes, but use touch",
    "[exit code 0]",
    "The second",
  ]);
  tty.press(KEYS.ctrlC);
  await tty.exited;
  expect(tty.text).toMatch(/paused after.*exit 130.* icanon.* echo /s);
});

test("a run in the background of a terminal does not read it, and does not wait for it", async ({ lab }) => {
  lab.write("g.yaml", "commands: [touch f]\napprove: always");
  const command = `'${process.execPath}' '${installed("dist", "cli.js")}' run g.yaml --sandbox ${lab.sandbox}`;
  const tty = lab.shell(`set -m; ${command} & wait $!`);
  expect([await tty.exited, tty.text]).toEqual([3, expect.stringContaining("roslin approve g-")]);
});

test("attach shows a live terminal, and what is typed there reaches the command and is stored nowhere", {
  tags: "own-stack",
}, async ({ lab }) => {
  const login = `printf '\\033]0;title\\007\\033[31mred\\033[0m\\n'; read -p 'Token: ' t; read -sp 'PIN: ' p; read -p 'Sure? ' s; echo "got $t $p"; echo "$t $p $s" > typed`;
  const model = await lab.model({
    lead: [shell(login), call("wait"), shell("cut -d' ' -f1 typed"), finish()],
  });
  const running = lab.launch("goal: g");
  await until(() => model.turns.length === 2);
  const tty = lab.tty("attach", "test");
  await tty.shows("red\nToken:");
  for (const key of "swordfiz\x7fsh-42\r") tty.press(key);
  await tty.shows("Token: swordfish-42\nPIN:");
  tty.press("9137\r");
  await tty.shows("Sure?");
  expect(await lab.shell("printf 'y\\n' | roslin attach test/lead --job 1").exited).toBe(0);
  expect([(await running.outcome).code, await tty.exited, lab.read("typed")]).toEqual([0, 0, "swordfish-42 9137 y\n"]);
  expect([tty.raw.includes("\x1b[31mred"), tty.raw.includes("\x1b]0;")]).toEqual([true, false]);
  expect(model.turns[2].news).toMatch(
    /\[typed by the user\]\n.*Sure\? \[typed by the user\]\ngot \[redacted\] \[redacted\]$/s,
  );
  expect(model.turns[3].news).toBe("[redacted]\n[exit code 0]");
  expect(lab.storedWith("swordf")).toEqual([]);
});
