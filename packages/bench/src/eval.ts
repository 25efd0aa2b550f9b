// Runs each task with a real model, through the command line, and scores it by a check that the model never sees.
import { execFile } from "node:child_process";
import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import type { SwarmView } from "@roslin/protocol";
import { installed } from "@roslin/system";
import { setupOf, TASKS, type Task } from "./tasks.ts";

const { values: flags } = parseArgs({
  options: {
    model: { type: "string" },
    "base-url": { type: "string" },
    /** Settings for the model, as in a profile: `--profile '{"provider": "ollama", "tool_calls": "text"}'`. */
    profile: { type: "string" },
    sandbox: { type: "string", default: "auto" },
    only: { type: "string" },
    steps: { type: "string", default: "10" },
    time: { type: "string", default: "5m" },
  },
});
const folder = mkdtempSync(join(tmpdir(), "roslin-eval-"));
const env = { ...process.env, ROSLIN_HOME: join(folder, "home") };

function quit(message: string): never {
  console.error(message.trimEnd());
  process.exit(2);
}

/** From the folder that the user is in, so that their `.env` and a relative model path are found. */
function run(name: string, goal: object, ...more: string[]): Promise<SwarmView> {
  const file = join(folder, `${name}.yaml`);
  writeFileSync(file, JSON.stringify(goal, null, 2));
  const args = [installed("dist", "cli.js"), "run", file, "--name", name, "--json", ...more];
  const options = { env, cwd: process.env.INIT_CWD, maxBuffer: Infinity };
  return new Promise((resolve) =>
    execFile(process.execPath, args, options, (error, stdout, stderr) =>
      error?.code === 2 || !stdout ? quit(stderr) : resolve(JSON.parse(stdout)),
    ),
  );
}

async function score(task: Task) {
  const place = { workspace: task.name, sandbox: { kind: flags.sandbox, network: flags.sandbox === "host" } };
  const profile = flags.profile && { models: { tested: JSON.parse(flags.profile) }, model: "tested" };
  const limits = { steps: flags.steps, time: flags.time, clones: 4 };
  const goal = { ...place, ...profile, limits, setup: setupOf(task), goal: task.goal, check: task.check };
  const choice = (["model", "base-url"] as const).flatMap((flag) => (flags[flag] ? [`--${flag}`, flags[flag]] : []));
  const view = await run(task.name, goal, "--debug", ...choice);
  const judged = await run(`${task.name}-verdict`, { ...place, check: task.verdict }, "--model", "none");

  const helpers = view.clones.filter(({ parent, status }) => parent !== null && status === "succeeded").length;
  const isRight = judged.status === "succeeded" && helpers + 1 >= (task.clones ?? 1);
  return {
    task: task.name,
    passed: isRight && view.status === "succeeded",
    "work right": isRight,
    ended: view.status,
    steps: view.clones.reduce((sum, { steps }) => sum + steps, 0),
    tokens: view.tokens.input + view.tokens.output,
    seconds: Math.round(view.seconds),
  };
}

const tasks = TASKS.filter(({ name }) => flags.only?.split(",").includes(name) ?? true);
if (tasks.length === 0) quit(`--only takes some of: ${TASKS.map(({ name }) => name).join(",")}`);
console.error(`The workspaces are in ${folder}, and the transcripts in its home/logs.`);
const rows: Awaited<ReturnType<typeof score>>[] = [];
for (const task of tasks) {
  rows.push(await score(task));
  console.error(JSON.stringify(rows.at(-1)));
}
const total = (column: "passed" | "tokens" | "seconds") => rows.reduce((sum, row) => sum + Number(row[column]), 0);
console.table(rows);
console.log(`${total("passed")} of ${rows.length} passed, with ${total("tokens")} tokens, in ${total("seconds")} s.`);
