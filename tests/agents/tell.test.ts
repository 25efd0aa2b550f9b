import { call, finish, gate, shell, test, together, until } from "@roslin/testkit";
import { expect } from "vitest";

const never = new Promise(() => {});
const count = (texts, words) => texts.join("\n").split(words).length - 1;

test("an instruction cuts a long shell wait short, and --wait returns when the model has it", async ({ lab }) => {
  const replied = gate();
  const model = await lab.model({
    lead: [shell(`echo begun; ${lab.sleep}`, 600), () => replied.opened.then(() => finish())],
  });
  const running = lab.launch("goal: g");
  await until(() => lab.sleepers() === 1);
  expect(await lab.roslin("tell", "test", "--wait", "--", "-v", "is enough")).toMatchObject({ code: 0 });
  expect(model.turns[1].news).toMatch(/^begun\n\[Still running, as job 1.*Instruction from the user:\n-v is enough$/s);
  replied.open();
  expect((await running.outcome).code).toBe(0);
});

test("--now cuts the reply under way, and drops the calls that have not begun", async ({ lab }) => {
  const model = await lab.model({
    lead: [
      ({ news }) =>
        news.includes("first")
          ? together(call("shell", { commands: [`touch a; ${lab.sleep}`, "touch b"] }), shell("touch c"))
          : never,
      finish(),
    ],
  });
  const running = lab.launch("goal: g");
  await until(() => model.turns.length === 1);
  await lab.roslin("tell", "test", "--now", "first");
  await until(() => lab.sleepers() === 1);
  await lab.roslin("tell", "test", "--now", "second");
  const { code, view } = await running.outcome;
  expect([code, view.files, model.turns.map(({ step }) => step)]).toEqual([0, ["a"], [1, 1, 2]]);
  expect(model.turns[2].news).toMatch(/not run:\n\$ touch b\n.*because the user spoke first.*\nsecond$/s);
  expect(count(model.turns[2].heard, "\nfirst")).toBe(1);
});

test("instructions reach the model once each and in order, though the clone is killed between them", async ({
  lab,
}) => {
  const model = await lab.model(({ heard }) => (count(heard, "note 12;") > 0 ? finish() : shell("sleep 0.1")));
  const running = lab.launch("goal: g\nlimits: {steps: 500}");
  const client = await lab.client();
  await lab.pidOf("lead");
  for (let number = 1; number <= 12; number++) {
    const request = { id: `id-${number}`, swarm: "test", text: `note ${number};`, now: number % 3 === 0 };
    await Promise.all([client.call("tell", request), client.call("tell", request)]);
    if (number % 4 === 1) process.kill(await lab.pidOf("lead", (number + 3) / 4), "SIGKILL");
  }
  expect((await running.outcome).code).toBe(0);
  const numbers = [
    ...model.turns
      .at(-1)
      .heard.join()
      .matchAll(/note (\d+);/g),
  ].map(([, number]) => Number(number));
  expect(numbers).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]);
});

test("with no lead, all top-level clones are told, and --wait says when a paused one cannot hear", async ({ lab }) => {
  const model = await lab.model(({ step }) => (step === 1 ? call("wait", { seconds: 600 }) : finish()));
  const running = lab.launch("clones: {a: g, b: g}");
  await until(() => ["a", "b"].every((name) => lab.said(name, "waiting").length > 0));
  await lab.roslin("pause", "test/b");
  const told = await lab.roslin("tell", "test", "go", "--wait", "--json");
  expect([told.code, JSON.parse(told.stdout)]).toMatchObject([3, { clones: ["a", "b"], unheard: ["b"] }]);
  expect(await running.outcome).toMatchObject({ code: 3, view: { reason: "a person paused b" } });
  expect((await lab.json("resume", "test/b")).code).toBe(0);
  expect(model.turnsOf("b")[1].news).toBe("Instruction from the user:\ngo");
});

test.for([
  ["giving up", together(call("send", { to: "nobody", text: "x" }), call("finish", { result: "no", failed: true }))],
  ["a wait", together(call("wait", { seconds: 600 }), finish())],
])("an instruction is not lost to a finish that was planned beside %s", async ([, reply], { lab }) => {
  const told = gate();
  const model = await lab.model({ lead: [() => told.opened.then(() => reply), finish()] });
  const running = lab.launch("goal: g");
  await until(() => model.turns.length === 1);
  await (await lab.client()).call("tell", { id: "1", swarm: "test", text: "One more thing" });
  told.open();
  expect([(await running.outcome).code, count(model.turns[1].heard, "One more thing")]).toEqual([0, 1]);
});

test("words are sent as they were typed, or the command fails", async ({ lab }) => {
  const model = await lab.model(() => call("ask", { text: "Well" }));
  await lab.run("goal: g", "--name", "help", "--detach");
  const texts = [
    ["please", "help"],
    ["-h is broken"],
    ['"quoted"'],
    ["- a", "-"],
    ["--now", "false", "alarm"],
    ["--", "--json"],
  ];
  for (const words of texts) expect((await lab.roslin("tell", "help", ...words)).code).toBe(0);
  for (const words of [
    ["use", "--json", "output"],
    ["try", "--help"],
    ["try", "--version"],
  ])
    expect((await lab.roslin("tell", "help", ...words)).code).toBe(2);
  const heard = await until(
    () =>
      model.turns
        .at(-1)
        ?.heard.join("\n")
        .match(/.*--json.*/s)?.[0],
  );
  for (const text of ["please help", "-h is broken", '"quoted"', "- a -", "false alarm"]) expect(heard).toContain(text);
  expect(heard).not.toMatch(/output|try/);
  expect((await lab.json("stop", "help")).view.swarm).toBe("help");
  expect((await lab.roslin("tell", "--help")).stdout).toContain("Send an instruction");
});
