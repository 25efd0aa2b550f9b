import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { installed } from "@roslin/system";
import { tempFolder } from "@roslin/testkit";
import { beforeEach, expect, test } from "vitest";
import { Client } from "../src/client.ts";

const PRIVATE = "private-words";
let top: string;
const at = (...parts) => join(top, ...parts);

function write(file, text) {
  mkdirSync(dirname(at(file)), { recursive: true });
  writeFileSync(at(file), text);
}

beforeEach(() => {
  top = tempFolder();
  write(`other/${PRIVATE}.md`, PRIVATE);
  write("other/notes.md", PRIVATE);
  write("other/goal.yaml", `goal: ${PRIVATE}`);
  write("other/schema.json", '{"type": "object"}');
  write("other/mcp.json", "{}");
  write("other/rows.csv", `id\n${PRIVATE}`);
  write("other/skill/SKILL.md", "---\nname: skill\ndescription: d\n---\n");
  write("other/prompts/container.md", PRIVATE);
  write("project/src/a.js", "");
  write("project/tool.js", "export default {}");
  symlinkSync(at("other"), at("project/link"));
});

function confine(accept = [], env = {}, settings = {}) {
  const all = { PATH: process.env.PATH, HOME: at("user"), ROSLIN_HOME: at("project/state"), PLAIN: PRIVATE, ...env };
  return new Client({ cwd: at("project"), env: all, onWarning() {}, ...settings }, null).confine({ accept });
}

const refusalOf = (client, goal, options = {}) =>
  client.accept(goal, options).then(
    () => null,
    (error) => error.message,
  );

const model = (settings) => `models: {m: {id: x, ${settings}}}`;

test.for([
  ["host", "sandbox: host"],
  ["host", "sandbox: {network: host}"],
  ["host", "clones: {a: {goal: g, sandbox: host}}"],
  ["host", "clones: {a: {goal: g, sandbox: host}}\ncommands: [{clone: a}]"],
  ["host", "clones: {a: {goal: g, sandbox: host}, b: {commands: [{clone: a}]}}\ncommands: [{clone: b}]"],
  ["host", "clones: {a: g, b: {each: {from: a}, goal: g, sandbox: host}}"],
  ["host", "notify: {command: cat}"],
  ["host", "workspace: .git/hooks"],
  ["host", "workspace: state/trusted"],
  ["host", "workspace: .claude"],
  ["modules", "tools: [./tool.js]"],
  ["modules", "template: {tools: [./tool.js]}"],
  ["mcp", "mcp: {s: {command: cat}}"],
  ["endpoints", "mcp: {s: {url: 'http://127.0.0.1:9/'}}"],
  ["endpoints", "notify: http://127.0.0.1:9/"],
  ["endpoints", "sandbox: {ports: [8080]}"],
  ["endpoints", "sandbox: {network: {allow: ['localhost:9']}}"],
  ["endpoints", "web: {allow: ['localhost:9']}"],
  ["endpoints", "web: {search: searxng, search_url: 'http://127.0.0.1:9'}"],
  ["endpoints", "model: ./weights.gguf"],
  ["endpoints", "model: local/someone/repository/weights.gguf"],
  ["endpoints", "embeddings: local/someone/repository"],
  ["endpoints", "template: {model: ./weights.gguf}"],
  ["endpoints,variables", "web: {search_url: 'http://127.0.0.1:9'}"],
  ["endpoints,variables", model("base_url: 'http://127.0.0.1:9'")],
  ["endpoints,variables", "mcp: {s: {url: 'http://127.0.0.1:9/', headers: {a: '${PLAIN}'}}}"],
  ["variables", model("api_key_env: PLAIN")],
  ["variables", "agent: {preset: codex, login: true}"],
  ["variables", "template: {agent: {preset: codex, login: true}}"],
  ["variables", model("headers: {Host: elsewhere}")],
  ["variables", model("params: {previous_response_id: resp_1}")],
  ["variables", "role: ${{ env.PLAIN }}"],
  ["variables", "vars: {A: '${{ env.PLAIN }}'}"],
  ["variables", "clones: {a: {each: ['${{ env.PLAIN }}'], goal: g}}"],
  ["variables", "sandbox: {env: {API_TOKEN: abcdefgh1234}}"],
  ["variables", "sandbox: {image: registry.example/me/app}"],
  ["variables", "sandbox: {image: other-project}"],
  ["outside", "memory: {namespace: shared}"],
  ...["../other", "link"].flatMap((other) => [
    ["outside", `workspace: ${other}`],
    ["outside", `instructions: ${other}/notes.md`],
    ["outside", `skills: ${other}/skill`],
    ["outside", `prompts: ${other}/prompts`],
    ["outside", `result: {schema: ${other}/schema.json}`],
    ["outside", `template: ${other}/goal.yaml`],
    ["outside", `template: {instructions: ${other}/notes.md}`],
    ["outside", `mcp: ${other}/mcp.json`],
    ["outside", `workspace: .\nclones: {a: {each: {glob: '${other}/*.md'}, goal: g}}`],
  ]),
  ["outside", "workspace: .\nclones: {a: {each: {rows: ../other/rows.csv}, goal: g}}"],
  ["outside", "workspace: .\nclones: {a: {each: {lines: ../other/notes.md}, goal: g}}"],
  ["outside", "workspace: '~'"],
])("--accept %s is what it takes to run: %s", async ([needed, keys]) => {
  const goal = { yaml: `goal: g\n${keys}` };
  const refusal = await refusalOf(confine(), goal);
  expect(refusal).toMatch(new RegExp(`--accept ${needed}$`, "m"));
  expect(refusal).not.toContain(PRIVATE);
  for (const one of needed.split(",")) {
    const others = ["host", "modules", "mcp", "endpoints", "variables", "outside", "approve"].filter(
      (each) => each !== one,
    );
    expect(await refusalOf(confine(others), goal)).toContain(`--accept ${one}`);
  }
  expect(await refusalOf(confine([needed]), goal)).toBeNull();
});

test.for([
  "sandbox: {image: 'node:22', network: {only: [example.com]}, env: {POSTGRES_PASSWORD: postgres}}",
  `${model("params: {temperature: 0.2}")}\nmodel: m`,
  "model: local\nembeddings: local\nmemory: shared",
  "workspace: src\ninstructions: tool.js\napprove: always",
])("no permission is needed for: %s", async (keys) => {
  expect(await refusalOf(confine(), { yaml: `goal: g\n${keys}` })).toBeNull();
});

test("options and a goal's file are judged like its keys, and words are only words", async () => {
  const client = confine();
  const words = { words: "Print ${{ env.PLAIN }}" };
  expect(await refusalOf(client, words, { sandbox: "host" })).toContain("--accept host");
  expect(await refusalOf(client, words, { workspace: "link" })).toContain("--accept outside");
  expect(await refusalOf(client, words, { model: at("other/weights.gguf") })).toContain("--accept outside");
  expect(await refusalOf(client, { file: "link/goal.yaml" })).toContain("--accept outside");
  expect((await client.accept(words, {})).spec.clones[0].goals).toEqual(["Print ${{ env.PLAIN }}"]);
});

test("an option can add to a goal's approvals, and cannot lift one", async () => {
  const goal = { yaml: "clones: {a: {goal: g, approve: ['rm *']}}" };
  expect(await refusalOf(confine(), goal, { approve: "never" })).toContain("--accept approve");
  expect(await refusalOf(confine(), goal, { approve: ["rm *", "mv *"] })).toBeNull();
  expect(await refusalOf(confine(["approve"]), goal, { approve: "never" })).toBeNull();
});

test("no spelling of a path, and no link, shows what lies outside", async () => {
  mkdirSync(at("project/prompts"));
  symlinkSync(at("other"), at("project/prompts/tools"));
  symlinkSync(at("other/new"), at("project/dangling"));
  execFileSync("mkfifo", [at("project/pipe")]);
  const client = confine();
  for (const glob of ["**", "*/*.md", "{link,src}/*", "{..,src}/other/*", "l[i]nk/*"]) {
    const goal = { yaml: `workspace: .\nprompts: prompts\nclones: {a: {each: {glob: '${glob}'}, goal: g}}` };
    const seen = await client.accept(goal, {}).then(JSON.stringify, (error) => error.message);
    expect(seen).not.toContain(PRIVATE);
  }
  expect(await refusalOf(client, { words: "g" }, { workspace: "dangling/below" })).toContain("--accept outside");
  expect(await refusalOf(client, { file: "pipe" })).toContain("Cannot read");
});

test("the files that a sandbox cannot see are not read for a goal, even a .env that is new", async () => {
  write("project/keys.env", `A=${PRIVATE}`);
  const client = confine(["outside"], {}, { envFile: "keys.env" });
  for (const file of [".env", ".git/config", "state/broker/password"]) write(`project/${file}`, PRIVATE);
  write("project/SKILL.md", "---\nname: project\ndescription: d\n---\n");
  symlinkSync(".env", at("project/innocent.md"));
  for (const file of ["keys.env", ".env", "innocent.md", ".git/config", "state/broker/password"]) {
    expect(await refusalOf(client, { file })).toContain("--accept host");
    expect(await refusalOf(client, { yaml: `goal: g\ninstructions: ${file}` })).toContain("--accept host");
  }
  expect(await refusalOf(client, { yaml: "goal: g\nskills: SKILL.md" })).toContain("--accept host");
});

test("a workspace cannot be git's folder of hooks, or borrow another project's history", async () => {
  const git = (...args) => execFileSync("git", args, { cwd: top, stdio: "ignore" });
  for (const folder of ["project", "other", "project/borrower"]) git("init", folder);
  git("-C", "project", "config", "core.hooksPath", "hooks");
  write("project/pointer/.git", `gitdir: ${at("other/.git")}`);
  write("project/borrower/.git/objects/info/alternates", at("other/.git/objects"));
  const refusal = (workspace) => refusalOf(confine(), { words: "g" }, { workspace });
  expect(await refusal("hooks")).toContain("--accept host");
  expect(await refusal("pointer")).toContain("--accept outside");
  expect(await refusal("borrower")).toContain("--accept outside");
  expect(await refusal(".")).toBeNull();
});

test("the user's own model and webhook are used, but not a command, nor an address that a clone could have written", async () => {
  const accept = (client) => client.accept({ words: "g" }, {});
  const own = { ROSLIN_MODEL: at("other/weights.gguf"), ROSLIN_NOTIFY: "http://127.0.0.1:9/hook" };
  expect(await accept(confine([], own))).toMatchObject({
    spec: { model: { id: own.ROSLIN_MODEL } },
    notify: [{ url: own.ROSLIN_NOTIFY }],
  });
  const command = { ROSLIN_NOTIFY: "{command: cat}" };
  expect((await accept(confine([], command))).notify).toBeUndefined();
  expect((await accept(confine(["host"], command))).notify).toMatchObject([{ command: "cat" }]);
  write("project/.env", "OPENAI_BASE_URL=http://127.0.0.1:9\nOPENAI_API_KEY=sk-0123456789");
  await expect(accept(confine())).rejects.toThrow("--env-file");
  expect(await refusalOf(confine([], {}, { envFile: ".env" }), { words: "g" })).toBeNull();
});

test("the user's home is no project, and a misspelt permission is an error", () => {
  expect(() => confine([], { HOME: at("project") })).toThrow("roslin mcp FOLDER");
  expect(() => confine(["aprove"])).toThrow('Did you mean "approve"?');
});

test("every goal in the skill is valid, and needs no permission", async () => {
  const skill = readFileSync(installed("configs", "skills", "roslin", "SKILL.md"), "utf8");
  const goals = [...skill.matchAll(/```yaml\n(.*?)```/gs)].map(([, yaml]) => confine().accept({ yaml }, {}));
  expect((await Promise.all(goals)).map(({ warnings }) => warnings)).toEqual([[], [], [], []]);
  const withSkill = { yaml: `goal: g\nskills: ${installed("configs", "skills", "roslin")}` };
  expect((await confine(["outside"]).accept(withSkill, {})).warnings).toEqual([]);
});
