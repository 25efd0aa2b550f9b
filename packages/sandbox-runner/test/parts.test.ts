import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { Redactor } from "@roslin/base";
import { DEFAULT_SANDBOX } from "@roslin/protocol";
import { withoutCredentials } from "@roslin/system";
import { tempFolder } from "@roslin/testkit";
import fc from "fast-check";
import { expect, test } from "vitest";
import { EffectLog } from "../src/effect-log.ts";
import { hostMounts } from "../src/kinds/bwrap/mounts.ts";
import { containerRequest, layoutLabel } from "../src/kinds/docker/request.ts";
import { Capture } from "../src/terminal/capture.ts";
import { isWaitingForInput } from "../src/terminal/input-wait.ts";
import { Keyboard } from "../src/terminal/keyboard.ts";
import { MarkerReader } from "../src/terminal/markers.ts";
import { render } from "../src/terminal/screen.ts";
import { filterSettings } from "../src/tool-settings.ts";
import { mountPointFor } from "../src/workspaces/mount-point.ts";

const chunked = (text, size) =>
  Array.from({ length: Math.ceil(text.length / size) }, (_, at) => text.slice(at * size, (at + 1) * size));

test("markers are found wherever chunks end, and only with the right nonce", () => {
  const part = fc.constantFrom(
    "a",
    "\x1b",
    "\x1b[0m",
    "\x07",
    "\x1b]roslin;",
    "\x1b]roslin;forged;free:0\x07",
    "\x1b]roslin;n;start\x07",
  );
  fc.assert(
    fc.property(fc.array(part), fc.integer({ min: 1, max: 30 }), (parts, size) => {
      const whole = `${parts.join("")}\x1b]roslin;n;end\x07`;
      const reader = new MarkerReader();
      const pieces = chunked(whole, size).flatMap((chunk) => reader.read(chunk, "n"));
      const seen = pieces.map((piece) => piece.text ?? `<${piece.marker}>`).join("");
      expect(seen).toBe(
        whole.replaceAll("\x1b]roslin;n;start\x07", "<start>").replace("\x1b]roslin;n;end\x07", "<end>"),
      );
    }),
  );
});

test("an effect has no result until what it changed has been flushed", async () => {
  const folder = tempFolder();
  const repeat = () => new EffectLog(folder).once("1", "it", "lost", async () => "again");
  const found = [];
  const log = new EffectLog(folder, async () => void found.push(await repeat()));
  await log.once("1", "it", "lost", (begin) => begin().then(() => "done"));
  expect([...found, await repeat()]).toEqual(["lost", "done"]);
});

test("captured output is whole, or a true head and tail with the rest counted", async () => {
  const file = { write() {}, close() {}, path: () => "file" };
  const sizes = [fc.nat(40_000), fc.nat(40), fc.integer({ min: 500, max: 90_000 }), fc.constantFrom(8000, 200_000)];
  const property = fc.asyncProperty(...sizes, async (count, width, size, most) => {
    const text = Array.from({ length: count }, (_, at) => String(at).padEnd(width, ".")).join("\n");
    const capture = new Capture(file, { write() {}, close() {} }, new Redactor([]), "script");
    for (const chunk of chunked(text.replaceAll("\n", "\r\n"), size)) capture.write(chunk);
    const { head, omitted, tail } = await capture.take(most);
    expect(text.startsWith(head) && text.endsWith(tail)).toBe(true);
    expect(head.length + tail.length).toBeLessThanOrEqual(most);
    expect(omitted === 0).toBe(text.length <= most);
    expect(Math.abs(head.length + omitted + tail.length - text.length)).toBeLessThanOrEqual(2);
  });
  await fc.assert(property, { numRuns: 60 });
});

test("a full-screen program's screen is shown, wrapped lines are joined, and a repeat bomb is capped", async () => {
  expect(await render("before\r\n\x1b[?1049h\x1b[2J\x1b[Hmenu")).toBe("before\nmenu");
  expect(await render(`\x1b[1m${"a ".repeat(200)}z`)).toBe(`${"a ".repeat(200)}z`);
  expect((await render("a\x1b[2000000000b")).length).toBeLessThanOrEqual(1000);
});

test("tabs stay tabs, in coloured text and beside a progress bar, in lines of any length", async () => {
  expect(await render("\x1b[32m+\x1b[m\tcc \x1b[01;31m\x1b[Kmain\x1b[m\x1b[K \r\n")).toBe("+\tcc main \n");
  expect(await render("12345678\r\tx\r\nab\tc\r123\r\ngone\r\x1b[K\r\nend")).toBe("12345678x\n123     c\n\nend");
  const line = fc.string({ unit: fc.constantFrom("a", "word ", "\tb", "界", "x".repeat(37)), maxLength: 40 });
  await fc.assert(
    fc.asyncProperty(fc.array(line, { maxLength: 5 }), async (lines) => {
      const text = lines.map((each) => `\t\t${each}.`).join("\n");
      expect(await render(`50%\r\x1b[K${text}`)).toBe(text);
    }),
    { numRuns: 50 },
  );
});

test("where the kernel will not say, only a line that looks like a prompt counts as waiting", () => {
  const endings = ["Password: ", "go on? [y/N] ", "\x1b[1m>>> \x1b[0m", "working... ", "done:\r\n", ""];
  expect(endings.map((ending) => isWaitingForInput(null, 1, ending))).toEqual([true, true, true, false, false, false]);
});

test("bwrap shows the toolchains under a home, and nothing else of it", () => {
  const home = tempFolder();
  const bins = [".nvm/v20/bin", ".pyenv/shims", ".cargo/bin", ".local/bin", "bin"];
  const shown = [...bins, ".nvm/v20/lib", ".pyenv/versions", ".local/lib"];
  for (const path of [...shown, ".ssh", ".cargo/registry", ".local/share", "src"])
    mkdirSync(join(home, path), { recursive: true });
  const { paths } = hostMounts({ HOME: home, PATH: [home, "/", ...bins.map((bin) => join(home, bin))].join(":") });
  expect(paths.filter((path) => path.startsWith(home) || path === "/")).toEqual(
    shown.map((path) => join(home, path)).sort(),
  );
});

test("the engine is asked for GPUs and for ports on the right addresses", () => {
  const folders = { workspace: "/w", shared: "/s", state: "/t", home: "/h", temp: "/p" };
  const request = (spec) =>
    containerRequest(
      {
        key: "k",
        clone: "c",
        runner: "r",
        folders,
        hidden: [],
        masks: [],
        mounts: [],
        workspacePath: "/w",
        env: {},
        spec: { ...DEFAULT_SANDBOX, ...spec },
      },
      "i",
      "1:1",
      true,
    ).HostConfig;
  expect(request({ gpus: "all" }).DeviceRequests).toEqual([{ Count: -1, Capabilities: [["gpu"]] }]);
  expect(request({ gpus: 2 }).DeviceRequests[0].Count).toBe(2);
  expect(request({}).DeviceRequests).toBeUndefined();
  const ports = [{ address: "127.0.0.1", outside: 80, inside: 8080 }];
  expect([request({ ports, network: "host" }), request({ ports })]).toEqual([
    expect.objectContaining({
      NetworkMode: "bridge",
      PortBindings: { "8080/tcp": [{ HostIp: "127.0.0.1", HostPort: "80" }] },
    }),
    expect.objectContaining({ NetworkMode: "none", PortBindings: {} }),
  ]);
});

test("a container that was made for another network is not reused", () => {
  const launch = { folders: { workspace: "/w" }, workspacePath: "/w", masks: [], mounts: [] };
  const labels = [true, false, "host"].map((network) =>
    layoutLabel({ ...launch, spec: { ...DEFAULT_SANDBOX, network } }),
  );
  expect(new Set(labels).size).toBe(3);
});

test("a long progress bar ends as it would on a screen, wherever its middle was dropped", async () => {
  const bar = Array.from({ length: 30_001 }, (_, n) => `\r\x1b[32mfetched\x1b[0m ${n}`).join("");
  const file = { write() {}, close() {}, path: () => null };
  const property = fc.asyncProperty(fc.nat(40), fc.integer({ min: 500, max: 70_000 }), async (lead, size) => {
    const capture = new Capture(file, { write() {}, close() {} }, new Redactor([]), "script");
    const text = `${"x".repeat(lead + 1)}\r\n${bar}`;
    for (let at = 0; at < text.length; at += size) capture.write(text.slice(at, at + size));
    expect(await capture.take(8000)).toMatchObject({ head: `${"x".repeat(lead + 1)}\nfetched 30000`, omitted: 0 });
  });
  await fc.assert(property, { numRuns: 30 });
});

test("what a person types is masked key by key, so a prompt that redraws its line gives nothing away", async () => {
  const redactors = { own: new Redactor([]), later: new Redactor([]) };
  const keyboard = new Keyboard({ type() {}, note() {}, redactors });
  const seen = [];
  for (const length of [4, 5, 6, 7]) {
    await keyboard.press("hunter2".slice(length === 4 ? 0 : length - 1, length));
    seen.push(redactors.own.text(keyboard.withoutEcho(`\rToken: ${"hunter2".slice(0, length)}`)));
  }
  expect(new Set(seen)).toEqual(new Set(["\rToken: [redacted]"]));
});

test.for([
  [
    "ini",
    "[global]\r\nindex-url = https://me:t@a.org/s?token=t\r\nextra-index-url =\r\n  https://t0123@b.org\r\nclient-cert = /k\r\n",
    "[global]\nindex-url = https://a.org/s?\nextra-index-url =\n  https://b.org\n",
  ],
  [
    "toml",
    '[registries.a]\nindex-url = "sparse+https://a.org"\ntoken = "t"\n# index-url = t\n',
    '[registries.a]\nindex-url = "sparse+https://a.org"\n',
  ],
  ["yarn", 'index-url "https://a.org"\n"//a.org/:_authToken" "t"\npassword =\n  t\n', 'index-url "https://a.org"\n'],
])("only known keys of an %s file reach a sandbox, without the credentials in their URLs", ([, text, kept]) => {
  expect(filterSettings(text, /index-url$/, (_key, value) => withoutCredentials(value))).toBe(kept);
});

test.for([
  ["/home/me/app", "/home/me/app"],
  ["/tmp/app", "/tmp/app"],
  ...[null, "/", "/home", "/tmp", "/workspace/app", "/home/clone/app", "/usr", "/opt/absent", "/a/../etc", "C:/a"].map(
    (path) => [path, "/workspace"],
  ),
])("a workspace at %s is at %s in a sandbox", ([path, inside]) => {
  expect(mountPointFor(path)).toBe(inside);
});
