import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { tempFolder } from "@roslin/testkit";
import fc from "fast-check";
import { afterAll, describe, expect, test } from "vitest";
import { readGoal } from "../src/index.ts";

const folder = tempFolder(afterAll);

const read = (text, overrides = {}) =>
  readGoal({ text, file: "g.yaml", local: { folder, cwd: folder, env: { SET: "${{ item }}" } }, overrides });
const lead = (text) => read(text).spec.clones.at(-1);
function errorOf(text) {
  try {
    read(text);
  } catch (error) {
    expect(error.code).toBe("bad_input");
    return error.message;
  }
  throw new Error("It was accepted.");
}

test("a goal that names Google's search is told why it is gone, and what to use", () => {
  expect(errorOf("goal: g\nweb: {search: Google}")).toMatch(/^g.yaml:2:15: .*ends on 2027-01-01. Use searxng/);
});

describe("text is taken as it was typed", () => {
  test.each([
    ["goals:\n  - Step one: build it\n  - Step two: ship it", { goals: ["Step one: build it", "Step two: ship it"] }],
    ["goals:\n- Step one: build it", { goals: ["Step one: build it"] }],
    ["goals:\n  - Step one: build\n      it all", { goals: ["Step one: build it all"] }],
    ["goals: [Step one: build it, two]", { goals: ["Step one: build it", "two"] }],
    ["goal: Note: be quick", { goals: ["Note: be quick"] }],
    ["goal: [urgent] fix it", { goals: ["[urgent] fix it"] }],
    ['goal: "Hello" in French', { goals: ['"Hello" in French'] }],
    ["goal: `ls` is broken", { goals: ["`ls` is broken"] }],
    ["goal: 4.10", { goals: ["4.10"] }],
    [`goal: 'write {"ok":1} and echo \${HOME}'`, { goals: ['write {"ok":1} and echo ${HOME}'] }],
    ["goal: |\n  check: ! a\n  - b: c # d", { goals: ["check: ! a\n- b: c # d"] }],
    ["goal: one\n  two", { goals: ["one two"] }],
    ["goal: $${{ item }} and ${{ env.SET }}", { goals: ["${{ item }} and ${{ item }}"] }],
    ["check: ! grep -q x f", { check: "! grep -q x f" }],
    ["check: [ -s f ]", { check: "[ -s f ]" }],
    ['check: [ "$a" = b ] && [[ -d c ]] # why', { check: '[ "$a" = b ] && [[ -d c ]]' }],
    ['check: grep -q "a # b" f', { check: 'grep -q "a # b" f' }],
    ['check: "$TOOL" --version', { check: '"$TOOL" --version' }],
    ["check: { a; b; } > log", { check: "{ a; b; } > log" }],
    ["commands: [true]", { commands: ["true"] }],
    ["commands: [ make test ]", { commands: ["make test"] }],
    ["commands: [! false, 'a, b']", { commands: ["! false", "a, b"] }],
    ["commands:\n  - [ -s f ]\n  - echo a: b\n  -\n  - > f", { commands: ["[ -s f ]", "echo a: b", "> f"] }],
    ["clones:\n  a:\n    check: ! false\n", { name: "a", check: "! false" }],
    ["clones:\n  check:\n    goal: a: b\n", { name: "check", goals: ["a: b"] }],
    ["clones:\n\u00a0\u00a0a:\u00a0g", { name: "a", goals: ["g"] }],
    ["clones:\n  a: &g one\n  b: &g two\n  c: *g", { name: "c", goals: ["two"] }],
    ["clones:\n  a: &base {goal: g, role: r}\n  b: {<<: *base, role: s}", { name: "b", goals: ["g"], role: "s" }],
  ])("%j", (text, expected) => expect(lead(text)).toMatchObject(expected));

  test("a comment that begins with a number is warned of, and any other is not", () => {
    const { spec, warnings } = read("goal: fix bug # 12 today\nrole: a tester # of code");
    expect(spec.clones[0].goals).toEqual(["fix bug"]);
    expect(warnings).toEqual([expect.stringMatching(/^g.yaml:1:15: YAML cut this goal at "#".*in quotes/)]);
  });

  test("any quoted text comes through unchanged", () => {
    const text = fc
      .string({ unit: "grapheme", minLength: 1 })
      .filter((each) => each.trim() === each && !each.includes("${{"));
    fc.assert(fc.property(text, (goal) => void expect(lead(`goal: ${JSON.stringify(goal)}`).goals).toEqual([goal])));
  });
});

test("a sandbox's network is a word or lists of hosts, and a clone's lists add to the file's", () => {
  const networkOf = (typed) => lead(`goal: g\nsandbox: {network: ${typed}}`).sandbox.network;
  expect(["Yes", "off", "HOST", "{}", "{only: []}", '{allow: "http://DB.test:5432/"}'].map(networkOf)).toEqual([
    ...[true, false, "host", {}],
    ...[{ only: [] }, { allow: ["db.test:5432"] }],
  ]);
  const nested = "sandbox: {network: {only: a.test}}\nclones: {c: {goal: g, sandbox: {network: {allow: a.test}}}}";
  expect(lead(nested).sandbox.network).toEqual({ only: ["a.test"], allow: ["a.test"] });
  expect(
    ["bridge", "[a.test]", "{alow: a.test}", "{allow: [a.test, a b]}", "{allow: 5432}"].map((typed) =>
      errorOf(`goal: g\nsandbox: {network: ${typed}}`).split("\n").at(0),
    ),
  ).toEqual([
    expect.stringMatching(/:2:20: "bridge" is not yes, no, host, or a map/),
    expect.stringMatching(/:2:20: Expected yes, no, host, or a map/),
    expect.stringMatching(/:2:21: Unknown key "alow"\. Did you mean "allow"/),
    expect.stringMatching(/:2:37: "a b" is not a host/),
    expect.stringMatching(/"5432" is not a host, as "localhost:3000"/),
  ]);
});

test("values mean what the person meant", () => {
  const { spec } = read(`goal: g
model: m
models: {m: {id: 4.10, params: {temperature: 0.2, stop: ["1"]}}}
sandbox: {network: no, memory: 1.5G, ports: [8080, "0.0.0.0:80:8080"]}
personality: 5,5,3,5,1
limits: {tokens: 500k, usd: $2.50, time: 1h 30min, steps: "1,000"}`);
  expect(spec.model).toEqual({ provider: "openai", id: "4.10", params: { temperature: 0.2, stop: ["1"] } });
  expect(spec.limits).toMatchObject({ tokens: 500_000, usd: 2.5, timeMs: 5_400_000, steps: 1000 });
  expect(spec.clones[0].personality).toEqual({
    openness: 5,
    conscientiousness: 5,
    extraversion: 3,
    agreeableness: 5,
    neuroticism: 1,
  });
  expect(spec.clones[0].sandbox).toMatchObject({
    network: false,
    memoryBytes: 1.5 * 2 ** 30,
    ports: [
      { address: "127.0.0.1", outside: 8080, inside: 8080 },
      { address: "0.0.0.0", outside: 80, inside: 8080 },
    ],
  });
  expect(read("goal: g\nlimits:\nvars:\nclones:").spec.limits).toMatchObject({
    steps: 250,
    usd: 10,
    tokens: null,
    depth: 3,
    clones: 100,
  });
  expect(read("goal: g\nlimits: {usd: 1}").spec.limits.tokens).toBeNull();
  expect(lead("goal: g\npersonality: auditor").personality.agreeableness).toBe(1);
});

test("a branch or a check isolates the workspace, and a clone's protected paths add to the file's", () => {
  expect(read("goal: g\nworkspace: {check: ! grep -r x .}").spec.workspace).toMatchObject({ mode: "isolated" });
  expect(read("goal: g\nworkspace:\n  branch: fix/${{ item }}").spec.workspace).toMatchObject({
    mode: "isolated",
    branch: "fix/${{ item }}",
  });
  const flagged = read("goal: g\nworkspace: {mode: shared}", { branch: "1.10" });
  expect(flagged.spec.workspace).toMatchObject({ mode: "isolated", branch: "1.10" });
  const { clones } = read(
    "protect:\n  - ./tests/\n  - '*.snap'\nclones: {a: g, b: {goal: g, protect: docs\\api}}",
  ).spec;
  expect(clones.map(({ protect }) => protect)).toEqual([
    ["tests", "*.snap"],
    ["tests", "*.snap", "docs/api"],
  ]);
});

test("each and count make numbered clones, and after waits for a whole group", () => {
  for (const path of ["w/b", "w/a"]) mkdirSync(join(folder, path), { recursive: true });
  const { clones } = read(`workspace: w
vars: {n: 2}
clones:
  r:
    each: {glob: "*"}
    goal: Read \${{ item }}
  t:
    count: \${{ vars.n }}
    after: [r]
    goal: g
goal: g`).spec;
  expect(clones.map(({ name, goals, afterGroups = [], last }) => [name, goals[0], afterGroups, last])).toEqual([
    ["r-1", "Read a", [], false],
    ["r-2", "Read b", [], false],
    ["t-1", "g", ["r"], false],
    ["t-2", "g", ["r"], false],
    ["lead", "g", [], true],
  ]);
});

describe("a fault has its line, column, cause and fix", () => {
  mkdirSync(join(folder, "p"));
  writeFileSync(join(folder, "p", "sytem.md"), "");
  writeFileSync(join(folder, "broken.ts"), "export default {\n  name: ,\n}");
  writeFileSync(join(folder, "mcp.json"), '{"mcpServers": {\n  "a": {"args": []}\n}}');
  test.each([
    ["goal: g\napprove: alway", "2:10: Expected always, never, or command patterns"],
    ["goal: g\nworkspace: {mode: shared, branch: b}", "2:19: A branch needs isolated workspaces"],
    ["goal: g\nprotect: [../tests]", "2:11: Name paths within the workspace"],
    ["goal: g\napprove: yes", "2:10: Expected always, never, or command patterns"],
    ["goal: g\nmemory: shard", '2:1: "shard" is not private, shared, off or {namespace: NAME}. Did you mean "shared"?'],
    ["goal: g\ntools: [shel]", '2:8: No built-in tool is named "shel". Did you mean "shell"?'],
    ["goal: g\ntools: [./none.ts]", "2:8: There is no file"],
    ["goal: g\ntools: [broken.ts]", '2:8: broken.ts:2:9: Unexpected ","'],
    ["goal: g\nmcp: mcp.json", `2:6: ${join(folder, "mcp.json")}:2:8: A server needs either a "command" or a "url"`],
    ["goal: g\nweb: {allow: [a/b]}", '2:15: "a/b" is not a host'],
    ["goal: g\ninstructions: none.md", "2:15: Cannot read"],
    ["", '1:1: There is nothing to do. Add a "goal"'],
    ["just words", "1:1: A goal file is a map"],
    ["goal: g\nmax_clone: 2", '2:1: Unknown key "max_clone". Did you mean "clones", under "limits"?'],
    ["clones:\n  a:\n    gaol: g", '3:5: Unknown key "gaol". Did you mean "goal"?'],
    ["goal: a\ngoal: b", '2:1: "goal" is already set on line 1'],
    ["clones:\n\ta: g", "2:1: YAML does not allow tabs here. Indent with spaces."],
    ['goal: "unclosed', "1:16: Missing closing"],
    ["vars: {city: x}\ngoal: ${{ vars.cty }}", '2:7: The variable "cty" is not set. Did you mean "city"?'],
    ["goal: ${{ env.UNSET }}", "1:7: The environment variable UNSET is not set"],
    ["goal: ${{ item }}", "1:7: ${{ item }} needs a clone with `each`"],
    [
      "clones:\n  a:\n    each: [x]\n    check: ls ${{ item }}",
      '4:12: Nothing is pasted into a command. Write "$ITEM"',
    ],
    [
      "clones:\n  a: {goal: g, after: b}\n  b: {goal: g, after: a}",
      "2:23: These wait for each other, so none could start: a → b → a",
    ],
    ["clones:\n  build: g\n  b: {goal: g, after: [biuld]}", '3:24: No clone is named "biuld". Did you mean "build"?'],
    ["clones:\n  a: {goal: g, each: {glob: '*.none'}}", '2:22: "*.none" matches nothing'],
    [
      "clones:\n  a.b: g",
      '2:3: A clone\'s name is up to 64 letters, digits, "-" and "_", starting with a letter or digit. Try "a-b".',
    ],
    ["clones:\n  a: {goal: g, count: 1}\n  a-1: g", '3:3: Another clone is already named "a-1"'],
    ["goal: g\nclones: {lead: g}", "2:10: The goal at the top already makes"],
    ["clones:\n  a: {role: r}", "2:3: This clone has nothing to do"],
    ["clones: {a: g}\nrole: r", "2:1: This describes the lead"],
    ["goal: g\nlimits: {time: 30}", '2:16: "30" is not a time with a unit'],
    ["goal: g\nlimits:\n  usd: 2,50", '3:8: "2,50" is not an amount of dollars'],
    ["goal: g\npersonality: {openness: 9}", '2:25: "9" is not a whole number from 1 to 5'],
    ["goal: g\nsandbox: dokcer", '2:1: "dokcer" is not a kind of sandbox. Did you mean "docker"?'],
    [
      "goal: g\nmodel: antropic/x",
      '2:8: "antropic/x" is not a model. Write PROVIDER/ID, as in openai/gpt-5.6-terra. Did you mean "anthropic"?',
    ],
    ["goal: g\nprompts: p", `2:10: ${folder}/p/sytem.md overrides no prompt. Did you mean "system.md"?`],
    ["goal: g\nvars: &a {b: *a}", '2:14: "*a" is inside the value that it names'],
    ["clones:\n  a: &a\n    <<: *a\n    goal: g", '3:9: "*a" is inside the value that it names'],
    ["clones:\n  a: *later\n  b: &later g", '2:6: No anchor is named "later"'],
    [`goal: ${"[".repeat(100_000)}`, "1:7: This is nested deeper than the limit"],
  ])("%#", (text, expected) => expect(errorOf(text)).toContain(/^\d/.test(expected) ? `g.yaml:${expected}` : expected));

  test("an expanding alias is refused", () => {
    const levels = [..."bcdefghi"].map((name, at) => `${name}: &${name} [${Array(10).fill(`*${"abcdefgh"[at]}`)}]`);
    expect(errorOf(["a: &a [x]", ...levels].join("\n"))).toContain("past the limits");
  });

  test("whatever is typed, the answer is a goal or a located error", () => {
    const words = [
      "goal",
      "check",
      "clones",
      "each",
      "after",
      "limits",
      "vars",
      "a",
      ": ",
      ":",
      "\n",
      "\n  ",
      "- ",
      "[",
      "]",
      "{",
      "}",
      "!",
      "#",
      "'",
      '"',
      "&a",
      "*a",
      "|",
      "1",
      ",",
      "\t",
      "<<",
      "? ",
      "${{ item }}",
      "__proto__",
    ];
    const property = fc.property(fc.array(fc.constantFrom(...words), { maxLength: 16 }), (parts) => {
      try {
        read(parts.join(""));
      } catch (error) {
        expect(error.message).toMatch(/^g.yaml:\d+:\d+: \S/);
      }
    });
    fc.assert(property, { numRuns: 2000 });
  });
});

test("a model's fallbacks and files are resolved where they are written", () => {
  const local = { folder: "/goals", cwd: "/here", env: { HOME: "/me" } };
  const modelOf = (text, overrides, from = local) =>
    readGoal({ file: "g", text: `goal: g\n${text}`, local: from, overrides }).spec.model;
  expect(
    modelOf("models: {a: {id: x, fallback: [b, local]}, b: {id: y, context: 64k, fallback: a}}\nmodel: a").fallback,
  ).toEqual([{ provider: "openai", id: "y", context: 64_000 }, { provider: "local" }]);
  const ids = ["m.gguf", "weights/m.gguf", "~/m.gguf", "local/../m.gguf", "local/o/r/m.gguf"].map(
    (name) => modelOf(`model: ${name}`).id,
  );
  expect(ids).toEqual(["/goals/m.gguf", "/goals/weights/m.gguf", "/me/m.gguf", "/m.gguf", "o/r/m.gguf"]);
  expect(modelOf("", { model: "./m.gguf" }).id).toBe("/here/m.gguf");
  expect(modelOf("", { model: "m.gguf", baseUrl: "http://127.0.0.1:1" })).toMatchObject({
    provider: "openai",
    id: "m.gguf",
  });
  expect(() => modelOf("model: /etc/m.gguf", {}, null)).toThrow("may not name local files");
  expect(() => modelOf("models: {main: {fallback: spar}, spare: {}}")).toThrow(/g:2:\d+: .*Did you mean "spare"/);
});

test("goals that are named in other scripts have names, and so memories, of their own", () => {
  const names = ["東京", "大阪", "Москва", "Tromsø", "café"].map((name) => read(`name: ${name}\ngoal: g`).spec.name);
  expect(new Set(names).size).toBe(5);
  expect([names[0], names[4]]).toEqual([expect.stringMatching(/^goal-\w{6}$/), "cafe"]);
});
