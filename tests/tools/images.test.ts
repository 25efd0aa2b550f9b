import { createCipheriv } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import {
  call,
  finish,
  httpError,
  installed,
  KEY,
  needsProgram,
  png,
  shell,
  test,
  together,
  until,
  using,
} from "@roslin/testkit";
import { expect } from "vitest";

const RED = png(8, 6, 0xff0000ff);
const read = (path) => call("read", { path });
const sent = (turn) => turn.images.map(({ data }) => data);
const base64 = (...files) => files.map((file) => file.toString("base64"));
const matching = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern));

/** It does not compress, so its base64 is over the broker's limit of 1 MiB for a message. */
function noise(seed, side = 500) {
  const bytes = createCipheriv("aes-128-ctr", Buffer.alloc(16, seed), Buffer.alloc(16)).update(
    Buffer.alloc(4 * side ** 2),
  );
  return png(side, side, (x, y) => bytes.readUInt32BE(4 * (side * y + x)));
}

test.for(["openai", "anthropic"])(
  "%s: read shows what is an image, whatever its name, and no other",
  async (provider, { lab }) => {
    const bomb = Buffer.from(RED).fill(1, 17, 19).fill(1, 21, 23);
    const files = {
      "red.txt": RED,
      // It is larger than a text file may be, and what follows the image is dropped.
      "wide.png": Buffer.concat([png(4000, 40, 0xff)], 9e6),
      "cut.png": RED.subarray(0, -20),
      "empty.png": "",
      "pointer.png": "version https://git-lfs",
      "bomb.png": bomb,
      "photo.jpg": "\0\0\0\x18ftypheic",
      "huge.png": Buffer.concat([RED], 34e6),
    };
    for (const [name, content] of Object.entries(files)) lab.write(`workspace/${name}`, content);
    const model = await lab.model({ lead: [together(...Object.keys(files).map(read)), finish()] }, provider);
    expect((await lab.run("goal: g")).code).toBe(0);
    expect(model.turns[1].heard.slice(1, 9)).toEqual(
      matching(
        /^\[An image of 8x6 pixels\.]/,
        /^\[An image of 2000x20 pixels\. It is scaled down from 4000x40\./,
        /not a whole, valid image/,
        /nothing in empty.png/,
        /version https:\/\/git-lfs/,
        /65800x65798 pixels are over the limit of 52 million/,
        /it is HEIC\. Convert it/,
        /over 32 MiB\. Save a smaller copy/,
      ),
    );
    expect(model.turns[1].images).toEqual([
      { mediaType: "image/png", data: RED.toString("base64") },
      { mediaType: "image/png", data: expect.any(String) },
    ]);
  },
);

test("a model that cannot see is told so", async ({ lab }) => {
  lab.write("workspace/a.png", RED);
  const model = await lab.model({
    lead: [
      read("a.png"),
      ({ images }) => (images.length > 0 ? httpError(400, "This model does not support image input") : finish()),
    ],
  });
  expect((await lab.run("goal: g")).code).toBe(0);
  expect(model.turns.at(-1).news).toMatch(/8x6.*You cannot see images/s);
});

test("browse shows an image by its content, and says what is wrong with one that is not", async ({ lab }) => {
  const file = (type, body) => (_visit, response) => response.writeHead(200, { "content-type": type }).end(body);
  const routes = {
    "/mislabelled": file("text/html", RED),
    "/large": file("application/octet-stream", noise(1, 1200)),
    "/cut": file("image/png", RED.subarray(0, 50)),
    "/empty": file("image/png", ""),
  };
  const site = await lab.site(routes);
  const calls = Object.keys(routes).map((path) => call("browse", { url: site.url + path }));
  const model = await lab.model({ lead: [together(...calls), finish()] });
  await lab.run(`goal: g\nweb: {allow: "${site.host}"}`);
  expect(model.turns[1].heard.slice(1, 5)).toEqual(
    matching(
      /mislabelled\n\[An image of 8x6/,
      /scaled down from 1200x1200/,
      /not a whole, valid image/,
      /is not PNG, JPEG/,
    ),
  );
  expect(model.turns[1].images.map(({ mediaType }) => mediaType)).toEqual(["image/png", "image/jpeg"]);
});

test("a screenshot shows a page's own images, and loads nothing that the guard refuses", { tags: "own-stack" }, async ({
  lab,
  skip,
}) => {
  needsProgram(skip, "Chromium", "chromium", "--version");
  const other = await lab.site({ "/": "private" });
  const site = await lab.site({
    "/": `<body style="margin: 0"><img src="/red" width="200" height="200"><img src="${other.url}">`,
    "/red": (_visit, response) => response.end(RED),
  });
  const model = await lab.model({ lead: [call("browse", { url: site.url, screenshot: true }), finish()] });
  // `only` also turns away, before any look-up, the calls that Chromium makes to its maker.
  await lab.run(`goal: g\nweb: {allow: "${site.host}", only: 127.0.0.1}`);
  const { PhotonImage } = await import("@silvia-odwyer/photon-node");
  const shot = PhotonImage.new_from_byteslice(Buffer.from(sent(model.turns[1])[0], "base64"));
  expect([shot.get_width(), [...shot.get_raw_pixels().subarray(0, 4)], other.visits]).toEqual([
    1280,
    [255, 0, 0, 255],
    [],
  ]);
});

test("an MCP server's image is shown and saved, unless it is damaged or holds a secret", async ({ lab }) => {
  const files = { "a.jpg": RED, "cut.png": RED.subarray(0, 50), "keyed.png": Buffer.concat([RED, Buffer.from(KEY)]) };
  const calls = Object.entries(files).map(([name, content]) =>
    call("files__read_media_file", { path: lab.write(`media/${name}`, content) }),
  );
  const model = await lab.model({
    lead: [together(...calls), ({ news }) => shell(`base64 -w0 ${/saved as (.*)]/.exec(news)[1]}`), finish()],
  });
  const server = installed("node_modules", "@modelcontextprotocol", "server-filesystem", "dist", "index.js");
  await lab.run(`goal: g\nmcp: {files: {command: "${process.execPath}", args: ["${server}", media]}}`);
  expect(model.turns[1].heard.slice(1, 4)).toEqual(
    matching(
      /saved as \S+\.png]\n\[An image of 8x6 pixels\.]$/,
      /saved as .*not a whole/s,
      /holds a secret]\n\[An image/,
    ),
  );
  expect(sent(model.turns[1])).toEqual(base64(RED, RED));
  expect(model.turns[2].news).toContain(RED.toString("base64"));
});

test("looking again at an image that has changed is no loop, and at the same one is", async ({ lab }) => {
  const look = (colourAt) => async (turn) => {
    lab.write(`workspace/${turn.clone}.png`, png(2, 2, colourAt(turn.step)));
    return turn.step > 4 ? finish() : read(`${turn.clone}.png`);
  };
  await lab.model({ moving: look((step) => step), still: look(() => 1) });
  const { clone } = await lab.run("clones: {moving: g, still: g}\nlimits: {repeats: 3}");
  expect([clone("moving").status, clone("still").status]).toEqual(["succeeded", "paused"]);
});

test("a large image outlasts a kill, a fork and an export, is never masked, and stays out of logs", {
  tags: "own-stack",
}, async ({ lab }) => {
  const images = [1, 2, 3, 4].map((seed) => noise(seed));
  const all = base64(...images);
  for (const [at, image] of images.entries()) lab.write(`workspace/${at}.png`, image);
  // By chance, the first image's base64 holds this secret.
  lab.env.SOME_TOKEN = /[A-Za-z\d]{24}/.exec(all[0].slice(5000))[0];
  const site = await lab.site({ "/": (_visit, response) => response.end(images[0]) });
  const model = await lab.model({
    lead: [
      together(call("browse", { url: site.url }), read("1.png"), read("2.png"), read("3.png")),
      shell("echo 1 > waiting; until [ -e go ]; do sleep 0.05; done"),
      together(call("clone", { name: "twin", goal: "g", inherit: true }), call("wait")),
      finish(),
    ],
    twin: () => finish(),
  });
  const run = lab.launch(`goal: g\nweb: {allow: "${site.host}"}\nlimits: {steps: 3}`, "--debug");
  await until(() => lab.read("waiting"));
  process.kill(await lab.pidOf("lead"), "SIGKILL");
  await lab.pidOf("lead", 2);
  lab.write("workspace/go", "");
  expect((await run.outcome).code).toBe(3);

  const { ROSLIN_MODEL, OPENAI_BASE_URL, OPENAI_API_KEY } = lab.env;
  const other = lab.machine({ ROSLIN_MODEL, OPENAI_BASE_URL, OPENAI_API_KEY });
  await other.roslin("import", other.write("saved.json", (await lab.roslin("export", "test")).stdout));
  expect((await other.json("resume", "test", "--limit", "steps=9")).code).toBe(0);
  const later = model.turns.slice(1);
  expect(later.map((turn) => [turn.clone, sent(turn).join() === all.join()])).toEqual(
    ["lead", "lead", "twin", "lead"].map((name) => [name, true]),
  );

  await lab.roslin("report", "test", "--out", lab.path("report.html"));
  const logs = readdirSync(lab.home("logs", "test")).map((name) => lab.home("logs", "test", name));
  const texts = [lab.path("report.html"), ...logs].map((path) => readFileSync(path, "utf8"));
  texts.push((await lab.roslin("logs", "test", "--json")).stdout);
  expect(texts.filter((text) => all.some((data) => text.includes(data.slice(200, 300))))).toHaveLength(0);
  expect(readFileSync(lab.home("logs", "test", "lead.debug.log"), "utf8")).toContain("base64,iVBORw0KGgo…");
  for (const text of [texts[0], texts.at(-1)]) expect(text).toContain("An image of 500x500 pixels");
});

test("a compaction keeps the image that the model has not seen yet", async ({ lab }) => {
  // Each costs 1,920 tokens.
  const images = Array.from({ length: 8 }, (_, at) => png(1200, 1200, at));
  for (const [at, image] of images.entries()) lab.write(`workspace/${at + 1}.png`, image);
  const model = await lab.model(({ images: seen }) => {
    const next = base64(...images).indexOf(seen.at(-1)?.data) + 2;
    return { ...(next > images.length ? finish() : read(`${next}.png`)), text: "Things were done.", usage: null };
  });
  expect((await lab.run(`${using("context: 16000")}\nlimits: {steps: 10}`)).code).toBe(0);
  expect(lab.said("lead", "compacted")).not.toEqual([]);
  expect(model.turns.at(-1).images.length).toBeLessThan(images.length);
});

test("Responses takes images too, and one that is refused is left out without blinding the model", async ({ lab }) => {
  const blue = png(8, 6, 0x0000ffff);
  lab.write("workspace/red.png", RED);
  lab.write("workspace/blue.png", blue);
  const second = (turn) => (turn.images.length > 0 ? httpError(400, "Could not process image") : read("blue.png"));
  const model = await lab.model({ lead: [read("red.png"), second, finish()] });
  expect((await lab.run(using("api: responses"))).code).toBe(0);
  expect(model.turns.map(sent)).toEqual([[], base64(RED), [], base64(blue)]);
  expect(model.turns[2].news).toContain("refused an image");
});
