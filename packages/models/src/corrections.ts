import { limitFieldOf } from "./adapters/shared.ts";
import type { Capabilities, Endpoint } from "./endpoint.ts";
import type { ModelError } from "./errors.ts";

/** A change to a model's capabilities that should avoid a refusal. `notice` is shown to the user. */
export interface Correction {
  change: Partial<Capabilities>;
  notice?: string;
}

/** A refusal, and the settings of the request that it answered. */
export interface RefusedRequest {
  serverMessage: string;
  endpoint: Endpoint;
  capabilities: Capabilities;
  hadTools: boolean;
  /** The limit on its reply. */
  maxOutput: number;
}

const UNSUPPORTED =
  /unsupported|not (be )?support|unknown|unrecognized|unexpected|not (permitted|allowed)|extra|requires/i;
const MIN_OUTPUT = 1024;

/** No server has error codes for these cases, so they match the message. A rule applies only if it changes something. */
const RULES: ((refused: RefusedRequest) => Correction | false)[] = [
  ({ serverMessage, endpoint, capabilities }) => {
    const field = limitFieldOf(endpoint, capabilities);
    const limitField = field === "max_tokens" ? "max_completion_tokens" : "max_tokens";
    const maySwap = endpoint.adapter === "chat" && capabilities.limitField === null;
    return maySwap && serverMessage.includes(field) && UNSUPPORTED.test(serverMessage) && { change: { limitField } };
  },

  ({ serverMessage, maxOutput }) =>
    /max_\w*tokens/.test(serverMessage) &&
    /too (large|high)|at most|less than|maximum|range/i.test(serverMessage) &&
    maxOutput >= 2 * MIN_OUTPUT && { change: { maxOutput: Math.floor(maxOutput / 2) } },

  ({ serverMessage, capabilities: { omitted } }) => {
    const named = /stream_options/.test(serverMessage)
      ? "stream_options"
      : /encrypted content is not/i.test(serverMessage) && "include";
    return named && !omitted.includes(named) && { change: { omitted: [...omitted, named] } };
  },

  ({ serverMessage, endpoint, hadTools }) =>
    hadTools &&
    endpoint.profile.toolCalls === undefined &&
    /\b(tools|tool[ _-](use|call(s|ing)?|choice)|function[ _-]call(s|ing)?)\b/i.test(serverMessage) &&
    (UNSUPPORTED.test(serverMessage) || /no endpoints found/i.test(serverMessage)) && {
      change: { toolCalls: "text" },
      notice: `${endpoint.name} does not take tools, so it is asked to write its calls as text`,
    },
];

export function correctionFor(
  error: ModelError,
  request: Omit<RefusedRequest, "serverMessage">,
): Correction | undefined {
  const { serverMessage, refused } = error.details;
  if (!serverMessage || !refused || error.kind === "throttled" || error.kind === "overflow") return undefined;
  return RULES.map((rule) => rule({ ...request, serverMessage })).find((correction) => correction !== false);
}
