import fc from "fast-check";
import { expect, test } from "vitest";
import { paginate } from "../src/browser.ts";
import { toMarkdown } from "../src/reader/markdown.ts";

test("an article becomes Markdown, with its links made absolute and those around it listed", () => {
  const prose =
    "<p>Tide tables say when the water is highest, and are worked out years ahead from the moon.</p>".repeat(8);
  const html = `<!DOCTYPE html><title>Tides &amp; times</title><style>p{}</style><nav><a href="/">Home</a> <a href="javascript:x()">Menu</a></nav>
    <article><h2>Reading one</h2>${prose}<p>See <a href="../moon_(phase)">the moon</a> and <code>a_b*c</code>.<img src="data:x" alt="A chart"></p>
    <pre>for x in y:\n    z</pre><table><tr><th>Port</th><th>High</th></tr><tr><td>Leith</td><td>5 | 6</td></tr></table></article><script>secret()</script>`;
  const { title, text, needsScripts } = toMarkdown(html, "https://example.org/sea/tides/");
  expect([title, needsScripts]).toEqual(["Tides & times", false]);
  expect(text).toMatch(/^## Reading one\n\nTide tables/);
  expect(text.slice(text.indexOf("See "))).toBe(
    "See [the moon](https://example.org/sea/moon_%28phase%29) and `a_b*c`.A chart\n\n```\nfor x in y:\n    z\n```\n\n" +
      "| Port | High |\n|---|---|\n| Leith | 5 \\| 6 |\n\n---\n\n- [Home](https://example.org/)",
  );
  expect(
    ["", "plain words", "<div id=app></div><script></script>"].map((page) => toMarkdown(page, "https://a.example")),
  ).toMatchObject([{ text: "" }, { text: "plain words", needsScripts: false }, { needsScripts: true }]);
});

test("pages fit, and together are the whole text", () => {
  fc.assert(
    fc.property(
      fc.string({ unit: fc.constantFrom("a", " ", "\n", "😀"), size: "large" }),
      fc.integer({ min: 4, max: 80 }),
      (text, chars) => {
        const pages = paginate(text, chars);
        expect([pages.join(""), pages.filter((page) => page.length > chars || !page.isWellFormed())]).toEqual([
          text,
          [],
        ]);
      },
    ),
  );
});
