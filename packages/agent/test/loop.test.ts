import { BUILT_IN_TOOLS, callsOf } from "@roslin/protocol";
import { describe, expect, test } from "vitest";
import { TOOLS } from "../src/tools/index.ts";
import { Crash, call, FakeClone, finish, shell } from "./fake-clone.ts";

const APPROVED = { type: "approved", covers: 1 };
const DENIED = { type: "denied", feedback: "Too risky" };
const PARKED = { type: "parked", wakeAtMs: null };
const COUNTER = { without: [], modules: [], mcp: {}, functions: [{ name: "count", description: "", parameters: {} }] };

const ended = (outcome) => ({ type: "ended", outcome: expect.objectContaining(outcome) });
const succeeded = ended({ status: "succeeded" });
const message = (text, more = {}) => ({ type: "message", from: null, text, ...more });
const outcomeOf = (from) => ({
  type: "outcome",
  from,
  outcome: { status: "succeeded", result: "It is smooth", reason: null, checked: false },
});

describe("steps", () => {
  test("a command is recorded before it runs, and its result reaches the model", async () => {
    const clone = new FakeClone([shell("touch door"), finish("Painted")]);
    let lastRecord = null;
    clone.onEffect = () => {
      lastRecord = clone.records.at(-1);
    };
    expect(await clone.run()).toEqual(ended({ status: "succeeded", result: "Painted", checked: false }));
    expect(lastRecord).toMatchObject({ type: "intended", command: "touch door" });
    expect(clone.records.map(({ type }) => type).join(" ")).toBe("claimed began replied intended done replied left");
    expect(clone.heard).toEqual([expect.stringContaining("Paint the door"), "ran touch door\n[exit code 0]"]);
  });

  test("several commands run until one fails, and the model is told of the rest", async () => {
    const clone = new FakeClone([call("shell", { commands: ["one", "false", "three"] }), finish()]);
    await clone.run();
    expect(clone.effects).toEqual(["one", "false"]);
    expect(clone.heard[1]).toMatch(/\$ one.*exit code 0.*\$ false.*exit code 1.*not run:\n\$ three/s);
  });

  test("a finish is made after the calls beside it", async () => {
    const clone = new FakeClone([[finish(), shell("one")]]);
    expect(await clone.run()).toEqual(succeeded);
    expect(clone.effects).toEqual(["one"]);
  });

  test("a call that cannot be made is answered with the reason, and loose arguments are accepted", async () => {
    const calls = [call("paint"), { ...shell(""), arguments: "{" }, call("write", { path: "a" })];
    const clone = new FakeClone([[...calls, call("shell", { command: null, commands: "one", wait: "5" })], finish()]);
    await clone.run();
    expect(clone.heard.slice(1, 4)).toEqual([/paint/, /JSON/, /content/].map((text) => expect.stringMatching(text)));
    expect(clone.effects).toEqual(["one"]);
  });

  test("an extension gets back the state that it saved", async () => {
    const clone = new FakeClone([call("count"), call("count"), finish()], { tools: COUNTER });
    await clone.run();
    expect(clone.heard.slice(1)).toEqual(["call 1", "call 2"]);
  });

  test("a goal file's commands ask no model when they succeed, and hand over when they fail", async () => {
    const passing = new FakeClone([], { setup: ["prepare"], commands: ["one", "two"] });
    expect(await passing.run()).toEqual(ended({ status: "succeeded", result: "ran two" }));
    expect([passing.effects, passing.requests]).toEqual([["prepare", "one", "two"], []]);

    const failing = new FakeClone([finish()], { commands: ["false", "two"] });
    expect(await failing.run()).toEqual(succeeded);
    expect(failing.heard[0]).toMatch(/\$ false.*not run:\n\$ two/s);
  });

  test("a clone that repeats itself is warned, and then paused", async () => {
    const clone = new FakeClone(Array(20).fill(shell("false")));
    expect(await clone.run()).toEqual({ type: "paused", pause: { reason: expect.stringContaining("it is stuck") } });
    expect(clone.records.filter(({ type }) => type === "warned")).toHaveLength(1);
    expect(clone.effects).toHaveLength(6);
  });

  test("the built-in tools are those that a goal file may name", () => {
    expect(TOOLS.map(({ name }) => name).sort()).toEqual([...BUILT_IN_TOOLS].sort());
  });
});

describe("consent", () => {
  const GUARDED = [
    [shell("rm door"), "run", "rm door"],
    [call("job", { input: "yes" }), "type into a job", "job yes"],
    [call("write", { path: "door", content: "red" }), "write door", "write door"],
    [call("edit", { path: "door", old: "a", new: "b" }), "edit door", "edit door"],
    [call("reset"), "reset its sandbox", "reset"],
    [call("clone", { name: "aide", goal: "Help", check: "true" }), "start aide, whose check will run", "clone aide"],
    [call("count"), "call count", "count"],
  ];

  test.for(GUARDED)("%j waits for approval, and happens only with it", async ([guarded, action, effect]) => {
    for (const answer of [APPROVED, DENIED]) {
      const clone = new FakeClone([guarded], { approve: ["*"], tools: COUNTER });
      expect(await clone.run()).toEqual(PARKED);
      expect(await clone.run()).toEqual(PARKED);
      expect(clone.effects).toEqual([]);
      clone.answer(answer);
      await clone.run();
      expect([...clone.questions.values()]).toEqual([{ kind: "approval", action, text: expect.any(String) }]);
      expect(clone.effects).toEqual(answer === APPROVED ? [effect] : []);
    }
  });

  test.for([
    [call("read", { path: "./a/secret" }), "read secret"],
    [call("send", { to: "aide", text: "Hello" }), "send aide"],
    [call("search", { query: "paint" }), "search"],
  ])("%j needs approval only if a pattern names its tool", async ([optional, pattern]) => {
    const free = new FakeClone([optional, finish()], { approve: ["*"] });
    expect(await free.run()).toEqual(succeeded);
    expect(free.effects).toHaveLength(1);
    const guarded = new FakeClone([optional, finish()], { approve: [pattern] });
    expect(await guarded.run()).toEqual(PARKED);
    expect(guarded.effects).toEqual([]);
  });

  test("a denial drops the rest of the turn, says what ran, and is kept as an instruction", async () => {
    const turn = [call("shell", { commands: ["one", "rm door", "three"] }), shell("four")];
    const clone = new FakeClone([turn, finish()], { approve: ["rm"] });
    clone.onQuestion = () => clone.answer(DENIED);
    await clone.run();
    expect(clone.effects).toEqual(["one"]);
    expect(clone.heard[1]).toMatch(/\$ one.*not run:\n\$ rm door\n\$ three.*did not allow.*Too risky/s);
    expect(clone.heard[2]).toContain("the call before it was not");
    expect(clone.state.instructions).toEqual([expect.stringMatching(/rm door.*Too risky/s)]);
  });

  test("an approval does not count if the user has stopped the call since", async () => {
    const clone = new FakeClone([shell("rm door"), finish()], { approve: ["rm"] });
    await clone.run();
    clone.answer(APPROVED);
    clone.post(message("Leave it", { now: true }));
    await clone.run();
    expect(clone.effects).toEqual([]);
  });

  test("a goal file's steps need approval too, and a clone with no model fails without it", async () => {
    const commands = [{ action: "write", path: "door", content: "red" }, "rm door"];
    const clone = new FakeClone(null, { commands, approve: ["*"] });
    clone.onQuestion = ({ action }) => clone.answer(action === "run" ? DENIED : APPROVED);
    expect(await clone.run()).toEqual(ended({ status: "failed", reason: "`rm door` was denied: Too risky" }));
    expect(clone.effects).toEqual(["write door"]);
  });
});

describe("checks", () => {
  test("a failed check sends the model back to work", async () => {
    const clone = new FakeClone([finish(), shell("touch door"), finish()], { check: "test door" });
    expect(await clone.run()).toEqual(ended({ status: "succeeded", checked: true }));
    expect(clone.effects).toEqual(["test door", "test door", "touch door", "test door"]);
    expect(clone.heard[1]).toContain("exit code 1");
  });

  test("a clone fails when its attempts are used up", async () => {
    const clone = new FakeClone(Array(5).fill(finish()), { check: "false" });
    expect(await clone.run()).toEqual(ended({ status: "failed", reason: expect.stringContaining("check: `false`") }));
    expect(clone.requests).toHaveLength(3);
  });

  test("a check that passes before any work is pointed out", async () => {
    const clone = new FakeClone([finish()], { check: "true" });
    await clone.run();
    expect(clone.logs).toContainEqual(expect.objectContaining({ type: "precheck", level: "warn" }));
  });

  test("a question is not a success, even if the check would pass", async () => {
    const clone = new FakeClone(["Which colour?", "Red or green?"], { check: "true" });
    expect(await clone.run()).toEqual(ended({ status: "failed", reason: expect.stringContaining("a question") }));
  });
});

describe("mail", () => {
  test("a message is read once, and a finish waits until the model has seen it", async () => {
    const clone = new FakeClone([[shell("one"), finish("Red")], finish("Green")]);
    clone.onEffect = () => clone.post(message("Make it green"));
    expect(await clone.run()).toEqual(ended({ result: "Green" }));
    expect(clone.heard.filter((text) => text.includes("Make it green"))).toHaveLength(1);
  });

  test.for([[[shell("one"), shell("two")]], [call("shell", { commands: ["one", "two"] })]])(
    "an urgent message drops the commands that have not begun, in %j",
    async ([turn]) => {
      const clone = new FakeClone([turn, finish()]);
      clone.onEffect = () => clone.post(message("Stop", { now: true }));
      await clone.run();
      expect(clone.effects).toEqual(["one"]);
      expect(clone.heard.join()).toMatch(/ran one.*the user spoke first.*Stop/s);
    },
  );

  test("a clone parks until its child has reported, and cannot finish before", async () => {
    const clone = new FakeClone([call("clone", { name: "sander", goal: "Sand" }), finish("Early"), finish("Late")]);
    expect(await clone.run()).toEqual(PARKED);
    clone.post(outcomeOf("sander"));
    expect(await clone.run()).toEqual(ended({ result: "Late" }));
    expect(clone.heard.join()).toContain("It is smooth");
  });

  test("an answer to another question is ignored", async () => {
    const clone = new FakeClone([call("ask", { text: "Which colour?" }), finish()]);
    await clone.run();
    clone.post({ type: "answer", ticket: "stale", answer: { type: "answered", from: null, text: "Red" } });
    expect(await clone.run()).toEqual(PARKED);
    clone.answer({ type: "answered", from: null, text: "Green" });
    expect(await clone.run()).toEqual(succeeded);
    expect(clone.heard[1]).toBe("The user answered:\nGreen");
  });

  test("a chat asks its model once for each message", async () => {
    const clone = new FakeClone(["Hello", "Goodbye"], { goals: [], isChat: true });
    for (const [turns, text] of ["Hi", "Bye"].entries()) {
      expect(await clone.run()).toEqual(PARKED);
      expect(clone.requests).toHaveLength(turns);
      clone.post(message(text));
    }
    expect(await clone.run()).toEqual(PARKED);
    expect(clone.heard).toEqual(["Hi", "Bye"].map((text) => expect.stringContaining(text)));
  });
});

describe("recovery", () => {
  function busyClone() {
    const script = [
      [call("shell", { commands: ["one", "rm old"] }), call("write", { path: "notes", content: "red" })],
      [call("clone", { name: "sander", goal: "Sand" }), call("send", { to: "painter", text: "Wait" })],
      call("wait"),
      call("ask", { text: "Which colour?" }),
      finish(),
      shell("touch door"),
      finish("Painted"),
    ];
    const spec = { setup: ["prepare"], commands: ["try", "false"], check: "test door", approve: ["rm"] };
    const clone = new FakeClone(script, spec);
    clone.onQuestion = ({ kind }) =>
      clone.answer(kind === "approval" ? APPROVED : { type: "answered", from: null, text: "Green" });
    clone.onEffect = (what) => what === "clone sander" && clone.post(outcomeOf("sander"));
    return clone;
  }

  /** All that a user or a model could notice. The ids of calls and questions are positions, which a restart shifts. */
  const traceOf = (clone) => ({
    effects: clone.effects,
    questions: [...clone.questions.values()],
    heard: clone.heard,
    calls: clone.state.messages.flatMap(callsOf).map(({ name }) => name),
    outcome: clone.state.outcome,
  });

  async function undisturbed() {
    const clone = busyClone();
    expect(await clone.run()).toEqual(ended({ status: "succeeded", result: "Painted", checked: true }));
    return clone;
  }

  test("a crash at any record loses nothing and repeats no effect", async () => {
    const expected = await undisturbed();
    for (let maxRecords = 0; maxRecords < expected.records.length; maxRecords++) {
      const clone = busyClone();
      await expect(clone.run({ maxRecords })).rejects.toThrow(Crash);
      await clone.run();
      expect(traceOf(clone), `after ${maxRecords} records`).toEqual(traceOf(expected));
    }
  });

  test("so does a crash after every record", async () => {
    const [expected, clone] = [await undisturbed(), busyClone()];
    // Each incarnation writes its claim and one more record.
    for (let runs = 0; !clone.state.outcome && runs < 2 * expected.records.length; runs++)
      await clone.run({ maxRecords: clone.records.length + 2 }).catch((error) => expect(error).toBeInstanceOf(Crash));
    expect(traceOf(clone)).toEqual(traceOf(expected));
  });

  test("an extension's call that may have been made is not made again", async () => {
    const clone = new FakeClone([call("count"), finish()], { tools: COUNTER });
    await expect(clone.run({ maxRecords: 4 })).rejects.toThrow(Crash);
    await clone.run();
    expect(clone.effects).toEqual(["count"]);
  });

  test("a goal file's commands are not repeated, whatever a power cut takes from the journal's end", async () => {
    const start = () => new FakeClone(null, { setup: ["prepare"], commands: ["one", "two", "three"] });
    const whole = start();
    await whole.run();
    for (let kept = 0; kept < whole.records.length; kept++) {
      const clone = start();
      await clone.run();
      clone.records.length = kept;
      expect(await clone.run()).toEqual(succeeded);
      expect(clone.effects, `with ${kept} records`).toEqual(whole.effects);
    }
  });

  test("a lost command with no model to ask is run again only by the user's resume", async () => {
    const clone = new FakeClone(null, { commands: ["halt"] });
    for (const [resumes, times] of [
      [0, 1],
      [0, 1],
      [1, 2],
    ]) {
      expect(await clone.run({ resumes })).toMatchObject({ type: "paused" });
      expect(clone.effects).toHaveLength(times);
    }
  });
});
