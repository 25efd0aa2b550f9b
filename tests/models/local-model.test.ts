import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { setupOf, TASKS } from "@roslin/bench/tasks";
import { convertToGguf, installed, needsSandbox, signalProcess, skipFor, test, until } from "@roslin/testkit";
import { expect, onTestFinished } from "vitest";

/** Serves one file as the Hugging Face hub does: its checksum first, and then a redirect to where it is. */
async function hub(lab, bytes, { checksum = createHash("sha256").update(bytes).digest("hex"), breakAt = null } = {}) {
  const ranges = [];
  const server = createServer((request, response) => {
    if (request.url === "/maker/small/resolve/main/small.gguf") {
      return response.writeHead(302, { location: "/storage", "x-linked-etag": `"${checksum}"` }).end();
    }
    if (request.url !== "/storage") return response.writeHead(404).end();
    const from = Number(/\d+/.exec(request.headers.range ?? "0")[0]);
    response.writeHead(from > 0 ? 206 : 200, { "content-length": bytes.length - from });
    if (ranges.push(from) > 1 || breakAt === null) return response.end(bytes.subarray(from));
    return response.write(bytes.subarray(0, breakAt), () => response.destroy());
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  lab.env.NODE_EXTRA_CA_CERTS = process.env.NODE_EXTRA_CA_CERTS;
  lab.env.HF_ENDPOINT = `http://127.0.0.1:${server.address().port}`;
  return ranges;
}

/** Fetched models go to the lab, and not to the cache of whoever runs the tests. */
function ownCache(lab) {
  Object.assign(lab.env, { PATH: `${lab.env.PATH}:${lab.env.ROSLIN_CACHE}/bin`, ROSLIN_CACHE: lab.path("cache") });
}

const SMALL = "local/maker/small/small.gguf";

test("a real model is fetched with its runtime, is held to valid calls, and outlives its engine", {
  timeout: 400_000,
}, async ({ lab, skip }) => {
  const published = process.env.ROSLIN_TEST_MODEL;
  skipFor(
    skip,
    !published && "it needs the files of SmolLM2-135M-Instruct, in the folder that ROSLIN_TEST_MODEL names",
  );
  needsSandbox(skip, "bwrap");
  convertToGguf(published, lab.path("small.gguf"));
  const ranges = await hub(lab, readFileSync(lab.path("small.gguf")), { breakAt: 50e6 });
  ownCache(lab);
  const goal = `
models: {small: {provider: local, id: maker/small/small.gguf, max_output: 200, params: {temperature: 0}}}
model: small
sandbox: {network: false}
limits: {steps: 3, attempts: 9, clones: 0}
goal: List the files with ls
check: "false"`;
  expect((await lab.run(goal)).view.error.message).toContain("Run this again to go on with it");

  const run = lab.launch(goal, "--debug");
  await until(() => run.output.stderr.includes("started as process"), 300_000);
  signalProcess(lab.processes("engine.js")[0].pid, "SIGKILL");
  const { view, stderr } = await run.outcome;
  expect(ranges[1]).toBeGreaterThan(0);
  expect(stderr).toMatch(/small.gguf: 100% of 271 MB.*Fetching llama.cpp.*with local\/small/s);
  expect([view.usd, view.tokens.input > 500]).toEqual([0, true]);

  const replies = lab.log("lead.debug").filter(({ type, fault }) => type === "reply" && fault !== "cut");
  expect(replies.length).toBeGreaterThan(0);
  for (const { fault, message } of replies) expect([fault, message.calls.length]).toEqual([null, 1]);
  expect(lab.said("lead").join()).not.toMatch(/no tool named|wrong or missing argument|not a JSON object/);
  await until(() => lab.processes().length === 0);

  lab.write("broken.gguf", "not a model");
  expect((await lab.run("goal: g", "--name", "other", "--model", "broken.gguf")).view.error.message).toContain(
    "Cannot load",
  );
});

test("weights that are missing, misnamed or damaged are an error before anything starts", async ({ lab }) => {
  await hub(lab, Buffer.from("weights"), { checksum: "0".repeat(64) });
  ownCache(lab);
  const errorOf = async (model) => (await lab.run("goal: g", "--model", model)).view.error.message;
  expect(await errorOf("./none.gguf")).toBe(`There is no model file ${lab.path("none.gguf")}.`);
  expect(await errorOf("local/qwen")).toContain("Write local/OWNER/REPOSITORY/FILE.gguf");
  expect(await errorOf("local/maker/../../small.gguf")).toContain("names no model");
  expect(await errorOf("local/maker/small/other.gguf")).toContain("the hub answered 404");
  expect(await errorOf(SMALL)).toContain("does not match its checksum");
  expect(readdirSync(lab.path("cache/models/maker/small"))).toEqual([]);
});

test.for([
  ["y", /Cannot fetch .*Qwen3-4B-Instruct-2507-Q4_K_M.gguf/],
  ["", /none is configured. Do one of these/],
])(
  "on a terminal with no model, run offers the local one, and takes %j for an answer",
  async ([answer, outcome], { lab }) => {
    await hub(lab, Buffer.alloc(0));
    ownCache(lab);
    Object.assign(lab.env, { ROSLIN_MODEL: "", OLLAMA_HOST: lab.env.HF_ENDPOINT });
    const { default: pty } = await import("@lydell/node-pty");
    const args = [installed("dist", "cli.js"), "run", "--goal", "g", "--sandbox", lab.sandbox];
    const terminal = pty.spawn(process.execPath, args, { cwd: lab.folder, env: lab.env, cols: 400 });
    let screen = "";
    terminal.onData((text) => {
      screen += text;
    });
    const exited = new Promise((resolve) => terminal.onExit(resolve));
    await until(() => screen.includes("it downloads 2.5 GB. [y/N]"));
    terminal.write(`${answer}\r`);
    await until(() => outcome.test(screen));
    expect((await exited).exitCode).toBe(2);
  },
);

test("each task of the evaluation fails as it starts, and passes once it is solved", async ({ lab, skip }) => {
  skipFor(skip, !existsSync("/usr/bin/python3") && "it needs Python");
  needsSandbox(skip, "bwrap");
  const clones = TASKS.map((task) => {
    const unsolved = [task.check, task.verdict].map((test) => `! ( ${test} )`);
    const commands = [
      'mkdir "$CLONE"; cd "$CLONE"',
      ...setupOf(task),
      ...unsolved,
      task.solution,
      task.check,
      task.verdict,
    ];
    return [task.name, { commands }];
  });
  const { view } = await lab.run(JSON.stringify({ sandbox: { network: false }, clones: Object.fromEntries(clones) }));
  expect(view.clones.length).toBeGreaterThanOrEqual(12);
  expect(view.clones.flatMap(({ reason }) => reason ?? [])).toEqual([]);
});

test("doctor names a local model, and does not fetch it", async ({ lab }) => {
  const ranges = await hub(lab, Buffer.from("weights"));
  ownCache(lab);
  lab.env.ROSLIN_MODEL = SMALL;
  const { findings } = (await lab.json("doctor")).view;
  expect([findings.at(-1), ranges]).toMatchObject([{ name: "model", status: "ok" }, []]);
});
