import { existsSync, readdirSync } from "node:fs";
import { setupOf, TASKS } from "@roslin/bench/tasks";
import { installed, needsSandbox, skipFor, test, until } from "@roslin/testkit";
import { expect } from "vitest";

import { hub, ownCache } from "./model-hub.ts";

const SMALL = "local/maker/small/small.gguf";

test("weights that are missing, misnamed or damaged are an error before anything starts", { tags: "slow" }, async ({
  lab,
}) => {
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

test("each task of the evaluation fails as it starts, and passes once it is solved", { tags: "slow" }, async ({
  lab,
  skip,
}) => {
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
