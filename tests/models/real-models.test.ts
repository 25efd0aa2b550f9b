// @module-tag own-stack
// @module-tag slow

import { readFileSync } from "node:fs";
import { convertToGguf, finish, needsSandbox, signalProcess, skipFor, test, until } from "@roslin/testkit";
import { expect } from "vitest";

import { hub, ownCache } from "./model-hub.ts";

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
  // On one core llama.cpp has one thread. Several spin while they wait for each other, and crawl beside other tests.
  const [, core] = /Cpus_allowed_list:\s*(\d+)/.exec(readFileSync("/proc/self/status", "utf8"));
  lab.prefix = ["taskset", "--cpu-list", core];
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
  await until(() => lab.log("lead.debug").some(({ type }) => type === "request"));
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

test("local embeddings are fetched, and find a memory that shares no word with the query", async ({ lab, skip }) => {
  skipFor(skip, !process.env.ROSLIN_TEST_MODEL && "It downloads a model, so it runs only with ROSLIN_TEST_MODEL set.");
  lab.env.NODE_EXTRA_CA_CERTS = process.env.NODE_EXTRA_CA_CERTS;
  lab.write(
    "notes.md",
    "# One\nThe automobile is parked behind the barn\n# Two\nSourdough rises overnight\n# Three\nInvoices go out monthly",
  );
  await lab.roslin("memory", "add", "team", "notes.md");
  const model = await lab.model(() => finish());
  await lab.run("goal: Where did we leave our car?\nmemory: {namespace: team}\nembeddings: local");
  expect(model.turns[0].news.match(/automobile|Sourdough|Invoices/g)).toEqual(["automobile"]);
  await until(() => lab.processes().length === 0);
});
