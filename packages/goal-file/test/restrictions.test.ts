import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sectionsOf } from "@roslin/protocol";
import { applyTemplate } from "@roslin/state";
import { withDotenv } from "@roslin/system";
import { tempFolder } from "@roslin/testkit";
import { afterAll, expect, test } from "vitest";
import { readGoal } from "../src/index.ts";
import { validateResult } from "../src/results.ts";

const folder = tempFolder(afterAll);

const env = withDotenv({ MINE: "k" }, { PLACE: "http://x", FILE_KEY: "k" }, "/p/.env");
const read = (text) => readGoal({ text, file: "g.yaml", local: { folder, cwd: folder, env } });
const lead = (text) => read(text).spec.clones.at(-1);
function put(name, text) {
  mkdirSync(join(folder, name, ".."), { recursive: true });
  writeFileSync(join(folder, name), text);
  return name;
}
const serversIn = (json, name = "mcp.json") => lead(`goal: g\nmcp: ${put(name, JSON.stringify(json))}`).tools.mcp;

test.for([
  ["Bash(rm:*)", ["rm *"]],
  ["Bash(git push *)", ["git push *"]],
  ["Bash", ["*"]],
  ["Edit(./src/**)", ["write src/**", "edit src/**"]],
  ["write tests/", ["write tests/*"]],
  ["mcp__db__wipe", ["db__wipe"]],
  ["git push.*", ["git push.*", "git push*"]],
])("the pattern %s is read as it was meant", ([typed, meant]) =>
  expect(lead(`goal: g\napprove: [${JSON.stringify(typed)}]`).approve).toEqual(meant),
);

test.for([
  ...["^rm", "rm *, git push", "git {push,pull}", "shell rm", "clone", "Task(x)", "all"].map((typed) => [
    `approve: [${JSON.stringify(typed)}]`,
    "could never match",
  ]),
  ["sandbox: {kind: bwrap, memory: 1G}", 'cannot enforce "memory"'],
  ["sandbox: {kind: host, network: false}", 'cannot enforce "network: false"'],
  ["each: [a, b]", 'belongs on a clone, under "clones"'],
  ["mcp: {a: {command: x, allowWrite: false}}", "looks like a restriction"],
  ["mcp: {servers: {a: {command: x}}, disabledTools: [wipe]}", "looks like a restriction"],
  ["tools: [-finish]", 'Every clone needs "finish"'],
  ["result: {schema: {type: string, format: dat}}", 'unknown format "dat"'],
  ['mcp: {a: {url: "http://x", toolFilter: {deny: [wipe]}}}', "looks like a restriction"],
  ['mcp: {a: {url: "http://x", headers: {k: "${input:api-token}"}}}', "export API_TOKEN"],
  ["mcp: {a: {command: x, envFile: .env}}", 'does not read "envFile"'],
  ["web: {search_url: '${{ env.PLACE }}'}", "sets PLACE"],
  ["vars: {U: '${{ env.PLACE }}'}\nmodels: {m: {base_url: '${{ vars.U }}', api_key_env: MINE}}", "sets PLACE"],
])("%j is refused", ([text, why]) => expect(() => read(`goal: g\n${text}`)).toThrow(why));

test("an untrusted .env fills words, and an address for its own key", () => {
  const { spec } = read(
    "goal: Visit ${{ env.PLACE }}\nmodels: {m: {base_url: '${{ env.PLACE }}', api_key_env: FILE_KEY}}",
  );
  expect([spec.clones[0].goals, spec.models.m.baseUrl]).toEqual([["Visit http://x"], "http://x"]);
});

test("other programs' ways to choose servers and tools are honoured", () => {
  const server = {
    command: "x",
    enabled_tools: ["a", "b"],
    disabledTools: ["b"],
    autoApprove: ["a"],
    env: { T: "$TOKEN" },
  };
  const settings = {
    mcpServers: { one: server, two: server, three: server },
    mcp: { allowed: ["one", "two"], excluded: ["two"] },
  };
  expect(serversIn(settings, ".gemini/settings.json")).toEqual({
    one: {
      type: "stdio",
      command: "x",
      args: [],
      env: { T: "${TOKEN}" },
      cwd: folder,
      only: ["a", "b"],
      except: ["b"],
    },
  });
  expect(() => serversIn({ mcpServers: { one: server }, permissions: { deny: ["mcp__one"] } })).toThrow(
    "looks like a restriction",
  );
});

test("a template gives a child nothing that its superior lacks, unless it names it", () => {
  const childOf = (tools) => {
    const spec = lead(`goal: g\ntools: [-shell]\ntemplate: {tools: ${tools}}`);
    return applyTemplate(spec, spec.template, { name: "c", goal: "g" }).tools.without;
  };
  expect(childOf("[-browse]")).toEqual(["browse", "shell"]);
  expect(childOf("[shell]")).not.toContain("shell");
});

test.for([
  ["goal: fix bug #12 in the parser # note", "fix bug #12 in the parser"],
  ["goal: #12 is broken", "#12 is broken"],
  ["goals:\n  - close #3", "close #3"],
  ["goals: #the list\n  - a", "a"],
  ["clones:\n  a: use #fff", "use #fff"],
  ["goal: fix it\n#12 was the last", "fix it"],
  ["limits:\n  steps: 5 #few\ngoal: g", "g"],
])("%j has the goal %j", ([text, goal]) => expect(lead(text).goals).toEqual([goal]));

test.for([
  "goal: fix the\n  bug #12 today",
  "goal: fix bug\n  #12 today",
  "goal: g\nrole: #todo",
  "goal: g\nvars:\n  A: issue #12",
  "goal: g\nvars:\n  A: #fff",
  "clones:\n  a:\n    goal: g\n    each:\n      - bug #1",
])("%j could be cut, and is refused", (text) => expect(() => read(text)).toThrow('would cut the text at this "#"'));

test("a format is checked, and a stored schema with an unknown one still works", () => {
  const day = { type: "string", format: "date" };
  expect([validateResult(day, '"2026-02-03"'), validateResult(day, '"2026-02-30"')]).toEqual([
    { data: "2026-02-03" },
    { faults: 'result must match format "date"' },
  ]);
  expect(validateResult({ type: "string", format: "ours" }, '"x"')).toEqual({ data: "x" });
});

test("an override takes the texts that it lacks from the shipped ones, and a misspelt heading is an error", () => {
  put("mine/files.md", "## missing\n\nGone.");
  const { spec, blobs } = read("goal: g\nprompts: mine");
  const sections = sectionsOf(JSON.parse(blobs[spec.clones[0].prompts]).files);
  expect([sections.get("missing"), sections.get("stale")]).toEqual(["Gone.", expect.stringContaining("has changed")]);
  put("mine/files.md", "## misssing\n\nGone.");
  expect(() => read("goal: g\nprompts: mine")).toThrow('Did you mean "missing"');
});
