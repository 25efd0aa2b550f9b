import type OpenAI from "openai";
import { earlyEndOf, responsesUsage } from "../adapters/openai-endings.ts";
import { streamError } from "../errors.ts";
import type { Relay } from "./protocol.ts";

const LOCAL_TOOLS = ["function", "custom", "namespace", "local_shell", "apply_patch"];

export const responses: Relay = {
  path: "/responses",
  fields: `input instructions tools tool_choice parallel_tool_calls stream temperature top_p reasoning text include
    truncation prompt_cache_key`.split(/\s+/),
  isLocalTool: ({ type, execution, environment }) =>
    LOCAL_TOOLS.includes(String(type)) ||
    (type === "tool_search" && execution === "client") ||
    (type === "shell" && Object(environment).type === "local"),
  limitOf: (body) => body.max_output_tokens,
  complete(body, _endpoint, { maxOutput, effort }) {
    const { mode: _costlier, ...reasoning } = { ...Object(body.reasoning), ...(effort && { effort }) };
    const hasReasoning = Object.keys(reasoning).length > 0;
    return { ...body, reasoning: hasReasoning ? reasoning : undefined, max_output_tokens: maxOutput, store: false };
  },
  reader() {
    let last: OpenAI.Responses.Response | undefined;
    const addWhole = (whole: unknown) => {
      last = Object(whole);
    };
    return {
      add(event) {
        if (event.type === "error") throw streamError(event.error ?? event);
        if (event.type === "response.failed") throw streamError(Object(event.response).error);
        if (event.type === "response.completed" || event.type === "response.incomplete") addWhole(event.response);
        return typeof event.delta === "string" ? event.delta : "";
      },
      addWhole,
      usage: () => (last?.usage ? responsesUsage(last.usage) : null),
      fault: () => last && earlyEndOf(last),
    };
  },
};
