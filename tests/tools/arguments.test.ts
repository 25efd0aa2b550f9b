import { call, finish, test, together } from "@roslin/testkit";
import { expect } from "vitest";

const COUNT = `import { defineTool, z } from "roslin";
export const count = defineTool({ name: "count", description: "", input: z.object({ query: z.optional(z.string()) }), run: () => "ran" });
export const any = defineTool({ name: "any", description: "", input: z.looseObject({ a: z.optional(z.string()) }), run: () => "ran" });`;

/** The arguments that a result says to use, or else the result. */
const advice = (text) =>
  /not run/.test(text)
    ? [...text.matchAll(/no argument "(.*?)"\.(?: Use "(.*?)")?/g)]
        .map(([, given, meant]) => `${given}>${meant ?? ""}`)
        .join(" ")
    : text;

test("a call with an unknown argument is not run, and the error names the right one", async ({ lab }) => {
  lab.write("workspace/f", "a\nb\n");
  lab.write("count.js", COUNT);
  const cases = [
    [call("read", { path: "f", offset: 2, limit: 1 }), "offset>line limit>lines"],
    [call("read", { file_path: "f" }), "file_path>path"],
    [
      call("edit", { path: "f", old_string: "a", new_string: "", replace_all: true }),
      "old_string>old new_string>new replace_all>all",
    ],
    [call("edit", { path: "f", edits: [{ oldText: "a", newText: "b" }] }), "edits.oldText>old edits.newText>new"],
    [call("shell", { cmd: "touch ran", timeout: 5000, workdir: "sub" }), "cmd>command timeout>wait workdir>"],
    [call("shell", { comand: "touch ran", constructor: 1 }), "comand>command constructor>"],
    [call("wait", { timeout: 1 }), "timeout>seconds"],
    [call("count", { q: "x" }), "q>query"],
    [call("any", { b: "x" }), "ran"],
    [call("read", { path: "f", line: 2, offset: null, limit: "", pages: [], more: {} }), "2\tb"],
    [call("finish", { result: "no", success: false }), "success>failed"],
  ];
  const model = await lab.model({ lead: [together(...cases.map(([each]) => each)), finish()] });
  const { view } = await lab.run("goal: g\ntools: [./count.js]");
  expect(model.turns[1].heard.slice(1).map(advice)).toEqual(cases.map(([, expected]) => expected));
  expect([view.files, lab.read("f")]).toEqual([[], "a\nb\n"]);
});

test("a small model's call still runs, and it is told only of a name that it can put right", async ({ lab }) => {
  lab.write("workspace/f", "a\nb\n");
  const calls = [
    call("read", { path: "f", offset: 2, limit: 1 }),
    call("shell", { command: "echo hi", why: "to see" }),
  ];
  const model = await lab.model({ lead: [together(...calls), finish()] });
  await lab.run("models: {m: {id: scripted, context: 8k}}\nmodel: m\ngoal: g");
  expect(model.turns[1].heard.slice(1)).toEqual([
    'a\nb\n[read has no argument "offset", so that was ignored. Use "line".]',
    "hi\n[exit code 0]",
  ]);
});
