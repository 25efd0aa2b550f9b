import { call, finish, KEY, shell, test, together, tokensInText } from "@roslin/testkit";
import { expect } from "vitest";

const remember = (text) => call("remember", { text });
const recall = (query) => call("recall", { query });
const report = ({ news }) => finish(news);
const memory = async (lab, ...args) => JSON.parse((await lab.roslin("memory", ...args, "--json")).stdout);

test("a solution is remembered, and the next run starts from it, by item, after every process has gone", {
  tags: "slow",
}, async ({ lab }) => {
  const model = await lab.model(({ step, swarm }) => {
    if (swarm === "idle") return step === 1 ? shell("ls") : finish();
    const plan = call("shell", { commands: ["mkdir -p out", "touch out/$ITEM"] });
    return [together(shell("false"), call("write", { path: "n", content: "x" })), plan, finish()][step - 1];
  });
  const goal = (items, more = "") =>
    `name: job\n${more}\nclones: {maker: {each: [${items}], goal: Make the output, check: test -e out/$ITEM}}`;
  await lab.run(goal("a"));
  expect(lab.leftovers()).toEqual([]);
  // This time a's check passes from the start, so what it does is no solution.
  await lab.run(goal("a"), "--name", "idle");
  await lab.run(goal("b, a"), "--name", "again");
  await lab.run(goal("a", "memory: off"), "--name", "off");
  const first = (swarm, clone) => model.turns.find((turn) => turn.swarm === swarm && turn.clone === clone);
  expect(first("again", "maker-2").news).toMatch(
    /From your memory.*\n\[\w{12}\] This goal was solved.*: Make the output\na\nWhat worked:\nwrite n:\nx\n\$ mkdir -p out\n\$ touch out\/\$ITEM\n/,
  );
  for (const turn of [first("again", "maker-1"), first("off", "maker-1")]) expect(turn.news).not.toContain("memory");
  expect(first("off", "maker-1").tools).not.toContain("remember");
  expect((await memory(lab, "list")).namespaces.map(({ namespace }) => namespace)).toEqual([
    "job/maker:a",
    "job/maker:b",
  ]);
});

test("a child reads its superior's namespace and writes its own, and no clone reaches any other", async ({ lab }) => {
  const sharer = (fact) => [remember(fact), recall("colour"), report];
  const model = await lab.model({
    a: [
      remember(`The colour of a is red, ${KEY}`),
      call("clone", { name: "kid", goal: "g" }),
      call("wait"),
      recall("colour"),
      report,
    ],
    kid: [
      together(remember("The colour of kid is pink"), recall("colour")),
      ({ news }) => call("forget", { id: /\[(\w+)\] The colour of a/.exec(news)[1] }),
      call("clone", { name: "grandchild", goal: "g" }),
      call("wait"),
      finish(),
    ],
    grandchild: [recall("colour"), report],
    b: sharer("Colour b: blue"),
    c: sharer("Colour c: cyan"),
    d: [
      together(remember("Colour d is a very deep green"), remember("Colour d is a very deep green now")),
      ({ news }) => together(call("forget", { id: /as (\w+). It replaces/.exec(news)[1] }), recall("colour")),
      report,
    ],
  });
  const { clone } = await lab.run(`name: job
clones:
  a: g
  b: {goal: g, memory: shared}
  c: {goal: g, memory: shared, after: b}
  d: {goal: g, memory: {namespace: team}, after: [a, c]}`);
  const colours = (text) =>
    text
      .match(/\b(red|pink|blue|cyan|green)\b/g)
      ?.sort()
      .join(" ");
  expect(["a", "grandchild", "b", "c", "d"].map((name) => colours(clone(name).result))).toEqual([
    "red",
    "pink",
    "blue",
    "blue cyan",
    undefined,
  ]);
  expect(colours(model.turnsOf("kid")[1].news)).toBe("pink red");
  expect(model.turnsOf("kid")[2].news).toContain("Those of your superior can only be read");
  expect(clone("a").result).toContain("red, [redacted]");
});

test("a person adds notes, searches and forgets, and a clone starts with the few that fit", async ({ lab }) => {
  const sections = Array.from(
    { length: 30 },
    (_, at) => `# Release step ${at}\n${`Sign release artefact ${at} with key k${at}. `.repeat(24)}`,
  );
  lab.write("notes/release.md", sections.join("\n"));
  lab.write("notes/deep/café.TXT", Buffer.from("\ufeffLe café ferme à minuit\r\n", "utf16le"));
  lab.write("notes/photo.png", "not a note");
  expect(await memory(lab, "add", "goal/lead", "notes")).toMatchObject({ added: 31, skipped: [] });
  lab.write("notes/deep/café.TXT", "Le café ouvre à midi \x1b[2J");
  expect(await memory(lab, "add", "goal/lead", "notes/")).toMatchObject({ added: 1, replaced: 1 });
  expect((await lab.roslin("memory", "search", "goal/lead", "CAFE")).stdout).toMatch(
    /^\w{12} {2}Le café ouvre à midi \ufffd\[2J\n$/,
  );

  const model = await lab.model(() => finish());
  await lab.roslin("run", "--goal", "Sign release artefact 17", "--sandbox", lab.sandbox);
  const { news } = model.turns[0];
  expect(news).toMatch(/out of date:\n\[\w+\] # Release step 17\n/);
  expect([news.includes("café"), tokensInText(news) < 1100]).toEqual([false, true]);

  const [{ id }] = (await memory(lab, "search", "goal/lead", "midi")).memories;
  expect(await memory(lab, "forget", "goal/lead", id)).toEqual({ forgotten: 1 });
  expect((await memory(lab, "list", "goal/laed")).error.message).toContain('Did you mean "goal/lead"?');
  expect((await memory(lab, "add", "goal/lead", "./ntoes")).error.message).toContain("there is no such file");
  expect(await memory(lab, "forget", "--all")).toEqual({ forgotten: 30 });
  expect(await memory(lab, "list")).toEqual({ namespaces: [] });
});

test("embeddings come from an endpoint or Ollama, are made once for each model, and may fail", {
  tags: "slow",
}, async ({ lab }) => {
  const embed = ({ body }, response) => {
    const { model, input } = JSON.parse(body);
    if (model === "broken") return response.writeHead(500).end(`no ${KEY}`);
    return {
      data: input.map((text, index) => ({ index, embedding: /car|vehicle/.test(text) ? [3, 0] : [0, 2] })).reverse(),
    };
  };
  const site = await lab.site({ "/v1/embeddings": embed });
  for (const text of ["The car is in the shed", "Bread needs yeast"]) await memory(lab, "add", "team", text);
  const model = await lab.model(() => finish());
  lab.env.OLLAMA_HOST = site.host;
  const recalled = async (embeddings, goal = "Find the vehicle") => {
    const profiles = `models: {good: {id: e, base_url: ${site.url}/v1}, bad: {id: broken, base_url: ${site.url}/v1}}`;
    const before = site.visits.length;
    const { stderr } = await lab.run(
      `goal: ${goal}\nmemory: {namespace: team}\nembeddings: ${embeddings}\n${profiles}`,
      "--name",
      `s${before}`,
    );
    return [
      model.turns.at(-1).news.match(/The car|Bread/g),
      site.visits.length - before,
      stderr.match(/gave no embeddings.*/)?.[0],
    ];
  };
  expect(await recalled("good")).toEqual([["The car"], 2, undefined]);
  expect(await recalled("good")).toEqual([["The car"], 1, undefined]);
  expect(await recalled("ollama/nomic-embed-text")).toEqual([["The car"], 2, undefined]);
  expect(await recalled("bad", "Bake bread")).toEqual([["Bread"], 1, expect.stringContaining("500 no [redacted]")]);
  expect(site.visits.map(({ headers }) => headers.authorization).slice(2, 4)).toEqual([`Bearer ${KEY}`, undefined]);
  expect(await lab.run("goal: g\nembeddings: anthropic/x", "--name", "no")).toMatchObject({ code: 2 });
});

test("default namespaces belong to a project, and a named one to all", { tags: "slow" }, async ({ lab }) => {
  const model = await lab.model(({ swarm, step }) =>
    swarm.startsWith("first") && step === 1 ? remember("The database password is swordfish") : finish(),
  );
  const within = async (folder, ...args) =>
    JSON.parse((await lab.command([...args, "--json"], lab.path(folder)).ended).stdout);
  let runs = 0;
  lab.write("d/.keep", "");
  const recalls = async (folder, setting, ...flags) => {
    lab.write(`${folder}/goal.yaml`, `goal: Use the database password\n${setting}`);
    await within(folder, "run", "goal.yaml", "--sandbox", lab.sandbox, "--name", `run-${++runs}`, ...flags);
    return /swordfish|marlin/.exec(model.turns.at(-1).heard.join())?.[0];
  };
  for (const [at, setting] of ["", "memory: shared", "memory: {namespace: team}"].entries()) {
    await recalls("a", setting, "--name", `first-${at}`);
    expect([await recalls("a", setting), await recalls("b", setting)]).toEqual([
      "swordfish",
      at === 2 ? "swordfish" : undefined,
    ]);
  }
  expect(await recalls("a", "", "--workspace", "../b")).toBeUndefined();

  const names = async (folder, ...flags) =>
    (await within(folder, "memory", "list", ...flags)).namespaces.map(({ namespace }) => namespace);
  expect([await names("a"), await names("b"), await names("b", "--all")]).toEqual([
    ["goal", "goal/lead", "team"],
    ["team"],
    ["goal", "goal/lead", "team"],
  ]);
  expect((await within("b", "memory", "list", "goal/lead")).error.message).toContain(`--project ${lab.path("a")}`);
  await within("b", "memory", "add", "goal", "The database password is marlin");
  expect([await recalls("b", "memory: shared"), await recalls("c", "memory: shared")]).toEqual(["marlin", undefined]);
  await within("d", "memory", "add", "goal", "The database password is marlin");
  expect(await recalls("d", "memory: shared")).toBe("marlin");
  await within("c", "memory", "copy", "goal/lead", "--from", "../a");
  expect(await recalls("c", "")).toBe("swordfish");
});
