import { expect, test } from "vitest";
import { readGoal, toGoalKeys, toYaml } from "../src/index.ts";

const read = (text, more = {}) =>
  readGoal({ text, file: "g.yaml", local: { folder: "/", cwd: "/", env: {} }, ...more }).spec;
const presets = (...given) => read(...given).clones.map(({ agent }) => agent?.preset ?? null);

test("an agent is a default that a clone, a race and the flag each override", () => {
  const goal =
    "agent: Codex\nclones: {a: g, b: {goal: g, agent: roslin}, c: {goal: g, check: c, race: 3, agent: [qwen, claude]}}";
  expect(presets(goal)).toEqual(["codex", null, "qwen", "claude", "qwen"]);
  expect(presets(goal, { overrides: { agent: "opencode" } })).toEqual(Array(5).fill("opencode"));
  expect(presets("goal: g\ncheck: c\nrace: 2\nagent: [codex, qwen]\nclones: {a: g}")).toEqual([null, "codex", "qwen"]);
});

test("every form of an agent is written as it is read", () => {
  const spec = read(`
template: {agent: roslin}
clones:
  a: {goal: g, agent: codex}
  b: {goal: g, agent: {preset: gemini, login: yes, args: [-m, pro]}}
  c: {goal: g, agent: {command: ./my agent, args: 5, env: {A: 1}}}`);
  expect(spec.clones[2].agent).toEqual({
    preset: null,
    command: "./my agent",
    args: ["5"],
    env: { A: "1" },
    login: false,
  });
  expect(read(toYaml(toGoalKeys(spec, "/"), "")).clones).toEqual(spec.clones);
});

test.for([
  ["agent: codx", 'Did you mean "codex"?'],
  ["agent: [codex, qwen]", "Name one agent"],
  ["agent: {args: [a]}", 'needs a "preset" or a "command"'],
  ["agent: {command: node agent.js}", 'Put its arguments under "args"'],
  ["agent: gemini", "needs its own login"],
  ["agent: codex\ntools: [read, ask]", '"shell" cannot be taken from it'],
  ["agent: {preset: codex, login: true}\nsandbox: {network: false}", "Give its sandbox a network"],
  ["agent: {preset: codex, login: true}\nlimits: {tokens: 1M}", '"tokens" limit cannot be kept'],
  ["clones: {a: {goal: g, limits: {usd: 1}, agent: {command: a, login: true}}}", '"usd" limit cannot be kept'],
  ["template: {agent: {command: a, login: true}}\nlimits: {usd: 1}", '"usd" limit cannot be kept'],
  [
    "template: {agent: {command: a, login: true}}\nclones: {a: {goal: g, limits: {usd: 1}}}",
    '"usd" limit cannot be kept',
  ],
])("%j is refused", ([text, message]) => {
  expect(() => read(`goal: g\n${text}`)).toThrow(message);
});

test("a chat's lead cannot be an agent, but its clones can", () => {
  expect(() => read("agent: codex", { isChat: true })).toThrow("A chat needs Roslin's own loop");
  expect(read("template: {agent: codex}", { isChat: true }).clones[0].template.agent.preset).toBe("codex");
});
