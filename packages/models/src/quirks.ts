import type { Endpoint, Manners } from "./endpoint.ts";
import type { ModelError } from "./errors.ts";
import { limitFieldOf } from "./wires/fields.ts";

/** A change of manners that should get round a refusal. With `notice`, it is worth telling a person of. */
export interface Lesson {
  change: Partial<Manners>;
  notice?: string;
}

/** A request that was refused, and how it was put. */
export interface Refused {
  said: string;
  endpoint: Endpoint;
  manners: Manners;
  hadTools: boolean;
  /** The limit on its reply. */
  maxOutput: number;
}

const UNWELCOME =
  /unsupported|not (be )?support|unknown|unrecognized|unexpected|not (permitted|allowed)|extra|requires/i;
const SHORTEST_LIMIT = 1024;

/** No server has a code for these, so they go by its words. Each applies only if it changes something. */
const QUIRKS: ((refused: Refused) => Lesson | false)[] = [
  ({ said, endpoint, manners }) => {
    const field = limitFieldOf(endpoint, manners);
    const limitField = field === "max_tokens" ? "max_completion_tokens" : "max_tokens";
    const maySwap = endpoint.wire === "chat" && manners.limitField === null;
    return maySwap && said.includes(field) && UNWELCOME.test(said) && { change: { limitField } };
  },

  ({ said, maxOutput }) =>
    /max_\w*tokens/.test(said) &&
    /too (large|high)|at most|less than|maximum|range/i.test(said) &&
    maxOutput >= 2 * SHORTEST_LIMIT && { change: { maxOutput: Math.floor(maxOutput / 2) } },

  ({ said, manners: { omitted } }) => {
    const named = /stream_options/.test(said) ? "stream_options" : /encrypted content is not/i.test(said) && "include";
    return named && !omitted.includes(named) && { change: { omitted: [...omitted, named] } };
  },

  ({ said, endpoint, hadTools }) =>
    hadTools &&
    endpoint.profile.toolCalls === undefined &&
    /\b(tools|tool[ _-](use|call(s|ing)?|choice)|function[ _-]call(s|ing)?)\b/i.test(said) &&
    (UNWELCOME.test(said) || /no endpoints found/i.test(said)) && {
      change: { toolCalls: "text" },
      notice: `${endpoint.name} does not take tools, so it is asked to write its calls as text`,
    },
];

export function lessonOf(error: ModelError, request: Omit<Refused, "said">): Lesson | undefined {
  const { said, refused } = error.details;
  if (!said || !refused || error.next === "throttled" || error.next === "overflow") return undefined;
  return QUIRKS.map((quirk) => quirk({ ...request, said })).find((lesson) => lesson !== false);
}
