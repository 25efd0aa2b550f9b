import { ModelServer } from "@roslin/testkit";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { forward, protocolAt, readRequest, resolveModel, watched } from "../src/index.ts";

const USER = [{ role: "user", content: [{ type: "text", text: "hi" }] }];
const REQUESTS = {
  messages: { messages: USER },
  responses: { input: USER },
  chat: { messages: [{ role: "system", content: "s" }, ...USER] },
};

/** Passes one request on to a scripted server. */
async function relay(protocol, reply, sent = {}, maxOutput = 4000) {
  const server = await ModelServer.start(() => reply);
  onTestFinished(() => server.close());
  const profile = { provider: protocol === "messages" ? "anthropic" : "openai", id: "scripted", baseUrl: server.url };
  const { endpoint, capabilities } = await resolveModel(profile, {}, () => {});
  const none = () => {};
  const { signal } = new AbortController();
  const call = { capabilities, maxOutput, effort: null, headers: {}, signal, onSend: none, onChunk: none };
  let passed = "";
  const sink = {
    begin: none,
    hasBegun: () => true,
    write(text) {
      passed += text;
    },
  };
  const request = readRequest(protocol, { ...REQUESTS[protocol], model: "dearest", stream: true, ...sent });
  const result = await watched(endpoint, call, (each) => forward(endpoint, request, sink, each)).catch(
    (error) => error,
  );
  expect(server.faults).toEqual([]);
  return { result, passed, body: server.turns[0].body };
}

test.for([
  ["messages", "max_tokens"],
  ["responses", "max_output_tokens"],
  ["chat", "max_tokens"],
])(
  "in %s, the worker sets the model and the limit, reads the usage, and notices a broken reply",
  async ([protocol, limit]) => {
    const usage = { input: 900, output: 30, cached: 500 };
    const { result, passed, body } = await relay(
      protocol,
      { text: "é漢😀", usage },
      { [limit]: 1e6, service_tier: "priority" },
    );
    expect(result.usage).toMatchObject(usage);
    expect(passed).toContain("é漢😀");
    expect([body.model, body[limit], body.service_tier]).toEqual(["scripted", 4000, undefined]);
    expect(result.fault).toBeNull();
    expect((await relay(protocol, { text: "a", cut: true })).result.fault).toBe("cut");
    expect((await relay(protocol, { text: "a", broken: true })).result.kind).toBe("retry");
    expect((await relay(protocol, { text: "word ".repeat(20_000) }, {}, 10)).result.fault).toBe("cut");
  },
);

test("a budget for thinking is fitted under the limit", async () => {
  const thinking = { type: "enabled", budget_tokens: 30_000 };
  expect((await relay("messages", { text: "a" }, { thinking })).body.thinking.budget_tokens).toBe(2000);
  expect((await relay("messages", { text: "a" }, { thinking }, 1500)).body.thinking).toBeUndefined();
});

test("tools that run at the provider are removed wherever they stand, and so is the choice of one", () => {
  const own = { type: "function", name: "f", parameters: { properties: { tools: { type: "url" } } } };
  const remote = ["web_search", "code_interpreter", "mcp", "shell", "a_future_one"].map((type) => ({ type }));
  const { body } = readRequest("responses", {
    tools: [...remote, { type: "namespace", tools: [own, ...remote] }],
    input: [{ type: "additional_tools", tools: [own, ...remote] }],
    tool_choice: { type: "web_search" },
  });
  expect(body).toEqual({
    tools: [{ type: "namespace", tools: [own] }],
    input: [{ type: "additional_tools", tools: [own] }],
  });

  const search = { type: "web_search_20250305", name: "web_search" };
  const sent = { messages: USER, tools: [search], tool_choice: { type: "any" }, mcp_servers: [{}], container: "c" };
  expect(readRequest("messages", sent)).toMatchObject({ removed: [search.type] });
  expect(readRequest("messages", sent).body).toEqual({ messages: USER });
});

test.for([
  [
    "messages",
    { messages: [{ content: [{ type: "tool_result", content: [{ source: { type: "url", url: "u" } }] }] }] },
  ],
  ["messages", { messages: [{ content: [{ type: "document", source: { type: "file", file_id: "f" } }] }] }],
  ["responses", { input: [{ content: [{ type: "input_image", image_url: "https://a.test/?secret" }] }] }],
  ["responses", { input: [{ content: [{ type: "input_file", file_url: "https://a.test/" }] }] }],
  ["responses", { input: [{ id: "msg_1" }] }],
  ["responses", { input: "a", previous_response_id: "r" }],
  ["chat", { messages: [{ content: [{ type: "file", file: { file_data: "https://a.test/" } }] }] }],
])("a request in %s that has the provider fetch something is refused: %#", ([protocol, sent]) => {
  expect(() => readRequest(protocol, sent)).toThrow("Send the content itself");
});

test("an image counts as the provider scales it, and not by its bytes", () => {
  const url = `data:image/png;base64,${"A".repeat(1e6)}`;
  const { estimate } = readRequest("chat", { messages: [{ content: [{ type: "image_url", image_url: { url } }] }] });
  expect(estimate).toBeGreaterThan(1000);
  expect(estimate).toBeLessThan(5000);
  const input = { type: "image_url", image_url: { url } };
  const asText = readRequest("messages", { messages: [{ content: [{ type: "tool_use", input }] }] });
  expect(asText.estimate).toBeGreaterThan(100_000);
});

test("any JSON is read or refused, and keeps no field that could cost more or reach further", () => {
  const field = fc.constantFrom("tools", "input", "messages", "tool_choice", "max_tokens", "n", "store", "model");
  const check = (protocol, sent) => {
    const { body, estimate, maxOutput } = readRequest(protocol, sent);
    expect(Object.keys(body).filter((key) => ["n", "store", "model", "max_tokens"].includes(key))).toEqual([]);
    expect(estimate > 0 && maxOutput >= 1).toBe(true);
  };
  fc.assert(fc.property(fc.constantFrom(...Object.keys(REQUESTS)), fc.dictionary(field, fc.jsonValue()), check));
  expect(["/v1/messages?beta=true", "/v1/responses/r1", "/v1/messages/batches"].map(protocolAt)).toEqual([
    "messages",
    undefined,
    undefined,
  ]);
});
