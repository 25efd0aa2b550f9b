import { assistantMessage, callsOf, textOf } from "@roslin/protocol";
import fc from "fast-check";
import { expect, test } from "vitest";
import { classify } from "../src/errors.ts";
import { correctionFor, resolveModel, withTextCalls } from "../src/index.ts";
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
  ["ANTHROPIC_API_KEY", "anthropic", "https://api.anthropic.com", true],
  ["OPENAI_API_KEY", "responses", "https://api.openai.com/v1", true],
  ["GROQ_API_KEY", "chat", "https://api.groq.com/openai/v1", true],
  ["OPENROUTER_API_KEY", "chat", "https://openrouter.ai/api/v1", false],
])("%s alone chooses a model, its protocol and its price", async ([variable, adapter, baseUrl, isPriced]) => {
  const { endpoint, capabilities } = await resolveModel(null, { [variable]: "a-key-for-tests" }, () => {});
  expect([endpoint.adapter, endpoint.baseUrl, endpoint.cost !== null]).toEqual([adapter, baseUrl, isPriced]);
  expect(capabilities.context).toBeGreaterThan(100_000);
});

const openai = () => resolveModel({ provider: "openai", api: "chat" }, { OPENAI_API_KEY: "a-key-for-tests" }, () => {});
const refusal = (status, message, error = {}) => Object.assign(new Error(message), { status, error });

test.for([
  [429, "quota", { code: "insufficient_quota" }, "setup"],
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
    return correctionFor(error, { endpoint, capabilities: now, hadTools: false, maxOutput: 100 })?.change;
  };
  expect(correct(capabilities)).toEqual({ limitField: "max_tokens" });
  expect(correct({ ...capabilities, ...correct(capabilities) })).toBeUndefined();
});
