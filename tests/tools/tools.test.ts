import { spawn } from "node:child_process";
import { once } from "node:events";
import { call, finish, installed, shell, test, together, until } from "@roslin/testkit";
import { expect, onTestFinished } from "vitest";

const reference = (name) => installed("node_modules", "@modelcontextprotocol", `server-${name}`, "dist", "index.js");
const resultsOf = (turn) => turn.heard.slice(1);
const matching = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern));

const WEATHER = `import { defineTool, z } from "roslin";
import { shout } from "loud";
import { Sky } from "./sky.js";

export default defineTool({
  name: "weather",
  description: "The weather in a city.",
  input: z.object({ city: z.string().describe("Its name.") }),
  state: { calls: 0 },
  env: ["WEATHER_TOKEN"],
  run({ city }: { city: string }, { state, clone }) {
    state.calls += 1;
    return { city: shout(city), sky: Sky.Grey, calls: state.calls, clone, keys: [process.env.WEATHER_TOKEN, process.env.OPENAI_API_KEY] };
  },
});`;

const TROUBLE = `const { defineTool } = require("roslin");
const tool = (name, run) => defineTool({ name, description: name, run });
module.exports = [
  tool("throws", () => { throw new Error("no signal"); }),
  tool("spins", () => { for (;;); }),
  tool("exits", () => process.exit(7)),
  tool("read", () => "mine"),
];`;

function writeWeather(lab) {
  lab.write("tools/weather.ts", `\ufeff${WEATHER.replaceAll("\n", "\r\n")}`);
  lab.write("tools/sky.ts", 'export enum Sky { Grey = "grey" }');
  lab.write("node_modules/loud/package.json", '{"type": "module", "exports": {"import": "./index.js"}}');
  lab.write("node_modules/loud/index.js", "export const shout = (text) => text.toUpperCase();");
  lab.env.WEATHER_TOKEN = "token-0123456789";
}

test("a TypeScript tool needs no build, keeps its state across a resume, and a broken one is only an error", {
  tags: "own-stack",
}, async ({ lab }) => {
  writeWeather(lab);
  lab.write("trouble.cjs", TROUBLE);
  const weather = call("weather", { city: "Leith" });
  const model = await lab.model({
    lead: [
      together(
        weather,
        call("weather", { city: 1 }),
        ...["throws", "exits", "spins", "read"].map((name) => call(name)),
      ),
      weather,
      finish(),
    ],
  });
  expect(
    (await lab.run("goal: g\ntools: [./tools/weather.ts, trouble.cjs]\nlimits: {steps: 1, tool_time: 8s}")).code,
  ).toBe(3);
  expect(lab.processes()).toEqual([]);
  lab.write("tools/weather.ts", "The swarm has its own copy.");
  expect((await lab.json("resume", "test", "--limit", "steps=9")).code).toBe(0);
  const said = (calls) => `{"city":"LEITH","sky":"grey","calls":${calls},"clone":"lead","keys":["[redacted]",null]}`;
  expect(resultsOf(model.turns[2]).filter((text) => !text.startsWith("You are near"))).toEqual([
    said(1),
    ...matching(
      /^weather failed: it was not run.*expected string.*city/s,
      /^throws failed: no signal$/,
      /^exits failed: its process exited with .*7/,
      /^spins was given up after 8s/,
      /^mine$/,
    ),
    said(2),
  ]);
  const { tools } = model.turns[0].body;
  expect(tools.filter((tool) => tool.function.name === "read")).toHaveLength(1);
  expect(tools.find((tool) => tool.function.name === "weather").function.parameters).toEqual({
    type: "object",
    properties: { city: { type: "string", description: "Its name." } },
    required: ["city"],
  });
});

test("an added tool asks for consent, and runs once though its clone or its worker is killed", {
  tags: "own-stack",
}, async ({ lab }) => {
  lab.write(
    "slow.js",
    `import { appendFileSync, existsSync } from "node:fs";
    export const slow = { name: "slow", description: "", async run() {
      appendFileSync("n", "x");
      while (!existsSync("go")) await new Promise((resolve) => setTimeout(resolve, 20));
      if (existsSync("spin")) for (;;);
      return "finished";
    } };`,
  );
  const model = await lab.model({ lead: [call("slow"), shell("touch spin"), call("slow"), finish()] });
  const running = lab.launch("goal: g\ntools: [slow.js]\napprove: [slow]\nlimits: {answer_time: none}");
  expect((await lab.reaches("waiting")).questions).toMatchObject([{ action: "call slow" }]);
  await lab.roslin("approve", "test", "--always");
  await until(() => lab.read("n") === "x");
  process.kill(lab.cloneProcesses()[0].pid, "SIGKILL");
  lab.write("workspace/go", "");
  await until(() => lab.read("n") === "xx");
  process.kill(lab.processes("worker.js")[0].pid, "SIGKILL");
  await running.ended;
  await until(() => lab.processes("tool-host").length === 0);
  await lab.json("resume", "test");
  expect([lab.read("n"), ...resultsOf(model.turns.at(-1))]).toEqual([
    "xx",
    ...matching(/^finished$/, /exit code 0/, /outcome is unknown/),
  ]);
});

test("tools narrows the built-in set for a clone and its children, and a module that cannot load fails its clone", async ({
  lab,
}) => {
  lab.write("empty.js", "export const answer = 42;");
  const model = await lab.model({
    a: [
      together(
        call("clone", { name: "x", goal: "g", check: "touch f" }),
        call("clone", { name: "kid", goal: "g" }),
        call("wait"),
      ),
      finish(),
    ],
    kid: [shell("touch f"), finish()],
    b: [finish()],
  });
  const { clone, view } = await lab.run(
    "clones:\n  a: {goal: g, tools: [read, clone, wait]}\n  b: {goal: g, tools: [-browse, -clone]}\n  c: {goal: g, tools: ./empty.js}",
  );
  expect([model.turnsOf("a")[0].tools, view.files]).toEqual([["read", "clone", "wait", "finish"], []]);
  expect(model.turnsOf("a")[1].news).toContain("you cannot give a check");
  expect(model.turnsOf("kid")[1].news).toBe("There is no tool named shell. Your tools are: read, clone, wait, finish.");
  expect(model.turnsOf("b")[0].tools.filter((name) => ["browse", "clone", "search"].includes(name))).toEqual([
    "search",
  ]);
  expect(clone("c").reason).toMatch(/empty.js cannot be loaded: it exports no tool/);
});

/** The server has no setting for its address. This binds it to a free port on loopback, and reports the port. */
const LOOPBACK = `const { Server } = require("node:net");
const { listen } = Server.prototype;
Server.prototype.listen = function () {
  return listen.call(this, 0, "127.0.0.1", () => process.send(this.address().port));
};`;

/** A server whose idle timer fires late closes a connection with the next request already in it. This one always does. */
const CLOSES_IDLE_CONNECTIONS = `const { emit } = require("node:http").Server.prototype;
const used = new WeakSet();
require("node:http").Server.prototype.emit = function (event, ...args) {
  if (event === "request" && used.has(args[0].socket)) return args[0].socket.resetAndDestroy();
  if (event === "request") used.add(args[0].socket);
  return emit.call(this, event, ...args);
};`;

/** Starts the reference server over HTTP and over SSE, each running `patch` first, and returns their two URLs. */
function serveReference(lab, patch = "") {
  const preload = lab.write("loopback.cjs", LOOPBACK + patch);
  const serve = async (transport) => {
    const server = spawn(process.execPath, ["-r", preload, reference("everything"), transport], {
      env: {},
      stdio: ["ignore", "ignore", "ignore", "ipc"],
    });
    onTestFinished(() => server.kill("SIGKILL"));
    const [port] = await once(server, "message");
    return `http://127.0.0.1:${port}`;
  };
  return Promise.all([serve("streamableHttp"), serve("sse")]);
}

test("an MCP server that closes its idle connections fails neither the clone nor a call", async ({ lab }) => {
  const [http, sse] = await serveReference(lab, CLOSES_IDLE_CONNECTIONS);
  const echoes = ["remote", "older", "remote", "older"].map((server) => call(`${server}__echo`, { message: server }));
  const model = await lab.model({ lead: [together(...echoes), finish()] });
  const { clone } = await lab.run(`goal: g\nmcp: {remote: {url: "${http}/mcp"}, older: {url: "${sse}/sse"}}`);
  expect(clone("lead")).toMatchObject({ status: "succeeded", reason: null });
  expect(resultsOf(model.turns[1])).toEqual(["Echo: remote", "Echo: older", "Echo: remote", "Echo: older"]);
});

test("an MCP server's structured content, links and resources reach the model, and the user hears of a lost tool", async ({
  lab,
}) => {
  const model = await lab.model({
    lead: [
      together(
        call("all__get-structured-content", { location: "Chicago" }),
        call("all__get-resource-links", { count: 1 }),
        call("all__get-resource-reference", { resourceType: "Blob", resourceId: 2 }),
        call("all__gzip-file-as-resource", { name: "a.gz", data: "data:text/plain,packed", outputType: "resource" }),
      ),
      ({ news }) => shell(`gunzip < ${/saved as (.*)]/.exec(news)[1]}`),
      finish(),
    ],
  });
  await lab.run(`goal: g\nmcp: {all: {command: "${process.execPath}", args: ["${reference("everything")}"]}}`);
  expect(resultsOf(model.turns[2])).toEqual(
    matching(
      /^{"temperature":36,[^{]*}$/,
      /\[Blob Resource 1]\(demo:.*\/1\) \(text\/plain\): Resource 1/,
      /\[The resource demo:.*\/2 holds:]\nResource 2: This is a base64 blob/,
      /^\[A file of type application\/gzip from demo:.*a.gz is saved as /,
      /^packed/,
    ),
  );
  expect((await lab.roslin("logs", "test")).stdout).toContain(
    "The tool simulate-research-query of the MCP server all is left out",
  );
});

test("the reference MCP servers work over stdio, HTTP and SSE, from a file as people have it", {
  tags: "own-stack",
}, async ({ lab }) => {
  const [http, sse] = await serveReference(lab);
  lab.write("config/shared/note.txt", "from the file server");
  const mcpServers = {
    files: {
      command: process.execPath,
      args: [reference("filesystem"), "shared"],
      autoApprove: [],
      tools: ["read_text_file"],
    },
    "every.thing": { command: process.execPath, args: [reference("everything")], env: { MY_TOKEN: "${SOME_TOKEN}" } },
    remote: { type: "http", url: `${http}/mcp`, headers: { Authorization: "Bearer ${env:SOME_TOKEN}" } },
    older: { url: `${sse}/sse` },
    off: { command: "nonsense", disabled: true },
  };
  lab.write("config/mcp.json", `// Mine\n${JSON.stringify({ mcpServers }, null, "\t")}`);
  lab.env.SOME_TOKEN = "token-0123456789";
  const toggle = call("every_thing__toggle-simulated-logging");
  const model = await lab.model({
    lead: [
      together(
        call("files__read_text_file", { path: lab.path("config/shared/note.txt") }),
        call("files__read_text_file", { path: lab.path("config/mcp.json") }),
        call("remote__get-sum", { a: 2, b: 3 }),
        call("older__echo", { message: "hé" }),
        call("remote__get-tiny-image"),
        call("every_thing__get-env"),
        // The session outlasts a wait in which the clone has no process.
        toggle,
        call("wait", { seconds: 2.5 }),
        toggle,
      ),
      finish(),
    ],
  });
  const { clone } = await lab.run(
    "goal: g\nmcp: config/mcp.json\nclones: {bad: {goal: g, optional: true, mcp: {gone: {command: sh, args: [-c, 'echo no licence >&2']}}}}",
  );
  expect(clone("lead")).toMatchObject({ status: "succeeded", reason: null });
  expect(resultsOf(model.turns[1])).toEqual(
    matching(
      /^from the file server$/,
      /failed: Access denied/,
      /is 5/,
      /Echo: hé/,
      /image\/png is saved as \S+\.png]\n\[An image of 20x20 pixels\.]/,
      /^(?!.*OPENAI).*"MY_TOKEN": "\[redacted\]"/s,
      /^Started/,
      /run out/,
      /^Stopped/,
      // Chat Completions takes an image only in a user's message.
      /^$/,
    ),
  );
  expect(model.turns[1].images).toMatchObject([{ mediaType: "image/png" }]);
  expect(model.turns[0].tools.filter((name) => /^(files|off)_/.test(name))).toEqual(["files__read_text_file"]);
  expect(clone("bad").reason).toMatch(/The MCP server gone cannot be used: .*no licence/);
  expect([
    lab.processes().filter(({ command }) => !command.includes("loopback.cjs")),
    lab.storedWith("token-0123"),
  ]).toEqual([[], []]);
});

test("AGENTS.md and a clone's instructions are in its prompt, however they were saved, and go to its children", async ({
  lab,
}) => {
  lab.write("workspace/AGENTS.md", Buffer.from("\ufeffUse {{tabs}}.\r\nCafé rules.\r\n", "utf16le"));
  lab.write("how.md", "\ufeffAnswer in Scots.\r\n");
  const model = await lab.model(({ clone, step }) =>
    clone === "a" && step === 1 ? together(call("clone", { name: "kid", goal: "g" }), call("wait")) : finish(),
  );
  await lab.run("clones: {a: {goal: g, instructions: how.md}, b: g}");
  const guide = "The workspace's AGENTS.md says:\nUse {{tabs}}.\nCafé rules.\n\n";
  for (const name of ["a", "kid"])
    expect(model.turnsOf(name)[0].system).toContain(
      `${guide}The user's instructions for you:\nAnswer in Scots.\n\nYour name is ${name}`,
    );
  expect(model.turnsOf("b")[0].system).toContain(`${guide}Your name is b`);
});
