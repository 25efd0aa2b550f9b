import fc from "fast-check";
import { expect, test } from "vitest";
import { paginate } from "../src/browser.ts";
import { Guard } from "../src/guard.ts";
import { toMarkdown } from "../src/reader/markdown.ts";

// No test here connects to anything: the guard is only asked, and its names come from this table.
const NAMES = {
  "example.org": ["93.184.215.14"],
  "mixed.example.org": ["93.184.215.14", "10.0.0.5"],
  localhost: ["::1", "127.0.0.1"],
};
const admits = (url, spec = {}) =>
  new Guard(spec, async (host) => NAMES[host].map((address) => ({ address, family: address.includes(":") ? 6 : 4 })))
    .admit(new URL(url))
    .then(
      () => true,
      (error) => (error instanceof TypeError ? Promise.reject(error) : false),
    );

test.for([
  "localhost",
  "localhost.",
  "127.0.0.1",
  "127.1",
  "0x7f.1",
  "2130706433",
  "0177.0.0.1",
  "0.0.0.0",
  "10.1.2.3",
  "172.16.0.1",
  "192.168.1.1",
  "169.254.169.254",
  "100.64.0.1",
  "224.0.0.1",
  "198.18.0.1",
  "[::1]",
  "[::]",
  "[fe80::1]",
  "[fd00::1]",
  "[::ffff:127.0.0.1]",
  "[::127.0.0.1]",
  "[64:ff9b::a00:1]",
  "[2002:a00:1::]",
  "example.org@10.0.0.1",
  "mixed.example.org",
])("http://%s is refused", async (host) => expect(await admits(`http://${host}/`)).toBe(false));

test.for([
  ["https://example.org", {}, true],
  ["http://[2606:4700::1111]", {}, true],
  ["file:///etc/passwd", { allow: ["*"] }, false],
  ["http://localhost:3000", { allow: ["localhost:3000"] }, true],
  ["http://localhost:3001", { allow: ["localhost:3000"] }, false],
  ["http://[::1]:80", { allow: ["[::1]"] }, true],
  ["http://mixed.example.org", { allow: ["10.0.0.0/8"] }, true],
  ["http://192.168.0.1", { allow: ["10.0.0.0/8", "fd00::/8"] }, false],
  ["http://mixed.example.org", { allow: ["*.example.org"] }, true],
  ["http://192.168.0.1", { allow: ["*"] }, true],
  ["http://notexample.org", { only: ["*.example.org", "example.org"] }, false],
  ["http://localhost", { only: ["localhost"] }, false],
])("%s with %j: %s", async ([url, spec, expected]) => expect(await admits(url, spec)).toBe(expected));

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
