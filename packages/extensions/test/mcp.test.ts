import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { Readable } from "node:stream";
import { json, text } from "node:stream/consumers";
import { createMcpHandler, fromJsonSchema, McpServer } from "@modelcontextprotocol/server";
import { installed } from "@roslin/system";
import { listen, startProxy, tempFolder } from "@roslin/testkit";
import timers from "undici/lib/util/timers.js";
import { expect, onTestFinished, test } from "vitest";
import { openServer } from "../src/mcp/open.ts";
import { partsOf } from "../src/mcp/results.ts";

const said = (text) => ({ type: "text", text });
const answered = (...parts) => ({ type: "answered", parts, isError: false });
const OBJECT = { type: "object" };
const RESULTS = {
  initialize: { protocolVersion: "2025-03-26", capabilities: { tools: {} }, serverInfo: { name: "s", version: "1" } },
  "tools/list": { tools: [{ name: "build", inputSchema: OBJECT }] },
  "tools/call": { content: [said("built")] },
};

async function open(spec, env = {}) {
  const warnings = [];
  const context = { env, workspace: installed(), addSecret() {}, warn: (message) => warnings.push(message) };
  const source = await openServer("ci", { only: null, ...spec }, context);
  onTestFinished(source.close);
  const call = (name, input = {}, signal = new AbortController().signal) =>
    source.call({ name: `ci__${name}`, input }, signal);
  return { definitions: source.definitions, warnings, call };
}

async function httpServer(handle) {
  return { type: "http", url: `http://${await listen(createServer(handle))}`, headers: {} };
}

/** A server of either era. `answer` gives a result, an HTTP status, or nothing for the usual result. */
function serve(era, answer = () => {}) {
  const modern = { resultType: "complete", ttlMs: 0, cacheScope: "private" };
  const discovered = { supportedVersions: ["2026-07-28"], capabilities: { tools: {} } };
  const usual = era === "modern" ? { ...RESULTS, initialize: 400, "server/discover": discovered } : RESULTS;
  return httpServer(async (request, response) => {
    if (request.method !== "POST") return response.writeHead(405).end();
    const { id, method, params } = await json(request);
    if (id === undefined) return response.writeHead(202).end();
    const result = (await answer(method, params)) ?? usual[method] ?? 400;
    if (typeof result === "number") return response.writeHead(result).end();
    response.writeHead(200, { "content-type": "application/json" });
    response.end(JSON.stringify({ jsonrpc: "2.0", id, result: { ...(era === "modern" && modern), ...result } }));
  });
}

/** A program that runs `code`, and counts how often it is started. */
function program(code) {
  const folder = tempFolder();
  const log = join(folder, "starts");
  const script = `import fs from "node:fs"; fs.appendFileSync(${JSON.stringify(log)}, "x"); ${code}`;
  return {
    spec: { type: "stdio", command: process.execPath, args: ["--input-type=module", "-e", script], env: {} },
    starts: () => readFileSync(log).length,
  };
}

test("a server over HTTP is reached through the user's proxy, and a refusal names the proxy", async () => {
  const spec = await serve("modern");
  const proxy = await startProxy({ "mcp.test": spec.url }, { login: "me:secret" });
  const far = { ...spec, url: "http://mcp.test/" };
  const { call } = await open(far, { HTTP_PROXY: proxy.url });
  expect(await call("build")).toEqual(answered(said("built")));
  await expect(open(far, { HTTP_PROXY: proxy.host })).rejects.toThrow(`${proxy.host} (HTTP_PROXY) answered 407`);
});

test("a tool over HTTP may be silent for an hour", async () => {
  const spec = await serve("legacy", (method) => {
    // This moves the clock of undici's timeouts. The first tick starts the timers, and the second expires them.
    if (method === "tools/call") for (const ms of [1000, 3_600_000]) timers.tick(ms);
  });
  expect(await (await open(spec)).call("build")).toEqual(answered(said("built")));
});

test("the SDK's own server is spoken to in the 2026-07-28 revision, with arguments repeated in headers", async () => {
  const inputSchema = fromJsonSchema({
    ...OBJECT,
    properties: { region: { type: "string", "x-mcp-header": "Region" } },
  });
  const handler = createMcpHandler(() => {
    const server = new McpServer({ name: "s", version: "1" });
    server.registerTool("build", { inputSchema }, ({ region }) => ({ content: [], structuredContent: [region, 1] }));
    return server;
  });
  const seen = [];
  const spec = await httpServer(async (request, response) => {
    const { method, headers } = request;
    seen.push([headers["mcp-protocol-version"], headers["mcp-method"], headers["mcp-param-region"]]);
    const reply = await handler.fetch(new Request(spec.url, { method, headers, body: await text(request) }));
    Readable.fromWeb(reply.body).pipe(response.writeHead(reply.status, Object.fromEntries(reply.headers)));
  });
  expect(await (await open(spec)).call("build", { region: "north" })).toEqual(answered(said('["north",1]')));
  expect(seen).toEqual([
    ["2026-07-28", "server/discover", undefined],
    ["2026-07-28", "tools/list", undefined],
    ["2026-07-28", "tools/call", "north"],
  ]);
});

test("a program that has only the 2026-07-28 revision works, with a result of any usual size", async () => {
  const { spec } = program(`
    import { McpServer } from "@modelcontextprotocol/server";
    import { serveStdio } from "@modelcontextprotocol/server/stdio";
    serveStdio(() => {
      const server = new McpServer({ name: "s", version: "1" });
      server.registerTool("build", {}, () => ({ content: [{ type: "text", text: "x".repeat(11e6) }] }));
      return server;
    }, { legacy: "reject" });`);
  const { parts } = await (await open(spec)).call("build");
  expect(parts[0].text.length).toBe(11e6);
});

test.for([
  ["answers it with an error", 'send({ id, error: { code: -32601, message: "unknown" } })', 1],
  ["ignores it", "", 1],
  ["exits", "process.exit(1)", 2],
])("an older program that is asked for its revisions and %s works", async ([, reaction, times]) => {
  const { spec, starts } = program(`
    import { createInterface } from "node:readline";
    const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
    for await (const line of createInterface(process.stdin)) {
      const { id, method } = JSON.parse(line);
      if (method === "server/discover") { ${reaction} }
      else if (id !== undefined) send({ id, result: ${JSON.stringify(RESULTS)}[method] });
    }`);
  expect([await (await open(spec)).call("build"), starts()]).toEqual([answered(said("built")), times]);
});

test.for([202, 404, 500])(
  "an older server that answers the question of revisions with HTTP %i works",
  async (status) => {
    const spec = await serve("legacy", (method) => (method === "server/discover" ? status : undefined));
    expect(await (await open(spec)).call("build")).toEqual(answered(said("built")));
  },
);

test("a server that refuses access is reported with the fix", async () => {
  await expect(open(await serve("legacy", () => 401))).rejects.toThrow(/ci cannot be used: .*HTTP 401.*"headers"/);
});

const ODD_TOOLS = [
  { name: "build", inputSchema: { ...OBJECT, $schema: "x" }, outputSchema: { type: "nonsense", $ref: "#/nowhere" } },
  { name: "untyped", description: null, inputSchema: { properties: { a: true }, required: null }, annotations: 7 },
  { name: "bare" },
  { name: "list", inputSchema: { type: "array" } },
  { name: "strict", inputSchema: { ...OBJECT, required: true } },
  { name: "short", inputSchema: { ...OBJECT, properties: { a: "string" } } },
  { name: "long", inputSchema: OBJECT, execution: { taskSupport: "required" } },
  { name: "a.b", inputSchema: OBJECT },
  { name: "a_b", inputSchema: OBJECT },
  null,
];

test.for(["legacy", "modern"])("odd tools of a %s server are repaired or named, and cost no other", async (era) => {
  const spec = await serve(era, (method, params) => {
    if (method !== "tools/list") return;
    return params?.cursor ? { tools: ODD_TOOLS.slice(4) } : { tools: ODD_TOOLS.slice(0, 4), nextCursor: "2" };
  });
  const { definitions, warnings, call } = await open(spec);
  const tool = (name, properties = {}) => ({ name, description: "", parameters: { ...OBJECT, properties } });
  expect(definitions).toEqual([tool("ci__build"), tool("ci__untyped", { a: true }), tool("ci__bare"), tool("ci__a_b")]);
  expect(warnings.map((warning) => warning.replace(" of the MCP server ci is left out", ""))).toEqual([
    "The tool list: its inputSchema.type is not valid.",
    "The tool strict: its inputSchema.required is not valid.",
    "The tool short: its inputSchema.properties.a is not valid.",
    "The tool long: it runs only as a task, which is not supported.",
    'The tool a_b: a.b is already named ci__a_b. Choose one under "tools".',
    "The tool null: its definition is not valid.",
  ]);
  expect(await call("build")).toEqual(answered(said("built")));
  const narrowed = await open({ ...spec, only: ["build", "list"] });
  expect([narrowed.definitions.length, narrowed.warnings]).toEqual([1, [expect.stringContaining("tool list")]]);
});

test("a tool whose header is not valid is named too", async () => {
  const inputSchema = { ...OBJECT, properties: { a: { type: "string", "x-mcp-header": "no spaces" } } };
  const tools = [{ name: "odd", inputSchema }];
  const { definitions, warnings } = await open(
    await serve("modern", (method) => (method === "tools/list" ? { tools } : null)),
  );
  expect([definitions, warnings]).toEqual([[], [expect.stringMatching(/tool odd .*x-mcp-header/)]]);
});

test.for(["legacy", "modern"])("a %s server's result is passed on whole, though a part is odd", async (era) => {
  const content = [
    { ...said("first"), annotations: null },
    { type: "image", mimeType: "image/png", data: "AAEC" },
    { type: "resource_link", uri: "a://b", name: "b", description: "The b", mimeType: "text/csv" },
    { type: "resource", resource: { uri: "a://c", text: "c" } },
    { type: "resource", resource: { uri: "a://d", blob: btoa("d") } },
    { type: "resource", resource: { uri: "a://e", mimeType: "application/pdf", blob: "AP8=" } },
    { type: "video", src: "v" },
  ];
  const result = { content, structuredContent: { count: 7 }, isError: true };
  const { call } = await open(await serve(era, (method) => (method === "tools/call" ? result : null)));
  expect(await call("build")).toEqual({
    type: "answered",
    isError: true,
    parts: [
      said("first"),
      { type: "file", mimeType: "image/png", data: "AAEC" },
      { type: "link", uri: "a://b", name: "b", description: "The b", mimeType: "text/csv" },
      { ...said("c"), uri: "a://c" },
      { ...said("d"), uri: "a://d" },
      { type: "file", uri: "a://e", mimeType: "application/pdf", data: "AP8=" },
      said('{"type":"video","src":"v"}'),
      said('{"count":7}'),
    ],
  });
});

test("structuredContent is left out only where it repeats the rest", () => {
  const image = { type: "image", mimeType: "image/png", data: "A".repeat(400) };
  const added = (content, structuredContent) => partsOf({ content, structuredContent }).slice(content.length);
  expect([
    added([said('{\n "b": 2, "a": 1}')], { a: 1, b: 2 }),
    added([said("text")], { content: "text" }),
    added([said("1"), said("2")], { result: [1, 2] }),
    added([image], { content: [image] }),
    added([said("text")], { content: "text", isCut: true }),
    added([], { result: [] }),
    added([image], { png: image.data, page: 2 }),
  ]).toEqual([
    ...[[], [], [], []],
    [said('{"content":"text","isCut":true}')],
    [said('{"result":[]}')],
    [said(`{"png":"${"A".repeat(19)}…","page":2}`)],
  ]);
});

test("a cancelled call keeps the session, and a lost session is replaced", async () => {
  const controller = new AbortController();
  const calls = [() => new Promise(() => controller.abort()), () => null, () => 404, () => null];
  let sessions = 0;
  const { call } = await open(
    await serve("legacy", (method) => {
      if (method === "initialize") sessions++;
      return method === "tools/call" ? calls.shift()() : null;
    }),
  );
  await expect(call("build", {}, controller.signal)).rejects.toThrow(/abort/);
  expect([await call("build"), sessions]).toEqual([answered(said("built")), 1]);
  await expect(call("build")).rejects.toThrow(/POSTing/);
  expect([await call("build"), sessions]).toEqual([answered(said("built")), 2]);
});
