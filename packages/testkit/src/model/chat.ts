import { argumentsOf, CallResultRules, type ProviderProtocol, pieces, requireThat, USAGE } from "./script.ts";

interface Body {
  messages: {
    role: string;
    content: string | null;
    tool_call_id?: string;
    tool_calls?: { id: string; function: { name: string; arguments: string } }[];
  }[];
  tools?: { function: { name: string } }[];
}

/** OpenAI's Chat Completions. */
export const chat: ProviderProtocol = {
  read({ messages: [system, ...messages], tools }: Body) {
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
      some.filter(({ role }) => role !== "assistant").map(({ content }) => content ?? "");
    return {
      step: messages.filter(({ role }) => role === "assistant").length + 1,
      system: system?.content ?? "",
      heard: textsOf(messages),
      news: textsOf(messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1)).join("\n"),
      tools: tools?.map((tool) => tool.function.name) ?? [],
    };
  },

  *events({ text = "", calls = [], cut, broken, usage = USAGE }, newId) {
    const chunk = (fields: object) => `data: ${JSON.stringify({ object: "chat.completion.chunk", ...fields })}\n\n`;
    const delta = (fields: object, reason: string | null = null) =>
      chunk({ choices: [{ index: 0, delta: fields, finish_reason: reason }] });
    yield delta({ role: "assistant" });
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
          prompt_tokens_details: { cached_tokens: usage.cached },
        },
      });
    yield "data: [DONE]\n\n";
  },
};
