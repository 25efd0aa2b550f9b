import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { call, finish, gate, KEY, needsHarbor, shell, test, together, using } from "@roslin/testkit";
import { open } from "roslin";
import { expect } from "vitest";
import { windowed } from "../agents/windowed-model.ts";

const PIXEL = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==",
  "base64",
);
const VALIDATE = "import atif, sys; atif.Trajectory.model_validate_json(sys.stdin.read())";

/** Exports a target. Where the `atif` package is at hand, it has to accept the result. */
async function exported(lab, target = "test") {
  const { code, stdout, stderr } = await lab.roslin("export", target, "--format", "atif");
  expect([code, stderr]).toEqual([0, ""]);
  const bin = process.env.ROSLIN_TEST_HARBOR;
  if (bin) execFileSync(join(bin, "python"), ["-c", VALIDATE], { input: stdout, env: {} });
  return JSON.parse(stdout);
}

const kindOf = ({ source, is_copied_context }) => (is_copied_context ? `copied ${source}` : source);
const idsBelow = (trajectory) => trajectory.subagent_trajectories?.map(({ trajectory_id }) => trajectory_id);

test("a trajectory holds each step with its cost, and every clone below, with no secret", async ({ lab }) => {
  lab.env.DEPLOY_TOKEN = 'to"ken-0123456789';
  const usage = (input) => ({ usage: { input, output: 10, cached: 100 } });
  const children = [
    call("clone", { name: "kid", goal: "g" }),
    call("clone", { name: "twin", goal: "g", inherit: true }),
  ];
  const model = await lab.model({
    lead: [
      {
        ...together(shell(`true ${KEY} '${lab.env.DEPLOY_TOKEN}'; echo hi`), call("read", "{oops")),
        text: "Looking.",
        ...usage(1000),
      },
      { ...together(...children, call("wait")), ...usage(2000) },
      { ...finish("All done."), ...usage(3000) },
    ],
    kid: { ...finish(), ...usage(400) },
    twin: { ...finish(), ...usage(500) },
  });
  const goal = "goal: g\nclones: {first: {commands: [echo planned, 'true']}}";
  const { view } = await lab.run(using("price: {input: 10, cached: 1, output: 100}", goal));
  const lead = await exported(lab);

  expect(lead.steps.map(kindOf)).toEqual(["system", "system", "user", "agent", "agent", "agent"]);
  const [started, system, task, looked, delegated] = lead.steps;
  expect([system.message, task.message]).toEqual([model.turnsOf("lead")[0].system, model.turnsOf("lead")[0].news]);
  expect(looked).toMatchObject({
    step_id: 4,
    message: "Looking.",
    model_name: "openai/scripted",
    tool_calls: [
      { function_name: "shell", arguments: { command: "true [redacted] '[redacted]'; echo hi" } },
      { function_name: "read", arguments: {}, extra: { raw_arguments: "{oops" } },
    ],
    observation: { results: looked.tool_calls.map(({ tool_call_id }) => ({ source_call_id: tool_call_id })) },
    metrics: { prompt_tokens: 1000, cached_tokens: 100, completion_tokens: 10, cost_usd: expect.closeTo(0.0101, 6) },
  });
  expect(looked.observation.results[0].content).toContain("hi");
  expect(lead).toMatchObject({
    extra: { status: "succeeded", result: "All done." },
    final_metrics: { total_prompt_tokens: 6900, total_cached_tokens: 500, total_cost_usd: expect.closeTo(view.usd, 6) },
  });

  const refsOf = (step) => step.observation.results.flatMap((result) => result.subagent_trajectory_ref ?? []);
  expect(idsBelow(lead)).toEqual(["test/first", "test/kid", "test/twin"]);
  expect([started, delegated].flatMap(refsOf).map(({ trajectory_id }) => trajectory_id)).toEqual(idsBelow(lead));
  const [first, , twin] = lead.subagent_trajectories;
  expect(first.steps[1]).toMatchObject({
    llm_call_count: 0,
    tool_calls: [{ arguments: { command: "echo planned" } }],
    observation: { results: [{ content: "planned" }] },
  });
  expect(twin.steps.map(kindOf)).toEqual(["system", "copied user", "copied agent", "copied agent", "user", "agent"]);
  expect(twin.steps.flatMap(({ metrics }) => metrics?.prompt_tokens ?? [])).toEqual([500]);
  expect(await open("test/twin", { cwd: lab.folder, env: lab.env }).trajectory()).toEqual(twin);
});

test.for([
  { type: "compaction", window: 8000, lines: 300, talk: "Still at it. ".repeat(60) },
  { type: "pruning", window: 24_000, lines: 999, talk: "" },
])("after a $type, a trajectory gives what the model was then sent", async ({ type, window, lines, talk }, { lab }) => {
  const { model } = await windowed(lab, window, ({ step }) =>
    step > 9 ? finish() : { ...shell(`seq ${step}000 ${step}${lines}`), text: talk },
  );
  const { view } = await lab.run(using(`context: ${window}, max_output: 500`));
  const { steps, final_metrics } = await exported(lab);

  const context = steps.slice(steps.findLastIndex(({ extra }) => extra?.context_management));
  expect(steps.map(({ extra }) => extra?.context_management)).toContainEqual({ type, boundary: "replace" });
  const heard = context.flatMap(({ source, message, observation }) =>
    source === "user" ? message : (observation?.results.map(({ content }) => content) ?? []),
  );
  expect(heard).toEqual(model.turnsOf("lead").at(-1).heard);

  const paid = steps.flatMap(({ metrics }) => metrics?.prompt_tokens ?? []);
  const total = paid.reduce((sum, tokens) => sum + tokens, final_metrics.extra?.other_requests.prompt_tokens ?? 0);
  expect([paid.length, total, final_metrics.total_prompt_tokens]).toEqual([10, view.tokens.input, view.tokens.input]);
  expect(final_metrics).not.toHaveProperty("total_cost_usd");
});

test("a swarm with no lead is exported while it runs, with a clone that has not begun", async ({ lab }) => {
  const [asked, answer] = [gate(), gate()];
  await lab.model(async () => {
    asked.open();
    return answer.opened.then(() => finish());
  });
  const { outcome } = lab.launch("clones: {a: g, b: {goal: g, after: a}}");
  await asked.opened;
  const swarm = await exported(lab);
  answer.open();
  await outcome;
  expect([swarm.trajectory_id, idsBelow(swarm)]).toEqual(["test", ["test/a", "test/b"]]);
  expect(swarm.subagent_trajectories[1].steps).toHaveLength(1);
  const refused = await lab.roslin("export", "test", "--format", "atif", "--workspace");
  expect([refused.code, refused.stderr]).toEqual([2, expect.stringContaining("Remove --config-only and --workspace")]);
});

test("images go beside the file, where Harbor finds them, or else into the trajectory", { tags: "slow" }, async ({
  lab,
  skip,
}) => {
  const bin = needsHarbor(skip);
  lab.write("workspace/dot.png", PIXEL);
  await lab.model({ lead: [{ ...call("read", { path: "dot.png" }), thinking: "Let me see." }, finish()] }, "anthropic");
  await lab.run("goal: g");
  const imageIn = ({ steps }) => steps[2].observation.results[0].content.find(({ type }) => type === "image").source;
  const inline = await exported(lab);
  expect([imageIn(inline), inline.steps[2].reasoning_content]).toEqual([
    { media_type: "image/png", path: `data:image/png;base64,${PIXEL.toString("base64")}` },
    "Let me see.",
  ]);

  await lab.roslin("export", "test", "--format", "atif", "--out", "out/run.json");
  const { path } = imageIn(JSON.parse(readFileSync(lab.path("out/run.json"), "utf8")));
  expect(readFileSync(lab.path("out", path))).toEqual(PIXEL);
  const env = { HARBOR_TELEMETRY: "0", LITELLM_LOCAL_MODEL_COST_MAP: "True" };
  execFileSync(join(bin, "python"), ["-m", "harbor.utils.trajectory_validator", lab.path("out/run.json")], { env });
});
