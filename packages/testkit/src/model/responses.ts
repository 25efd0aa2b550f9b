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
  signatureOf,
  textOf,
  USAGE,
} from "./script.ts";

type Content = string | { text?: string; image_url?: string; prompt_cache_breakpoint?: object }[];

type Item =
  | { type?: "message"; role: string; content: Content; id?: string; phase?: string }
  | { type: "reasoning"; id: string; encrypted_content?: string }
  | { type: "function_call"; call_id: string; name: string; arguments: string }
  | { type: "function_call_output"; call_id: string; output: Content };

interface Body {
  model: string;
  reasoning?: { effort?: string };
  temperature?: number;
  instructions?: string;
  input: Item[];
  store?: boolean;
  tools?: Tool[];
}

interface Tool {
  type: string;
  name: string;
  strict?: boolean;
  parameters: object;
  tools?: Tool[];
}

/** A tool in a namespace is named NAMESPACE.TOOL in a script. */
function flattened(tools: Tool[]): Tool[] {
  return tools.flatMap((tool) => tool.tools?.map((each) => ({ ...each, name: `${tool.name}.${each.name}` })) ?? tool);
}

function partsOf(content: Content) {
  return typeof content === "string" ? [] : content;
}

/** Only the organisation that a key belongs to can decrypt its reasoning. */
function encrypt(id: string, key = ""): string {
  return `${signatureOf(id)} ${signatureOf(key)}`;
}

/** OpenAI's Responses API, with nothing stored. */
export const responses: ProviderProtocol = {
  read(
    { model, reasoning, temperature, instructions, input: items, store, tools: offered = [] }: Body,
    { authorization },
  ) {
    const tools = flattened(offered);
    const functions = tools.filter(({ type }) => type === "function");
    const [first] = items;
    const developer = first && "role" in first && first.role === "developer" ? first.content : undefined;
    const input = items.slice(developer ? 1 : 0);
    const isMarked = partsOf(developer ?? "").some((part) => "prompt_cache_breakpoint" in part);
    requireThat(!isMarked || gptVersion(model) >= 5.6, "prompt_cache_breakpoint is not supported on this model");
    requireValidEffort(model, reasoning?.effort, temperature);
    for (const { name, parameters } of functions) requirePlainSchema(parameters, `the schema of '${name}'`);
    requireThat(store === false, "this server stores nothing");
    requireThat(
      functions.every(({ strict }) => strict === false),
      "a strict schema may have no optional property",
    );
    const rules = new CallResultRules();
    const heard: string[] = [];
    let news: string[] = [];
    let step = 1;
    for (const item of input) {
      if (item.type === "function_call_output" || ("role" in item && item.role !== "assistant")) {
        if (item.type === "function_call_output") rules.answered(item.call_id);
        else rules.settled();
        news.push(textOf(item.type === "function_call_output" ? item.output : item.content));
        continue;
      }
      if (news.length > 0) step += 1;
      heard.push(...news);
      news = [];
      if (item.type === "function_call") rules.called(item.call_id, item.name);
      else if (item.type === "reasoning") {
        requireThat(item.encrypted_content?.startsWith(signatureOf(item.id)), "reasoning must come back whole");
        if (item.encrypted_content !== encrypt(item.id, authorization))
          throw new Refusal(
            `The encrypted content for item ${item.id} could not be verified.`,
            "invalid_encrypted_content",
          );
      } else requireThat(!item.id || item.phase, "a message must come back with its phase");
    }
    rules.settled();
    requireThat(news.length > 0, "a history may not end with a reply");
    const outputs = input.flatMap((item) => (item.type === "function_call_output" ? partsOf(item.output) : []));
    const images = outputs.flatMap((part) => ("image_url" in part ? imageAt(part.image_url ?? "") : []));
    const system = instructions ?? textOf(developer ?? "");
    return {
      step,
      system,
      images,
      heard: [...heard, ...news],
      news: news.join("\n"),
      tools: tools.map(({ name }) => name),
    };
  },

  *events({ text, thinking, calls = [], cut, broken, usage = USAGE }, newId, _body, { authorization }) {
    const event = (type: string, fields: object) => `event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`;
    const output: object[] = [];
    const id = newId();
    if (thinking) output.push({ type: "reasoning", id, summary: [], encrypted_content: encrypt(id, authorization) });
    if (text) {
      const phase = calls.length > 0 ? "commentary" : "final_answer";
      output.push({ type: "message", id: newId(), role: "assistant", phase, content: [{ type: "output_text", text }] });
    }
    for (const called of calls) {
      output.push({
        type: "function_call",
        id: newId(),
        call_id: newId(),
        ...(called.name.includes(".") && { namespace: called.name.split(".")[0] }),
        name: called.name.split(".").at(-1),
        arguments: argumentsOf(called),
      });
    }
    yield event("response.created", { response: { output: [] } });
    for (const item of output) {
      const isMessage = "role" in item;
      if (isMessage) yield event("response.output_item.added", { item: { ...item, content: [] } });
      for (const delta of pieces(isMessage ? (text ?? "") : "")) yield event("response.output_text.delta", { delta });
      yield event("response.output_item.done", { item });
    }
    if (broken) return;
    const status = cut ? "incomplete" : "completed";
    const counts = usage && {
      input_tokens: usage.input,
      output_tokens: usage.output,
      total_tokens: usage.input + usage.output,
      input_tokens_details: { cached_tokens: usage.cached ?? 0 },
    };
    const details = cut ? { reason: "max_output_tokens" } : null;
    yield event(`response.${status}`, { response: { id, status, output, usage: counts, incomplete_details: details } });
  },
};
