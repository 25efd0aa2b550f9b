import { gptVersion, requireValidEffort } from "./openai-rules.ts";
import {
  argumentsOf,
  CallResultRules,
  imageAt,
  type ProviderProtocol,
  pieces,
  Refusal,
  requirePlainSchema,
  requireThat,
  requireValidMarks,
  signWithPrefix,
  textOf,
  USAGE,
} from "./script.ts";

interface Part {
  text?: string;
  image_url?: { url: string };
}

interface Message {
  role: string;
  content: string | Part[] | null;
  tool_call_id?: string;
  tool_calls?: { id: string; function: { name: string; arguments: string }; extra_content?: unknown }[];
  reasoning_details?: { text: string; signature: string }[];
}

interface Body {
  model: string;
  messages: Message[];
  tools?: { function: { name: string; parameters: object } }[];
  reasoning_effort?: string;
  temperature?: number;
}

function partsOf({ content }: Message): Part[] {
  return Array.isArray(content) ? content : [];
}

/** A gateway passes Claude's signed thinking on, and Claude checks it against the first `count` messages. */
function sign(thinking: string, { tools, messages }: Body, count: number): string {
  return signWithPrefix(thinking, [
    tools,
    messages.slice(0, count).map((each) => ({ ...each, content: textOf(each.content) })),
  ]);
}

/** The rules of particular makers' models. */
function requireValidForModel(body: Body): void {
  const { model, messages, tools = [], reasoning_effort: effort } = body;
  const version = gptVersion(model);
  const reasons = effort === undefined ? version >= 5.6 : effort !== "none" && version >= 5.4;
  if (reasons && tools.length > 0)
    throw new Refusal(
      `Function tools with reasoning_effort are not supported for ${model} in /v1/chat/completions. Please use /v1/responses instead.`,
    );
  requireValidEffort(model, effort, body.temperature);
  for (const [at, { reasoning_details: details = [], tool_calls: calls }] of messages.entries()) {
    const isWhole = details.every(({ text, signature }) => signature === sign(text, body, at));
    requireThat(isWhole || !model.includes("claude"), "a thinking block, or what came before it, was changed");
    requireThat(
      !model.startsWith("gemini-3") || !calls || calls[0]?.extra_content,
      "Function call is missing a thought_signature",
    );
  }
}

/** OpenAI's Chat Completions. */
export const chat: ProviderProtocol = {
  read(body: Body) {
    const {
      messages: [system, ...messages],
      tools,
    } = body;
    requireValidForModel(body);
    requireValidMarks(body.messages.flatMap(partsOf));
    for (const { function: tool } of tools ?? []) requirePlainSchema(tool.parameters, `the schema of '${tool.name}'`);
    const imagesIn = (message: Message) =>
      partsOf(message).flatMap(({ image_url: image }) => (image ? imageAt(image.url) : []));
    requireThat(
      messages.every((each) => each.role === "user" || imagesIn(each).length === 0),
      "images are only allowed for the role 'user'",
    );
    requireThat(
      system?.role === "system" && messages[0]?.role === "user",
      "a history starts with system and user messages",
    );
    requireThat(messages.at(-1)?.role !== "assistant", "a history may not end with a reply");
    requireThat(tools?.length !== 0, "tools may not be empty");
    const rules = new CallResultRules();
    for (const { role, content, tool_call_id: answers, tool_calls: calls } of messages) {
      if (role === "tool") rules.answered(answers ?? "");
      else rules.settled();
      requireThat(content || calls?.length, `a ${role} message may not be empty`);
      requireThat(calls?.length !== 0, "tool_calls may not be empty");
      for (const { id, function: called } of calls ?? []) {
        rules.called(id, called.name);
        JSON.parse(called.arguments);
      }
    }
    rules.settled();
    const textsOf = (some: Body["messages"]) =>
      some.filter(({ role }) => role !== "assistant").map(({ content }) => textOf(content));
    return {
      step: messages.filter(({ role }) => role === "assistant").length + 1,
      system: textOf(system?.content ?? ""),
      images: messages.flatMap(imagesIn),
      heard: textsOf(messages),
      news: textsOf(messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1)).join("\n"),
      tools: tools?.map((tool) => tool.function.name) ?? [],
    };
  },

  *events({ text = "", thinking, calls = [], cut, broken, usage = USAGE }, newId, body: Body) {
    const chunk = (fields: object) => `data: ${JSON.stringify({ object: "chat.completion.chunk", ...fields })}\n\n`;
    const delta = (fields: object, reason: string | null = null) =>
      chunk({ choices: [{ index: 0, delta: fields, finish_reason: reason }] });
    yield delta({ role: "assistant" });
    if (thinking) yield delta({ reasoning: thinking });
    if (thinking && body.model.includes("claude")) {
      const signature = sign(thinking, body, body.messages.length);
      yield delta({
        reasoning_details: [{ type: "reasoning.text", format: "anthropic-claude-v1", text: thinking, signature }],
      });
    }
    for (const content of pieces(text)) yield delta({ content });
    for (const [index, called] of calls.entries()) {
      yield delta({
        tool_calls: [{ index, id: newId(), type: "function", function: { name: called.name, arguments: "" } }],
      });
      for (const piece of pieces(argumentsOf(called)))
        yield delta({ tool_calls: [{ index, function: { arguments: piece } }] });
    }
    if (broken) return;
    yield delta({}, cut ? "length" : calls.length > 0 ? "tool_calls" : "stop");
    if (usage)
      yield chunk({
        choices: [],
        usage: {
          prompt_tokens: usage.input,
          completion_tokens: usage.output,
          cost: usage.cost,
          prompt_tokens_details: { cached_tokens: usage.cached },
        },
      });
    yield "data: [DONE]\n\n";
  },
};
