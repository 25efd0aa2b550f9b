import { RoslinError } from "@roslin/base";
import { assistantMessage, callsOf, textOf } from "@roslin/protocol";
import { ProxySetupError } from "@roslin/system";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { classify } from "../src/classify.ts";
import { familyOf } from "../src/families.ts";
import { correctionFor, resolveModel, withPlainSchemas, withTextCalls } from "../src/index.ts";
import { readMarkup } from "../src/markup.ts";

const TOOLS = [{ name: "shell", description: "", parameters: {} }];
const read = (text) => {
  const { message, fault } = readMarkup({ message: assistantMessage(text), fault: null }, TOOLS);
  return fault ?? [textOf(message).trim(), ...callsOf(message).map((call) => `${call.name} ${call.arguments}`)];
};
const CALL = '{"name": "shell", "arguments": {"a": 1}}';
const RAN = 'shell {"a":1}';

test.for([
  [`So. <tool_call>${CALL}</tool_call>`, ["So.", RAN]],
  [`<tool_call>[${CALL}, ${CALL}]</tool_call>`, ["", RAN, RAN]],
  [`<tool_call>${CALL}`, ["", RAN]],
  [`\`\`\`json\n${CALL}\n\`\`\``, ["", RAN]],
  ['<tool_call>{"name": "shell", "parameters": {"a": 1}}</tool_call>', ["", RAN]],
  [
    "<tool_call>\n<function=shell>\n<parameter=a>\nx\ny\n</parameter>\n</function>\n</tool_call>",
    ["", 'shell {"a":"x\\ny"}'],
  ],
  [`<tool_call>${CALL}</tool_call><tool_response>made up</tool_response><tool_call>${CALL}`, ["", RAN]],
  [`<think><tool_call>${CALL}</tool_call>`, [""]],
  [`<tool_call>{bad</tool_call> no.</think>Yes.`, ["Yes."]],
  ["Models write `<tool_call>` or `</think>`.", ["Models write `<tool_call>` or `</think>`."]],
  ['{"name": "Ada"}', ['{"name": "Ada"}']],
  [`<tool_call>${CALL.slice(0, -1)}</tool_call>`, "malformed"],
  [`Now: \`\`\`json\n${CALL}\n\`\`\``, "malformed"],
  [`${CALL}\n${CALL}`, "malformed"],
  [CALL.replace("shell", "bash"), "malformed"],
  ["<function=shell></function>", "malformed"],
  ["<tool_call>[null]</tool_call>", "malformed"],
])("%j is read as %j", ([text, expected]) => {
  expect(read(text)).toEqual(expected);
});

test("whatever a call's arguments hold, it reads back as it was written", () => {
  const unit = fc.constantFrom(
    "</tool_call>",
    "<think>",
    "</think>",
    "<tool_response>",
    '"',
    "\\",
    "}",
    "]",
    "\n",
    "é",
  );
  const render = (section, view) =>
    section === "call" ? `<tool_call>{"name": "shell", "arguments": ${view.arguments}}</tool_call>` : "";
  fc.assert(
    fc.property(
      fc.array(fc.record({ a: fc.string({ unit }), b: fc.array(fc.string({ unit })) }), { minLength: 1 }),
      (inputs) => {
        const calls = inputs.map((input) => ({ id: "", name: "shell", arguments: JSON.stringify(input) }));
        const { messages } = withTextCalls({ system: "", tools: [], messages: [assistantMessage("", calls)] }, render);
        expect(read(textOf(messages[0]))).toEqual(["", ...calls.map((call) => `shell ${call.arguments}`)]);
      },
    ),
  );
});

// A provider's own server is never asked anything until a model's turn, so none of these connects.
test.for([
  ["ANTHROPIC_API_KEY", "anthropic", "https://api.anthropic.com", 64_000],
  ["OPENAI_API_KEY", "responses", "https://api.openai.com/v1", 32_000],
  ["GROQ_API_KEY", "chat", "https://api.groq.com/openai/v1", 8192],
  ["OPENROUTER_API_KEY", "chat", "https://openrouter.ai/api/v1", 8192],
])("%s alone chooses a model with a price, its protocol and its room", async ([variable, adapter, baseUrl, output]) => {
  const model = await resolveModel(null, { [variable]: "a-key-for-tests" }, () => {});
  expect([model.endpoint.adapter, model.endpoint.baseUrl, model.isPaid, model.maxOutput]).toEqual([
    adapter,
    baseUrl,
    true,
    output,
  ]);
  expect(model.room).toBeGreaterThan(100_000);
});

const KEYS = Object.fromEntries(
  ["ANTHROPIC", "OPENAI", "GEMINI", "AZURE_OPENAI"].map((name) => [`${name}_API_KEY`, "a-key"]),
);
const resolve = (profile, env = {}) => resolveModel(profile, { ...KEYS, ...env }, () => {});

test.for([
  [{ provider: "google" }, 0.75, ""],
  [
    { provider: "openai", id: "gemini-3.5-flash", baseUrl: "https://generativelanguage.googleapis.com/v1beta/openai" },
    1.5,
    "",
  ],
  [
    { provider: "openai", id: "google/gemini-3.5-flash", baseUrl: "http://gateway.test/v1" },
    1.5,
    "as gemini-3.5-flash",
  ],
  [{ provider: "anthropic", id: "claude-fable-5-2" }, 8, ""],
  [{ provider: "anthropic", id: "claude-opus-5-9" }, 4, "charged as claude-opus-5-5"],
  [{ provider: "azure", id: "gpt-5.4", baseUrl: "https://acme.openai.azure.com" }, 2.5, ""],
])("%j has a large context and costs $%d, and a guess is owned up to", async ([profile, input, guess]) => {
  // Some of the listed prices change on a date.
  vi.setSystemTime("2026-12-01");
  onTestFinished(() => vi.useRealTimers());
  const model = await resolve(profile);
  const { usd, estimated } = model.charge({ input: 1000, output: 0, cached: 0, written: 0 }, false);
  expect(usd * 1000).toBeCloseTo(input);
  expect([model.room, estimated, model.guesses.length]).toEqual([180_000, guess !== "", guess ? 1 : 0]);
  expect(model.guesses.join()).toContain(guess);
});

test.for([{ id: "claude-sonnet-5-5" }, { id: "x", price: { input: 2, output: 10, cacheWrite: 2.5 } }])(
  "an hour in the cache costs twice the input, and is reserved as that: %j",
  async (profile) => {
    const model = await resolve({ provider: "anthropic", maxOutput: 1000, ...profile });
    const quoted = (mayIdle) => model.quote(10_000, { mayIdle, cutAt: 0, cached: 0 }).most.usd;
    expect([quoted(false), quoted(true)]).toEqual([expect.closeTo(0.035, 6), expect.closeTo(0.05, 6)]);
  },
);

test.for([
  "https://acme.openai.azure.com",
  "https://acme.openai.azure.com/",
  "https://acme.openai.azure.com/openai/v1/",
  "https://acme.openai.azure.com/openai/deployments/d/chat/completions?api-version=2025-01-01-preview",
])("Azure's address may be typed as %s", async (address) => {
  const { endpoint } = await resolve({ provider: "azure", id: "d" }, { AZURE_OPENAI_ENDPOINT: address });
  expect([endpoint.baseUrl, endpoint.headers]).toEqual([
    "https://acme.openai.azure.com/openai/v1",
    { "api-key": "a-key" },
  ]);
});

test.for([
  [{ provider: "azure", id: "d" }, {}, "Export AZURE_OPENAI_ENDPOINT"],
  [{ provider: "azure", baseUrl: "https://acme.test" }, {}, "azure/DEPLOYMENT"],
  [{ provider: "openai", headers: { "x-team": "${TEAM}" } }, {}, "x-team of openai needs TEAM"],
  [{ provider: "openai", headers: { "x-team": "${TEAM}" } }, { TEAM: "a\r\nx-admin: 1" }, "holds a line break"],
])("%j is refused with the fix", async ([profile, env, message]) => {
  await expect(resolve(profile, env)).rejects.toThrow(message);
});

test.for([
  ["claude-sonnet-4-5-20250929", { line: "sonnet", version: 4.5 }],
  ["claude-opus-4-20250514", { line: "opus", version: 4 }],
  ["anthropic/claude-opus-5.5", { line: "opus", version: 5.5 }],
  ["us.anthropic.claude-3-7-sonnet-v1:0", { version: 3.7 }],
  ["openai/gpt-5.6-terra", { maker: "openai", version: 5.6 }],
  ["o3-mini", { maker: "openai" }],
  ["gpt-5.2-chat-latest", { maker: "other" }],
  ["openai/gpt-oss-120b", { maker: "other" }],
  ["Qwen3.5-27B-Claude-4.6-Opus-Reasoning-Distilled", { maker: "other" }],
  ["gpt-4o", { maker: "other" }],
])("%s is of the family %j", ([id, family]) => {
  expect(familyOf(id)).toMatchObject(family);
});

test("alternatives at the top of a schema become one object that allows each of them", () => {
  const [text, number] = [{ type: "string" }, { type: "number" }];
  const parameters = {
    oneOf: [{ $ref: "#/$defs/byName" }, { properties: { id: number, page: number }, required: ["id", "page"] }],
    allOf: [{ properties: { repo: text }, required: ["repo"] }],
    $defs: { byName: { properties: { id: text }, required: ["id"] } },
  };
  expect(withPlainSchemas([{ name: "t", parameters }])[0].parameters).toEqual({
    type: "object",
    properties: { id: { anyOf: [text, number] }, page: number, repo: text },
    required: ["repo", "id"],
    $defs: parameters.$defs,
  });
  expect(withPlainSchemas(TOOLS)).toBe(TOOLS);
});

const openai = () => resolveModel({ provider: "openai", api: "chat" }, { OPENAI_API_KEY: "a-key-for-tests" }, () => {});
const refusal = (status, message, error = {}) => Object.assign(new Error(message), { status, error });

test.for([
  [429, "quota", { code: "insufficient_quota" }, "setup"],
  [429, "none left", { code: "credit_balance_exhausted" }, "setup"],
  [
    429,
    "cap",
    { error: { type: "rate_limit_error", details: { error_code: "enforced_spend_limit_reached" } } },
    "setup",
  ],
  [400, "messages.1.content.0: Invalid `signature` in `thinking` block", {}, "stale"],
  [429, "slow", { code: "rate_limit_exceeded" }, "throttled"],
  [413, "too large for the tpm", { code: "rate_limit_exceeded" }, "overflow"],
  [undefined, "in a stream", { code: 429 }, "throttled"],
  [undefined, "in a stream", { error: { type: "overloaded_error" } }, "throttled"],
  [400, "prompt is too long: 9 tokens > 8 maximum", {}, "overflow"],
  [400, "Your credit balance is too low", {}, "setup"],
  [400, "x is not a valid model ID", {}, "setup"],
  [500, "error parsing tool call: unexpected end of JSON input", {}, "malformed"],
  [429, "Request too large on tokens per min", { code: "rate_limit_exceeded" }, "overflow"],
  [400, "Provider returned error", { metadata: { raw: "prompt is too long" } }, "overflow"],
  [500, "context size", {}, "retry"],
  [400, "odd", { code: "constructor" }, "rejected"],
])("%s %s is classified", async ([status, message, body, kind]) => {
  expect(classify(refusal(status, message, body), (await openai()).endpoint, false).kind).toBe(kind);
});

test("a proxy that refuses its password is a matter of set-up, and is not retried", async () => {
  const cause = new ProxySetupError("the proxy answered 407");
  const error = classify(new Error("Connection error.", { cause }), (await openai()).endpoint, false);
  expect([error.kind, error.message]).toEqual(["setup", expect.stringMatching(/the proxy answered 407$/)]);
});

test("a request that a local model's engine died in is retried", async () => {
  const death = new RoslinError("setup", "The engine was killed by SIGKILL.");
  expect(classify(death, (await openai()).endpoint, false).kind).toBe("retry");
});

test("a key in an error is masked wherever the error is cut short", async () => {
  const { endpoint } = await openai();
  for (let length = 580; length < 600; length++) {
    expect(classify(refusal(401, `${"x".repeat(length)} a-key-for-tests`), endpoint, false).message).not.toContain(
      "a-k",
    );
  }
});

test("max_completion_tokens is swapped for max_tokens too, and never back", async () => {
  const { endpoint, capabilities } = await openai();
  const correct = (now) => {
    const error = classify(refusal(400, "Unknown fields: max_completion_tokens, max_tokens"), endpoint, false);
    return correctionFor(error, {
      endpoint,
      capabilities: now,
      request: { tools: [], messages: [] },
      effort: null,
      maxOutput: 100,
    })?.change;
  };
  expect(correct(capabilities)).toEqual({ limitField: "max_tokens" });
  expect(correct({ ...capabilities, ...correct(capabilities) })).toBeUndefined();
});

test.for([
  ["Reasoning is mandatory for this endpoint and cannot be disabled.", { refusedEfforts: ["none"] }],
  ["Budget 0 is invalid. This model only works in thinking mode.", { refusedEfforts: ["none"] }],
  ["Unexpected role 'user' after role 'tool'", { omitted: ["user after tool"] }],
  ["tools.1.custom.input_schema: that format is not supported", { refusedTools: ["odd"] }],
  ["Invalid schema for function 'odd': an array needs items", { refusedTools: ["odd"] }],
  ["Missing required parameter: 'tools[0].name'.", undefined],
  ["tools is not supported", { toolCalls: "text" }],
])("%j is corrected with %j", async ([message, change]) => {
  const { endpoint, capabilities } = await resolve({ provider: "openai", id: "x", baseUrl: "http://gateway.test/v1" });
  const request = { tools: [...TOOLS, { name: "odd" }], messages: [] };
  const error = classify(refusal(400, message), endpoint, false);
  expect(correctionFor(error, { endpoint, capabilities, request, effort: "none", maxOutput: 100 })?.change).toEqual(
    change,
  );
});

test("OpenRouter's free models are free, listed or not", async () => {
  const isPaid = async (id) => (await resolve({ provider: "openrouter", id }, { OPENROUTER_API_KEY: "k" })).isPaid;
  expect(await Promise.all(["acme/new:free", "openrouter/free", "acme/new"].map(isPaid))).toEqual([false, false, true]);
});
