import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import timers from "undici/lib/util/timers.js";
import { expect, onTestFinished, test } from "vitest";
import { openServer } from "../src/mcp.ts";

const RESULTS = {
  initialize: { protocolVersion: "2025-03-26", capabilities: { tools: {} }, serverInfo: { name: "s", version: "1" } },
  "tools/list": { tools: [{ name: "build", inputSchema: { type: "object" } }] },
  "tools/call": { content: [{ type: "text", text: "built" }] },
};

test("a tool over HTTP may be silent for an hour", async () => {
  const server = createServer(async (request, response) => {
    if (request.method !== "POST") return response.writeHead(405).end();
    const { id, method } = await json(request);
    if (id === undefined) return response.writeHead(202).end();
    // This moves the clock of undici's timeouts. The first tick starts the timers, and the second expires them.
    if (method === "tools/call") for (const ms of [1000, 3_600_000]) timers.tick(ms);
    response.writeHead(200, { "content-type": "application/json" });
    response.end(JSON.stringify({ jsonrpc: "2.0", id, result: RESULTS[method] }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());

  const spec = { type: "http", url: `http://127.0.0.1:${server.address().port}`, headers: {}, only: null };
  const tools = await openServer("ci", spec, { env: {}, addSecret() {} });
  const result = await tools.call({ name: "ci__build", input: {} }, new AbortController().signal).finally(tools.close);
  expect(result).toEqual({ type: "returned", text: "built" });
});
