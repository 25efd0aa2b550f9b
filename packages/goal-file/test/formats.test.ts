import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { needsModel } from "@roslin/protocol";
import { applyTemplate } from "@roslin/state";
import { installed } from "@roslin/system";
import { tempFolder } from "@roslin/testkit";
import { Ajv } from "ajv";
import fc from "fast-check";
import { afterAll, describe, expect, test } from "vitest";
import { parse } from "yaml";
import { readGoal, readGoalData, readLoopGpt, toGoalKeys, toYaml } from "../src/index.ts";
import { goalJsonSchema } from "../src/json-schema.ts";
import { validateResult } from "../src/results.ts";

const folder = tempFolder(afterAll);
const source = { file: "goal.yaml", local: { folder, cwd: folder, env: {} } };
const read = (text) => readGoal({ ...source, text });
const rewritten = (spec) => read(toYaml(toGoalKeys(spec, folder), "again")).spec;
const examples = readdirSync(installed("configs", "goals"));
const example = (name) =>
  readFileSync(installed("configs", "goals", name), "utf8").replace("../data", installed("configs", "data"));
mkdirSync(join(folder, "workspace", "api"), { recursive: true });
mkdirSync(join(folder, "workspace", "src"));
writeFileSync(join(folder, "workspace", "src", "a.js"), "");

describe("the JSON Schema of a goal file", () => {
  const fits = new Ajv({ allowUnionTypes: true }).compile(goalJsonSchema());

  test("is the one that is shipped", async () => {
    await expect(`${JSON.stringify(goalJsonSchema(), null, 1)}\n`).toMatchFileSnapshot(
      installed("configs", "goal.schema.json"),
    );
  });

  test.each(examples)("and Roslin both take %s", (name) => {
    expect(read(example(name)).warnings).toEqual([]);
    expect(fits(parse(example(name))) || fits.errors).toBe(true);
  });

  test.each([
    "gaol: g",
    "sandbox: dokcer",
    "clones: {a: {chek: x}}",
    "limits: {step: 3}",
    "template: {race: 2}",
    "commands: [{wrte: a}]",
  ])("refuses %s", (text) => expect(fits(parse(text))).toBe(false));
});

describe("a spec that is written as a goal file", () => {
  test.each([
    ...examples.filter((name) => !/^(race|plan-fix|nightly)/.test(name)).map(example),
    `models: {m: {id: x, base_url: "http://127.0.0.1:1", timeout: 90s, price: {input: 1, output: 2, cache_write: 3}, params: {top_p: 0.5, stop: "1"}}}
model: m
limits: {usd: 2, answer_time: none, check_time: 1500ms}
sandbox: {memory: 1G, network: no, env: {A: b}}
memory: shared
mcp: {s: {command: x, args: [y], tools: [z]}}
template: {role: "<ROLE>!", limits: {steps: 2}}
clones:
  a: {goal: g, model: openai/y, tools: [shell], approve: always, memory: off, web: {allow: localhost}, limits: {time: 2h}}
  b: {commands: [{clone: c}, {wait: c}], after: a, sandbox: {network: yes}, setup: x}
  c: {goals: [one, two], check: "! x"}`,
  ])("is read as the same spec (%#)", (text) => {
    const essence = ({ clones, defaults: _, origin: __, groups: ___, ...rest }) => ({
      ...rest,
      clones: clones.map((clone) => ({
        ...clone,
        memory: clone.memory?.isPrivate,
        member: null,
        after: clone.last ? [] : clone.after,
      })),
    });
    const { spec } = read(text);
    const again = essence(rewritten(spec));
    const lead = again.clones.find(({ name }) => name === "lead");
    if (lead) Object.assign(lead, { last: true, after: [] });
    expect(again).toEqual(essence(spec));
  });

  test("keeps every command and edit to the byte, whatever they hold", () => {
    const pieces = [
      "a",
      " ",
      "\n",
      "\t",
      "\r",
      "#",
      ": ",
      "- ",
      "'",
      '"',
      "\\",
      "${{ x }}",
      "$${{",
      "[",
      "{",
      "!",
      "&",
      "*",
      "|",
      "null",
      "é",
      "\u00a0",
      "\u001b",
      "\u2028",
      "write: ",
      "goal: ",
      "---",
    ];
    const text = fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 8 }).map((all) => all.join(""));
    const step = fc.oneof(
      text,
      fc.record({ action: fc.constant("write"), path: text, content: text }),
      fc.record({ action: fc.constant("edit"), path: text, old: text, new: text }),
    );
    const { spec } = read("clones: {a: g}\ngoal: g");
    fc.assert(
      fc.property(fc.array(step, { maxLength: 4 }), (commands) => {
        const again = rewritten({ ...spec, clones: spec.clones.map((clone) => ({ ...clone, commands })) });
        expect(again.clones.map((clone) => clone.commands)).toEqual([commands, commands]);
      }),
      { numRuns: 400 },
    );
  });
});

test("a goal that is data reads no variable, however its text came to name one", () => {
  const goal = "${{ env.HOME }} $${{ and ${{ vars.A }}";
  const { spec } = readGoalData({ vars: { A: "1" }, goal }, source, /vars/);
  expect(spec.clones[0].goals).toEqual(["${{ env.HOME }} $${{ and 1"]);
});

test.each([
  ["race: 2\ngoal: g", 'Add a "check"'],
  ["race: {judge: the best}\ngoal: g\ncheck: x", "how many clones are to race"],
  ["race: {count: 2, juge: the best}\ngoal: g\ncheck: x", 'Did you mean "judge"'],
  ["race: 2\ngoal: g\ncheck: x\nworkspace: {mode: shared}", "need isolated workspaces"],
  ["race: 2\ngoal: g\ncheck: x\npersonality: [auditor, mentor, explorer]", "than there are clones"],
  ["model: [openai/a, openai/b]\ngoal: g", "Name one model"],
  [
    "goal: g\nresult: {schema: {type: object, requierd: [a]}}",
    'goal.yaml:2:18: This is not a valid JSON Schema: unknown keyword: "requierd"',
  ],
  ["goal: g\nresult: {schema: {type: strng}}", "not a valid JSON Schema"],
  ["commands:\n  - clone: nobody", 'No clone is named "nobody"'],
  ["clones: {a: {commands: [{clone: b}]}, b: {commands: [{clone: a}]}}", "would have to start itself"],
  ["clones: {a: g}\ncommands: [{wait: a}]", "No step before this one starts"],
  ["commands:\n  - edit: f\n    new: x", "goal.yaml:2:5: Expected a command"],
  ["goal: g\ntemplate: {check: test -s <NAME>}", "Nothing is pasted"],
  ["ai_name: Idle", 'List some "ai_goals"'],
])("%j is refused", (text, message) => expect(() => read(text)).toThrow(message));

test("a race assigns its models and personalities in turn", () => {
  const { spec } = read(
    "clones: {fix: {race: 3, goal: g, check: x, model: [openai/a, openai/b], personality: [auditor, '1,1,1,1,1']}}",
  );
  expect(spec.workspace.mode).toBe("isolated");
  expect(spec.clones.map(({ name, model, personality }) => [name, model.id, personality.conscientiousness])).toEqual([
    ["fix-1", "a", 5],
    ["fix-2", "b", 1],
    ["fix-3", "a", 5],
  ]);
});

test("a result is validated against its whole schema, as that was typed", () => {
  const { result } = read(
    "goal: g\nresult: {schema: {type: object, required: [n], properties: {n: {type: [integer, null], minimum: 2}}}}",
  ).spec.clones[0];
  expect(validateResult(result, '```json\n{"n": null}\n```')).toEqual({ data: { n: null } });
  expect(validateResult(result, '{"n": 1}')).toEqual({ faults: "result/n must be >= 2" });
  expect(validateResult(result, "done")).toHaveProperty("faults");
  expect(validateResult({ type: "string" }, "42")).toEqual({ data: "42" });
});

test("an Auto-GPT settings file runs as it is", () => {
  const { spec, warnings } = read(`ai_goals:
- Step one: find a festival
- Write it up, with \${{ nothing }} left
  out
ai_name: Chef-GPT v1.2
ai_role:
- a cook
- a critic with BIG5_PERSONALITY="5,5,3,5,1" with ATTRIBUTES="witty,lazy"
api_budget: 2.5
constraints: [No nuts]
plugins: [x]`);
  expect(spec).toMatchObject({ name: "Chef-GPT-v1-2", limits: { usd: 2.5 } });
  expect(spec.clones).toMatchObject([
    {
      goals: ["Step one: find a festival", "Write it up, with ${{ nothing }} left out"],
      role: "a cook; a critic",
      personality: { openness: 5, neuroticism: 1 },
      attributes: ["witty", "lazy"],
      constraints: ["No nuts"],
    },
  ]);
  expect(warnings).toEqual([expect.stringContaining('goal.yaml:11:1: "plugins" has no counterpart')]);
  expect(read("ai_goals: [g]\napi_budget: 0.0").spec.hasDefaultBudget).toBe(true);
});

test("a LoopGPT agent brings its plan and memories, and none of its keys", () => {
  const model = (api_key) => ({ class: "OpenAIModel", type: "model", model: "gpt-4", api_key });
  const agent = {
    class: "Agent",
    type: "agent",
    name: "Scout",
    description: "a scout",
    goals: ["Find it"],
    constraints: [],
    temperature: 0.8,
  };
  const goal = readLoopGpt(
    {
      ...agent,
      model: model("sk-outer-0123456789"),
      tools: [{ class: "GoogleSearch" }, { class: "GetWeather" }],
      progress: "Looked once",
      plan: ["Look again"],
      sub_agents: { a: [{ ...agent, model: model("sk-inner-0123456789") }, "help"] },
      memory: { docs: ["It is north", "my key is sk-inner-0123456789"], embs: [[0.1]] },
    },
    source,
  );
  expect(JSON.stringify(goal)).not.toContain("sk-");
  expect(goal.spec.model).toEqual({ provider: "openai", id: "gpt-4", params: { temperature: 0.8 } });
  expect(goal.blobs[goal.spec.clones[0].instructions]).toMatch(/Looked once.*Look again/s);
  expect(goal.memories).toEqual(["It is north", "my key is [redacted]"]);
  expect(goal.warnings.join("\n")).toMatch(/2 API keys.*GetWeather.*1 sub-agent/s);
  expect(readLoopGpt({ ...agent, progress: null, memory: {} }, source).warnings).toEqual([]);
});

test("a template of Dolly's shapes a clone, and what the model asked for stays text", () => {
  writeFileSync(
    join(folder, "dolly.yaml"),
    'ai_goals:\n<CLONE_GOALS>\n- Sign as <CLONE_NAME>: <BIG5_PERSONALITY>\nai_name: <CLONE_NAME>\nai_role: Be brief: <ROLE> with BIG5_PERSONALITY="<BIG5_PERSONALITY>" with ATTRIBUTES="<ATTRIBUTES>"\napi_budget: 1\n',
  );
  const { spec, warnings } = read("goal: g\ntemplate: dolly.yaml");
  const asked = {
    name: "kid",
    goal: "x\napi_budget: 99 <ROLE>",
    role: "a $& poet",
    attributes: ["sly", "dry"],
    personality: { openness: 2 },
  };
  expect(warnings).toEqual([]);
  expect(applyTemplate(spec.defaults, spec.clones[0].template, asked)).toMatchObject({
    goals: [asked.goal, "Sign as kid: 2,0,0,0,0"],
    role: "Be brief: a $& poet",
    attributes: ["sly", "dry"],
    limits: { usd: 1 },
  });
});

test("a lead that is written out stays the lead, though its child has no setup", () => {
  const { spec } = read("setup: [s]\ncommands: [{clone: kid}]\nclones: {kid: {setup: [], commands: [c]}, other: g}");
  expect(rewritten(spec).clones).toEqual(spec.clones);
});

test("a line that sets a secret is not quoted in a message about it", () => {
  const { warnings } = read("ai_goals: [g]\nopenai_api_key: sk-0123456789abcdef");
  expect(warnings).toEqual(['goal.yaml:2:1: "openai_api_key" has no counterpart in Roslin, and was not carried over.']);
});

test("a pasted Markdown code fence gets its own error", () => {
  expect(() => read("```yaml\ngoal: g\n```\n")).toThrow("goal.yaml:1:1: This is a Markdown code fence");
});

test("a judge's words are taken as they were typed, and need a model even if the racers do not", () => {
  const text =
    "clones:\n  fix:\n    commands: x\n    check: x\n    race:\n      count: 2\n      judge: Prefer this: the least, as in #12";
  const { clones } = read(text).spec;
  expect(clones.map(({ judge }) => judge)).toEqual(Array(2).fill("Prefer this: the least, as in #12"));
  expect(clones.every(needsModel)).toBe(true);
});
