import { BUILT_IN_TOOLS, imagesOf, type ModelRequest } from "@roslin/protocol";
import { limitFieldOf } from "./adapters/fields.ts";
import type { Capabilities, Endpoint } from "./endpoint.ts";
import type { ModelError } from "./errors.ts";

/** What should avoid a refusal: a change of capabilities, or of protocol. `notice` is shown to the user. */
export interface Correction {
  change: Partial<Capabilities>;
  adapter?: "chat" | "responses";
  notice?: string;
}

/** A request that was refused, and its settings. */
export interface RefusedRequest {
  endpoint: Endpoint;
  capabilities: Capabilities;
  request: ModelRequest;
  /** The limit on its reply. */
  maxOutput: number;
  effort: string | null;
}

/** `message` is the server's, after the field that it names, if any. */
type Rule = (refused: RefusedRequest & { message: string; status: number | undefined }) => Correction | false;

const UNSUPPORTED =
  /unsupported|not (be )?support|unknown|unrecognized|unexpected|not (permitted|allowed)|extra|requires/i;
const MIN_OUTPUT = 1024;

/** Optional parts of a request, by the words in which a server refuses each. */
const OPTIONAL: [name: string, refusal: RegExp][] = [
  ["stream_options", /stream_options/],
  ["include", /encrypted content is not/i],
  ["prompt_cache_key", /prompt_cache_key/],
  ["prompt_cache_breakpoint", /prompt_cache_breakpoint/],
  ["ttl", /\bttl\b/],
  ["cache_control", /cache_control|content.*(valid|be a) string/i],
  ["display updates", /\bdisplay\b|anthropic.beta|beta flag/i],
  ["display summarized", /\bdisplay\b/],
  ["thinking", /thinking\.type|adaptive thinking|\bthinking\W+(extra|field|is not)/i],
  ["user after tool", /role 'user' after role 'tool'/],
  ["earlier reasoning", /messages\b.*\breasoning\b(?! model)/],
];

function omit({ omitted }: Capabilities, name: string): Pick<Capabilities, "omitted"> {
  return { omitted: [...omitted, name] };
}

const otherLimitField: Rule = ({ message, endpoint, capabilities }) => {
  const field = limitFieldOf(endpoint, capabilities);
  const limitField = field === "max_tokens" ? "max_completion_tokens" : "max_tokens";
  const maySwap = endpoint.adapter === "chat" && capabilities.limitField === null;
  return maySwap && message.includes(field) && UNSUPPORTED.test(message) && { change: { limitField } };
};

const shorterReply: Rule = ({ message, maxOutput }) => {
  const isTooLong =
    /max_?\w*tokens/i.test(message) && /too (large|high)|at most|less than|maximum|range/i.test(message);
  if (!isTooLong || maxOutput < 2 * MIN_OUTPUT) return false;
  const stated = Number(/(?:> |at most |equal to `?|\[1, )(\d{4,})/.exec(message)?.[1]);
  return { change: { maxOutput: stated < maxOutput ? stated : Math.floor(maxOutput / 2) } };
};

/** A protocol that has failed is not tried again, and nor is one that the profile rules out. */
const otherProtocol: Rule = ({ message, status, endpoint, capabilities }) => {
  const { adapter: from, name, profile } = endpoint;
  if (profile.api !== undefined) return false;
  const change = omit(capabilities, `api ${from}`);
  if (from === "chat" && /\/responses\b/.test(message) && !capabilities.omitted.includes("api responses"))
    return {
      change,
      adapter: "responses",
      notice: `${name} takes tools only in OpenAI's Responses API, so that is used`,
    };
  const wasSwitched = capabilities.omitted.includes("api chat");
  const isAbsent = wasSwitched
    ? status === 404 || status === 405
    : profile.provider === "azure" && /operation is unsupported|not supported (by|for|in) .*responses/i.test(message);
  return from === "responses" && isAbsent && { change, adapter: "chat" };
};

const otherEffort: Rule = ({ message, effort, endpoint, capabilities: { refusedEfforts } }) =>
  effort !== null &&
  /effort|output_config|invalid (think|reasoning) value|support (thinking|reasoning)|thinking.(level|mode|budget)|reasoning is mandatory/i.test(
    message,
  ) && {
    change: { refusedEfforts: [...refusedEfforts, effort] },
    notice: `${endpoint.name} does not take the effort "${effort}", so it gets the closest that it does take, or its own default`,
  };

const withoutOptional: Rule = ({ message, capabilities }) => {
  const [name] =
    OPTIONAL.find(([each, refusal]) => refusal.test(message) && !capabilities.omitted.includes(each)) ?? [];
  return name !== undefined && { change: omit(capabilities, name) };
};

/** Servers name a tool by its place in the list, or by its name. */
const withoutTool: Rule = ({ message, request: { tools }, endpoint, capabilities: { refusedTools } }) => {
  const index = /(?:function_declarations|\btools(?!.*function_declarations))[.[](\d+)/.exec(message)?.[1];
  const named = /schema for (?:function|tool) '([^']+)'/i.exec(message)?.[1];
  const tool = tools.find(({ name }, at) => name === named || (named === undefined && String(at) === index));
  // Every server that takes tools takes the built-in ones, so an objection to one of those is to all tools.
  if (!tool || BUILT_IN_TOOLS.some((name) => name === tool.name)) return false;
  const notice = `${endpoint.name} refuses the tool ${tool.name}, so it is not offered: ${message}`;
  return { change: { refusedTools: [...refusedTools, tool.name] }, notice };
};

const withoutImages: Rule = ({ message, request, endpoint }) =>
  request.messages.some((each) => imagesOf(each).length > 0) &&
  /image|vision|multimodal|content.*be a string/i.test(message) &&
  (UNSUPPORTED.test(message) ||
    /only support|no endpoints found|not a multimodal|missing data|be a string/i.test(message)) && {
    change: { takesImages: false },
    notice: `${endpoint.name} cannot see images, so it is told that instead`,
  };

const textCalls: Rule = ({ message, endpoint, request }) =>
  request.tools.length > 0 &&
  endpoint.profile.toolCalls === undefined &&
  // The large providers' models all call tools, so their objection is to something else.
  endpoint.family.maker === "other" &&
  /\b(tools|tool[ _-](use|call(s|ing)?|choice)|function[ _-]call(s|ing)?)\b/i.test(message) &&
  !/schema|\/responses\b/i.test(message) &&
  (UNSUPPORTED.test(message) || /no endpoints found/i.test(message)) && {
    change: { toolCalls: "text" },
    notice: `${endpoint.name} does not take tools, so it is asked to write its calls as text`,
  };

/** No server has error codes for these cases, so they match the message. A rule applies only if it changes something. */
const RULES = [
  otherLimitField,
  shorterReply,
  otherProtocol,
  otherEffort,
  withoutImages,
  withoutOptional,
  withoutTool,
  textCalls,
];

export function correctionFor(error: ModelError, refused: RefusedRequest): Correction | undefined {
  const { serverMessage, param, status } = error.details;
  const mayBeCorrected = error.kind === "rejected" || error.kind === "setup" || error.kind === "retry";
  if (!serverMessage || !error.details.refused || !mayBeCorrected) return undefined;
  const message = param && !serverMessage.includes(param) ? `${param}: ${serverMessage}` : serverMessage;
  return RULES.map((rule) => rule({ ...refused, message, status })).find((correction) => correction !== false);
}
