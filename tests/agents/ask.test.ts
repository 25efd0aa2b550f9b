import { call, finish, gate, shell, test, together, until } from "@roslin/testkit";
import { expect } from "vitest";

const ask = (text, to) => call("ask", { text, to });
const send = (to, text) => call("send", { to, text });
const report = ({ news }) => finish(news);

test("a child asks its superior, which is reminded until it answers, and can send the child back to work", async ({
  lab,
}) => {
  const model = await lab.model({
    lead: [
      call("clone", { name: "kid", goal: "g" }),
      // The question may come before this turn, or during its wait.
      call("wait"),
      ...Array(8).fill(({ news, heard }) => {
        if (news.includes("second try")) return finish();
        if (news.includes("first try")) return send("kid", "That is wrong");
        const mustAnswer = heard.join().includes("cannot go on until") && !heard.join().includes("Sent to");
        return mustAnswer ? send("kid", "Port 80") : call("wait");
      }),
    ],
    kid: [ask("Which port?"), finish("first try"), finish("second try")],
  });
  const { code, clone } = await lab.run("goal: g");
  expect([code, clone("kid").round, clone("kid").result]).toEqual([0, 2, "second try"]);
  expect(model.turnsOf("lead").at(-1).heard.join()).toContain(
    "Question from kid, which waits until you answer with send:\nWhich port?",
  );
  expect(
    model
      .turnsOf("kid")
      .map(({ news }) => news)
      .slice(1),
  ).toEqual(["lead answered:\nPort 80", expect.stringContaining("Message from lead:\nThat is wrong")]);
});

test("siblings message and ask each other, and no question can wait for ever", async ({ lab }) => {
  const asked = gate();
  const model = await lab.model({
    a: [
      together(ask("?", "nobody"), ask("?", "lead"), ask("How many?", "b")),
      together(send("b", "Thanks"), ask("And why?", "b")),
      report,
    ],
    // Its first message is written before it has seen the question, so it is no answer.
    b: [
      () => asked.opened.then(() => together(send("a", "Hello"), ask("?", "a"))),
      together(send("a", "Seven"), call("wait", { seconds: 600 })),
      () =>
        until(() => lab.said("a", "question").length === 2).then(() => call("finish", { result: "no", failed: true })),
      finish("at last"),
    ],
    lead: [send("b", "Try again"), call("wait"), report],
  });
  const running = lab.launch("clones: {a: g, b: g}\ngoal: g");
  await until(() => lab.said("a", "question").length === 1);
  asked.open();
  await until(() => model.turnsOf("lead").length > 0);
  expect(model.turnsOf("a")[1].news).toMatch(
    /^No clone is named nobody. The others are: b, lead.*lead starts only when others have ended.*b answered:\nSeven\nMessage from b:\nHello$/s,
  );
  expect(model.turnsOf("b")[1].news).toContain("a is waiting, itself or through others, for an answer from you");
  expect(model.turnsOf("a")[2].news).toContain("b ended without answering.");
  const { code, clone } = await running.outcome;
  expect([code, clone("b").round]).toEqual([0, 2]);
  expect(clone("lead").result).toContain("b succeeded. Its result:\nat last");
});

test("a question to the person outlives every process, shows in ps, and is answered from another terminal", {
  tags: "own-stack",
}, async ({ lab }) => {
  const model = await lab.model({ lead: [ask("Which \x1b[2Jcolour?"), report] });
  const first = await lab.run("goal: g");
  const question = {
    number: 1,
    clone: "lead",
    kind: "question",
    commands: ['roslin answer test/lead "your answer"'],
  };
  expect(first).toMatchObject({ code: 3, view: { status: "paused", questions: [question] } });
  expect(lab.processes()).toEqual([]);
  await lab.client();
  expect((await lab.roslin("ps", "test")).stdout).toContain(
    `? lead asks:\n  ┃ Which \ufffd[2Jcolour?\n  ${question.commands[0]}`,
  );
  expect((await lab.roslin("ps")).stdout).toContain(question.commands[0]);
  expect(await lab.roslin("approve", "test")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("Use answer instead"),
  });
  expect((await lab.roslin("answer", "test", "dark", "green")).stderr).toContain("is at work again");
  expect((await lab.json("wait", "test")).clone("lead").result).toBe("The user answered:\ndark green");
  expect(model.turns).toHaveLength(2);
});

test("a detached swarm waits with its jobs alive, answer_time makes a run wait, and that costs no time", async ({
  lab,
}) => {
  await lab.model({ lead: [shell("sleep 600", 0), ask("Go on?"), call("job", { wait: 0 }), report] });
  await lab.run("goal: g", "--detach");
  const { seconds } = await lab.reaches("waiting");
  expect(await lab.json("wait", "test")).toMatchObject({ code: 3, view: { status: "waiting", seconds } });
  await lab.roslin("tell", "test", "Yes");
  expect((await lab.json("wait", "test")).clone("lead").result).toContain("Still running, as job 1");

  const running = lab.launch("goal: g\nlimits: {answer_time: 1h}", "--name", "patient");
  await lab.reaches("waiting", "patient");
  expect((await lab.roslin("answer", "patient/lead", "Yes")).stderr).toBe("");
  expect((await running.outcome).code).toBe(0);
});
