import fc from "fast-check";
import picocolors from "picocolors";
import { expect, test } from "vitest";
import { MarkdownStream } from "../src/render/markdown-stream.ts";

const CODE = `\tif (a **b** && c) return "${"long ".repeat(10)}";`;
const REPLY = `# Plan

Use **bold**, \`a<b\` & [the docs](https://x.test/a), then wrap these words.

1. one
2. two
   - [x] nested

   \`\`\`
   in a list
   \`\`\`

> quoted

\`\`\`ts
${CODE}

last
\`\`\`

| name | n |
|---|--:|
| 日本 | 1 |
| a cell that has to wrap in this narrow window | 200 |

<b>Done</b>`;

const open = (hasColors = false) => MarkdownStream.open({ colors: picocolors.createColors(hasColors), columns: 41 });
const render = (stream, ...chunks) => [...chunks.flatMap((chunk) => stream.write(chunk)), ...stream.end()].join("\n");

test("Markdown is laid out for the terminal, and code is left as it is", async () => {
  expect(render(await open(), REPLY)).toBe(`Plan

Use bold, \`a<b\` & the docs
(https://x.test/a), then wrap these
words.

1. one

2. two

   • [x] nested

   ───
   in a list
   ───

│ quoted

─── ts
${CODE}

last
───

name                               │   n
───────────────────────────────────┼────
日本                               │   1
a cell that has to wrap in this    │ 200
narrow window                      │

<b>Done</b>`);
});

test("a reply looks the same wherever its chunks end", async () => {
  const stream = await open(true);
  const whole = render(stream, REPLY);
  expect(render(stream, ...REPLY)).toBe(whole);
  fc.assert(
    fc.property(fc.array(fc.nat(REPLY.length)), (places) => {
      const ends = [0, ...places.sort((a, b) => a - b), REPLY.length];
      expect(render(stream, ...ends.slice(1).map((end, at) => REPLY.slice(ends[at], end)))).toBe(whole);
    }),
  );
});

test("no word is lost or repeated, however broken the Markdown", async () => {
  const stream = await open();
  const piece = fc.constantFrom(
    "§",
    "§",
    " ",
    "\n",
    "\n\n",
    "- ",
    "1. ",
    "> ",
    "# ",
    "**",
    "`",
    "\n```\n",
    "    ",
    "\t",
  );
  fc.assert(
    fc.property(fc.array(piece, { size: "medium" }), (chunks) => {
      expect(render(stream, ...chunks).split("§")).toHaveLength(chunks.join("").split("§").length);
    }),
  );
});

test("code is printed as it comes, and an open paragraph is only previewed", async () => {
  const stream = await open();
  expect([stream.write("Some **bo"), stream.preview]).toEqual([[], ["Some **bo"]]);
  expect(stream.write("ld**\n```\na\nb\nc")).toEqual(["Some bold", "", "───", "a", "b"]);
});

test("styles are the only codes that reach the terminal", async () => {
  const { bold, cyan, italic } = picocolors.createColors(true);
  const stream = await open(true);
  expect(render(stream, "**a** *b* `c`")).toBe(`${bold("a")} ${italic("b")} ${cyan("c")}`);
  expect(render(await open(), "\x1b[2J &#27;[2J [a](&#x1b;c) &#x202e;")).not.toMatch(/[^\P{Cc}\n]|\u202e/u);
});

test("a table that cannot fit becomes a list", async () => {
  const row = (text) => `|${`${text}|`.repeat(4)}\n`;
  expect(render(await open(), row("title") + row("-") + row("a rather long cell"))).toBe(
    Array(4).fill("title: a rather long cell").join("\n"),
  );
});

test("text that is nested too deeply to parse is shown as it is", async () => {
  const text = ">".repeat(20_000);
  expect(render(await open(), text)).toBe(text);
});
