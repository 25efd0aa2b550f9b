import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, symlinkSync } from "node:fs";
import { call, finish, gate, installed, shell, test, until } from "@roslin/testkit";
import { defineTool, Roslin, z } from "roslin";
import { expect } from "vitest";

const libraryOf = (lab) => new Roslin({ cwd: lab.folder, env: lab.env });

/** A program of the user's, in a folder where "roslin" is this checkout. */
function script(lab, text) {
  mkdirSync(lab.path("node_modules"), { recursive: true });
  symlinkSync(installed(), lab.path("node_modules", "roslin"));
  const child = spawn(process.execPath, [lab.write("script.mjs", text)], { cwd: lab.folder, env: lab.env });
  const output = { text: "" };
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (output.text += chunk));
  return { child, output, exited: once(child, "close") };
}

test("a script runs an agent with its own function, gets checked JSON, and exits with nothing left running", {
  tags: ["own-stack", "core"],
}, async ({ lab }) => {
  const model = await lab.model({
    lead: [
      call("weather", { city: "Bergen" }),
      call("finish", { result: { rain: "yes" } }),
      call("finish", { result: { rain: true } }),
    ],
  });
  const { output, exited } = script(
    lab,
    `import { existsSync } from "node:fs";
    import { run, z } from "roslin";
    console.log(existsSync(process.env.ROSLIN_HOME));
    const weather = ({ city }) => \`rain in \${city}, says \${process.pid}\`;
    const { status, data } = await run({ goal: "g", sandbox: "${lab.sandbox}", tools: [weather], result: { schema: z.object({ rain: z.boolean() }) } });
    console.log(status, data, process.pid);`,
  );
  expect(await exited).toEqual([0, null]);
  const [, pid] = /^false\nsucceeded \{ rain: true \} (\d+)\n$/.exec(output.text) ?? [output.text, output.text];
  const [first, second, third] = model.turns;
  expect(second.news).toBe(`rain in Bergen, says ${pid}`);
  expect(third.news).toContain("result/rain must be boolean");
  const shapes = Object.fromEntries(
    first.body.tools.map(({ function: tool }) => [tool.name, tool.parameters.properties]),
  );
  expect(shapes).toMatchObject({ weather: { city: {} }, finish: { result: { required: ["rain"] } } });
  await until(() => lab.processes().length === 0);
});

test("a loop over the events approves, denies and tells, and a message to a swarm that has ended runs it again", async ({
  lab,
}) => {
  const model = await lab.model({
    lead: [shell("touch no"), shell("touch yes"), finish("one"), finish("two"), shell("true")],
  });
  const roslin = libraryOf(lab);
  const swarm = await roslin.start({ goal: "g", sandbox: lab.sandbox, approve: "always" }, { name: "test" });
  for await (const event of swarm) {
    if (event.type !== "question") continue;
    // An answer may take longer than a swarm that nobody attends would wait.
    await lab.reaches("waiting");
    if (event.msg.includes("touch no")) await swarm.deny("the other", { question: event.number });
    else await swarm.approve();
  }
  expect(await swarm.wait()).toMatchObject({ status: "succeeded", result: "one", files: ["yes"] });

  expect(await swarm.tell("again")).toMatchObject({ woke: true });
  const results = [];
  for await (const event of swarm) if (event.type === "outcome") results.push(event.result);
  expect(results).toEqual(["two"]);
  expect(model.turns[3].news).toContain("again");

  await swarm.tell("more");
  expect(await swarm.wait()).toMatchObject({ status: "paused", questions: [{ text: "true" }] });
  await swarm.stop();
  expect((await swarm.wait()).status).toBe("stopped");
  await expect(roslin.start({ gaol: "g" })).rejects.toMatchObject({
    code: "bad_input",
    message: expect.stringContaining('Did you mean "goal"'),
  });
  await roslin.close();
});

test.for(["local nodes", "a cluster"])(
  "a caller's exit pauses its swarm on %s, and its lost call is not made again",
  { tags: "own-stack" },
  async (where, { lab }) => {
    const model = await lab.model({ lead: [call("count"), call("count"), call("count"), finish()] });
    const user = where === "a cluster" ? lab.machine() : lab;
    if (user !== lab)
      user.env.ROSLIN_NATS_URL = JSON.parse((await lab.serve("up", "--slots", "4", "--json")).output.stdout).url;
    const { child, output } = script(
      user,
      `import { defineTool, start } from "roslin";
    const count = defineTool({ name: "count", description: "d", state: { n: 0 }, run: (_, { state }) => ++state.n < 2 || new Promise(() => console.log("stuck")) });
    await start({ goal: "g", sandbox: "${lab.sandbox}", model: "openai/scripted", tools: [count] }, { name: "test" });`,
    );
    await until(() => output.text);
    expect(output.text).toBe("stuck\n");
    child.kill("SIGKILL");
    await lab.reaches("paused");
    expect((await user.roslin("resume", "test")).stderr).toContain("Resume it from a program");

    const roslin = libraryOf(user);
    await expect(roslin.open("test").resume()).rejects.toThrow("needs the functions count");
    const count = defineTool({
      name: "count",
      description: "d",
      input: z.object({}),
      run: (_, { state }) => `n=${++state.n}`,
    });
    const swarm = await roslin.open("test", { tools: [count] }).resume();
    expect((await swarm.wait()).status).toBe("succeeded");
    expect(model.turns.slice(2).map(({ news }) => news)).toEqual([expect.stringContaining("unknown"), "n=2"]);
    await roslin.close();
  },
);

test("a program chats, consents, reads what was shown, and reopens the conversation", { tags: "own-stack" }, async ({
  lab,
}) => {
  const model = await lab.model({
    lead: [{ text: "Hello." }, shell("echo shown"), { text: "Done." }, { text: "Back." }],
  });
  const roslin = libraryOf(lab);
  const chat = await roslin.chat({ name: "test", sandbox: lab.sandbox, approve: "always" });
  expect(await chat.say("hi")).toMatchObject({ text: "Hello.", questions: [] });
  expect(await chat.say("work")).toMatchObject({ text: "", questions: [{ text: "echo shown" }] });
  await chat.swarm.approve();
  expect(await chat.listen()).toMatchObject({ text: "Done.", questions: [] });
  await Promise.all([chat.close(), chat.close()]);
  await expect(chat.say("lost")).rejects.toThrow("is closed");

  expect((await chat.swarm.status()).status).toBe("paused");
  expect(await chat.swarm.attach().recording()).toMatchObject([{ command: "echo shown", text: "shown\r\n" }]);
  const said = [];
  for await (const { type, msg } of chat.swarm.log()) if (type === "text" || type === "words") said.push(msg);
  expect(said).toEqual(["Hello.", "Done."]);

  await expect(roslin.chat({ name: "test", approve: "never" })).rejects.toMatchObject({ code: "conflict" });
  const again = await roslin.chat();
  expect(await again.say("still there?")).toMatchObject({ swarm: "test", text: "Back." });
  expect(JSON.stringify(model.turns.at(-1).body)).toContain("Hello.");
  await again.close();
  await roslin.close();
  await until(() => lab.processes().length === 0);
});

test("a clone is paused and resumed while its swarm runs on, with the same functions", async ({ lab }) => {
  const released = gate();
  const model = await lab.model({
    quick: ({ step }) => (step === 1 ? shell(lab.sleep, 600) : finish()),
    slow: [call("hold", { query: "q" }), finish()],
  });
  const hold = ({ query, sizes = [1, 2], /* so, */ more = { mark: ")" } }) =>
    released.opened.then(() => [query, sizes, more]);
  const roslin = libraryOf(lab);
  const swarm = await roslin.start(
    { clones: { quick: "g", slow: "g" }, sandbox: lab.sandbox, tools: [hold] },
    { name: "test" },
  );
  await until(() => lab.sleepers() === 1 && lab.said("slow", "tool").length === 1);
  await swarm.clone("quick").pause();
  await swarm.clone("quick").resume();
  await swarm.clone("quick").tell("Finish now");
  await lab.reaches("succeeded", "test/quick");
  released.open();
  expect(await swarm.wait()).toMatchObject({ status: "succeeded" });
  const { body, news } = model.turnsOf("slow")[1];
  const { properties } = body.tools.find(({ function: tool }) => tool.name === "hold").function.parameters;
  expect([Object.keys(properties), JSON.parse(news)[0]]).toEqual([["query", "sizes", "more"], "q"]);

  await swarm.save({ out: "saved.json", configOnly: true });
  expect(roslin.validate({ file: "saved.json" }).clones).toEqual(["quick", "slow"]);
  await expect(roslin.run({ file: "saved.json" }, { approve: "always" })).rejects.toThrow(
    "keeps its variables and its policy",
  );
  await roslin.close();
});

test("a result has to pass its schema's formats and refinements, also after a resume", async ({ lab }) => {
  const result = (day, count) => finish(JSON.stringify({ day, count }));
  const model = await lab.model({
    lead: [result("2026-02-30", 2), result("2026-02-03", 3), call("ask", { text: "Even" }), result("2026-02-03", 4)],
  });
  const schema = z.object({
    day: z.iso.date(),
    count: z.number().refine(async (count) => count % 2 === 0, "has to be even"),
  });
  const roslin = new Roslin({ cwd: lab.folder, env: lab.env });
  const { swarm } = await roslin.run({ goal: "g", sandbox: lab.sandbox, result: { schema } });
  expect(model.turns.slice(1).map(({ news }) => news)).toEqual([
    expect.stringContaining("result/day"),
    expect.stringContaining("result/count: has to be even"),
  ]);
  await expect(roslin.open(swarm).resume()).rejects.toThrow('"schemas"');
  const opened = roslin.open(swarm, { schemas: [schema] });
  await opened.answer("Yes");
  expect((await opened.wait()).data).toEqual({ day: "2026-02-03", count: 4 });
  await expect(roslin.run({ file: "g.yaml", approve: "always" })).rejects.toThrow('cannot stand beside "file"');
  await roslin.close();
});

test("a Zod schema takes what Zod takes, and needs its program only for what JSON Schema cannot say", async ({
  lab,
}) => {
  await lab.model(() => finish(JSON.stringify({ code: "ABC", price: 0.07, link: "https://example.org" })));
  const roslin = new Roslin({ cwd: lab.folder, env: lab.env });
  const plain = z.object({ code: z.string(), price: z.number().multipleOf(0.01), link: z.url() });
  const run = (schema, detach) => roslin.run({ goal: "g", sandbox: lab.sandbox, result: { schema } }, { detach });
  expect((await run(plain, true)).status).toBe("succeeded");
  expect((await run(plain.extend({ code: z.string().regex(/^abc$/i) }), false)).status).toBe("succeeded");
  await roslin.close();
});
