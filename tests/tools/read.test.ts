import { call, finish, shell, test, together } from "@roslin/testkit";
import { expect } from "vitest";

const read = (input) => call("read", { path: "f", ...input });
const withContext = (context, rest = "goal: g") =>
  `models: {m: {id: scripted, context: ${context}}}\nmodel: m\n${rest}`;

test("read shows a numbered range, and says how to reach the rest of a file or of a line", async ({ lab }) => {
  lab.write("workspace/f", "one\n\ttwo\n\nfour\n");
  lab.write("workspace/long", `${"x".repeat(1e5)}end\n`);
  const calls = [
    read({ lines: null }),
    read({ line: 2, lines: "1" }),
    read({ line: 9 }),
    read({ line: -5 }),
    read({ column: 9 }),
    read({ path: "long" }),
    read({ path: "long", column: 99_999 }),
  ];
  const model = await lab.model({ lead: [together(...calls), finish()] });
  await lab.run(withContext("64k"));
  expect(model.turns[1].heard.slice(1)).toEqual([
    "1\tone\n2\t\ttwo\n3\t\n4\tfour",
    "2\t\ttwo\n[The file goes on to line 4. For more, read from line: 3]",
    "[There is nothing in f to show. Its last line is 4.]",
    expect.stringContaining("use tail"),
    "Line 1 of f ends before column 9.",
    expect.stringMatching(/^1\tx{23998}…\n\[This line goes on.* read from line: 1, column: 23999\]$/),
    "1\txxend",
  ]);
});

test("a larger context gets more of a file and of a command's output", async ({ lab }) => {
  lab.write("workspace/f", "a line of text\n".repeat(20_000));
  const model = await lab.model(({ step }) => (step === 1 ? together(read(), shell("cat f")) : finish()));
  const thousands = async (context) => {
    await lab.run(withContext(context), "--name", `c${context}`);
    const { heard } = model.turns.at(-1);
    return heard.slice(1).map(({ length }) => Math.round(length / 1000));
  };
  expect([await thousands("64k"), await thousands("400k")]).toEqual([
    [24, 8],
    [96, 32],
  ]);
});

test("a small model reads plain lines, and is offered no range", async ({ lab }) => {
  lab.write("workspace/f", "one\ntwo\n");
  const model = await lab.model({ lead: [read({ line: 2, lines: "all" }), finish()] });
  await lab.run(withContext("8k"));
  expect(model.turns[1].news).toBe("two");
  expect(model.turns[0].body.tools.find((tool) => tool.function.name === "read").function).toEqual({
    name: "read",
    description: "Read a text file.",
    parameters: {
      type: "object",
      properties: { path: { type: "string" }, line: { type: "number", description: "To start from." } },
      required: ["path"],
    },
  });
});
