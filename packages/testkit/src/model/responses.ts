import {
  argumentsOf,
  CallResultRules,
  type ProviderProtocol,
  pieces,
  requireThat,
  signatureOf,
  USAGE,
} from "./script.ts";

type Item =
  | { type?: "message"; role: string; content: string | object[]; id?: string; phase?: string }
  | { type: "reasoning"; id: string; encrypted_content?: string }
  | { type: "function_call"; call_id: string; name: string; arguments: string }
  | { type: "function_call_output"; call_id: string; output: string };

interface Body {
  instructions: string;
  input: Item[];
  store?: boolean;
  tools?: { name: string; strict?: boolean }[];
}

/** OpenAI's Responses API, with nothing stored. */
export const responses: ProviderProtocol = {
  read({ instructions: system, input, store, tools = [] }: Body) {
    requireThat(store === false, "this server stores nothing");
    requireThat(
      tools.every(({ strict }) => strict === false),
      "a strict schema may have no optional property",
    );
    const rules = new CallResultRules();
    const heard: string[] = [];
    let news: string[] = [];
    let step = 1;
    for (const item of input) {
      if (item.type === "function_call_output" || ("role" in item && item.role === "user")) {
        if (item.type === "function_call_output") rules.answered(item.call_id);
        else rules.settled();
        news.push(item.type === "function_call_output" ? item.output : String(item.content));
        continue;
      }
      if (news.length > 0) step += 1;
      heard.push(...news);
      news = [];
      if (item.type === "function_call") rules.called(item.call_id, item.name);
      else if (item.type === "reasoning")
        requireThat(item.encrypted_content === signatureOf(item.id), "reasoning must come back whole");
      else requireThat(!item.id || item.phase, "a message must come back with its phase");
    }
    rules.settled();
    requireThat(news.length > 0, "a history may not end with a reply");
    return { step, system, heard: [...heard, ...news], news: news.join("\n"), tools: tools.map(({ name }) => name) };
  },

  *events({ text, thinking, calls = [], cut, broken, usage = USAGE }, newId) {
    const event = (type: string, fields: object) => `event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`;
    const output: object[] = [];
    const id = newId();
    if (thinking) output.push({ type: "reasoning", id, summary: [], encrypted_content: signatureOf(id) });
    if (text) {
      const phase = calls.length > 0 ? "commentary" : "final_answer";
      output.push({ type: "message", id: newId(), role: "assistant", phase, content: [{ type: "output_text", text }] });
    }
    for (const called of calls) {
      output.push({
        type: "function_call",
        id: newId(),
        call_id: newId(),
        name: called.name,
        arguments: argumentsOf(called),
      });
    }
    yield event("response.created", { response: { output: [] } });
    for (const delta of pieces(text ?? "")) yield event("response.output_text.delta", { delta });
    if (broken) return;
    const status = cut ? "incomplete" : "completed";
    const counts = usage && {
      input_tokens: usage.input,
      output_tokens: usage.output,
      input_tokens_details: { cached_tokens: usage.cached ?? 0 },
    };
    const details = cut ? { reason: "max_output_tokens" } : null;
    yield event(`response.${status}`, { response: { status, output, usage: counts, incomplete_details: details } });
  },
};
