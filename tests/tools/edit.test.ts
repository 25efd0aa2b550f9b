import { call, finish, shell, test, together } from "@roslin/testkit";
import { expect } from "vitest";

const edit = (input) => call("edit", { path: "Makefile", ...input });
const MAKEFILE = "all: main\n\nmain: main.c\n\tcc -o main main.c\n";
const SMALL = "models: {m: {id: scripted, context: 8k}}\nmodel: m\ngoal: g";

test("edit makes all of its changes or none, shows them, and explains a miss", async ({ lab }) => {
  lab.write("workspace/Makefile", MAKEFILE);
  const first = { old: "all:", new: "build:" };
  const calls = [
    edit({ edits: [first, { old: "    cc -o", new: "    gcc -o" }] }),
    edit({ old: "main", new: "app" }),
    edit({ old: "all:", new: "x", edits: [first] }),
    call("write", { path: "Makefile", content: "1\tall: main\n2\t\n" }),
    edit({ old: "", new: "", edits: JSON.stringify([first, { old: "main", new: "app", all: "true" }]) }),
  ];
  const model = await lab.model({ lead: [together(...calls), finish()] });
  await lab.run("goal: g");
  expect(model.turns[1].heard.slice(1)).toEqual([
    `Edit 2 of 2:
Nothing was changed: Makefile does not hold the old text.
The nearest text is:
2\t
3\tmain: main.c
4\t\tcc -o main main.c
Line 4 differs in tabs and spaces:
  file: "\\tcc -o main main.c"
  old:  "    cc -o"

None of the edits was made. Send them all again.`,
    expect.stringMatching(/in Makefile 5 times, on lines 1, 3, 4\. .* set all/),
    expect.stringContaining("either old and new, or edits"),
    expect.stringContaining("has the line numbers that read shows"),
    "Saved Makefile (40 bytes).\nMatches replaced: 6.\n1\tbuild: app\n2\t\n3\tapp: app.c\n4\t\tcc -o app app.c",
  ]);
  expect(lab.read("Makefile")).toBe("build: app\n\napp: app.c\n\tcc -o app app.c\n");
});

test("a list of edits is approved as one, remembered, and repeated by a distilled goal", async ({ lab }) => {
  const start = () => lab.write("workspace/a.c", "skip\nint a;\nint b;\nend\n");
  const edits = [
    { old: "int", new: "long", all: true },
    { old: "a;", new: "c;" },
  ];
  const read = call("read", { path: "title", line: 2, lines: 1 });
  const write = call("write", { path: "copy", content: "Second" });
  const model = await lab.model({ lead: [together(edit({ path: "a.c", edits }), read), write, finish()] });
  start();
  lab.write("workspace/title", "First\nSecond\nThird\n");
  const change = "Every match:\n- int\n+ long\n\n- a;\n+ c;";
  const { view } = await lab.run("name: test\ngoal: g\ncheck: grep -q long a.c\napprove: [edit a.c]");
  expect(view.questions).toMatchObject([{ action: "edit a.c", text: change }]);
  await lab.roslin("approve", "test", "--always");
  await lab.json("wait", "test");
  expect((await lab.roslin("memory", "list", "test/lead", "--json")).stdout).toContain(
    JSON.stringify(change).slice(1, -1),
  );

  const { stdout } = await lab.roslin("distill", "test");
  const again = stdout.replace(/^approve:.*\n( +- .*\n)*/m, "");
  const asked = model.turns.length;
  start();
  lab.write("workspace/title", "Other\nSecond\n");
  expect((await lab.run(again, "--name", "again")).code).toBe(0);
  expect([lab.read("a.c"), model.turns.length]).toEqual(["skip\nlong c;\nlong b;\nend\n", asked]);
  lab.write("workspace/title", "First\nChanged\n");
  await lab.run(again, "--name", "changed", "--limit", "steps=1");
  expect(model.turns.length).toBeGreaterThan(asked);
});

test("a small model gets the simple edit, and its short answers", async ({ lab }) => {
  lab.write("workspace/Makefile", MAKEFILE);
  const calls = [edit({ old: " cc", new: "" }), edit({ old: "main", new: "" }), edit({ old: "all", new: "any" })];
  const model = await lab.model({ lead: [together(...calls), finish()] });
  await lab.run(SMALL);
  expect(model.turns[1].heard.slice(1)).toEqual([
    "Nothing was changed: Makefile does not hold the old text. Read the file, and copy the text exactly.",
    "Nothing was changed: the old text is in Makefile 5 times. Include more of the lines around it.",
    "Saved Makefile (43 bytes).",
  ]);
  expect(model.turns[0].body.tools.find((tool) => tool.function.name === "edit").function).toEqual({
    name: "edit",
    description: "Replace text that occurs exactly once in a file.",
    parameters: {
      type: "object",
      properties: { path: { type: "string" }, old: { type: "string" }, new: { type: "string" } },
      required: ["path", "old", "new"],
    },
  });
});

test("git diff of a Makefile keeps its tabs", async ({ lab }) => {
  lab.write("workspace/Makefile", MAKEFILE);
  const diff = shell("sed s/cc/gcc/ Makefile > other; git diff --color --no-index Makefile other");
  const model = await lab.model({ lead: [diff, finish()] });
  await lab.run("goal: g");
  expect(model.turns[1].news).toContain("\n \n main: main.c\n-\tcc -o main main.c\n+\tgcc -o main main.c\n");
});
