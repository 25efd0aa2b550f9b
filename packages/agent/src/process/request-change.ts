import { type Message, type ModelRequest, textOf } from "@roslin/protocol";

/**
 * How a request differs from the one before. Most requests only add messages, so a step sends the same amount through
 * the pipe however long the history is.
 */
export interface RequestChange extends Partial<Omit<ModelRequest, "messages">> {
  /** How many messages at the start are unchanged. */
  kept: number;
  added: Message[];
}

export const NO_REQUEST: ModelRequest = { system: "", messages: [], tools: [] };

export function changeBetween(before: ModelRequest, { system, messages, tools, ...rest }: ModelRequest): RequestChange {
  let kept = 0;
  while (kept < messages.length && isSame(messages[kept], before.messages[kept])) kept++;
  return {
    ...rest,
    ...(system !== before.system && { system }),
    ...(tools !== before.tools && { tools }),
    kept,
    added: messages.slice(kept),
  };
}

export function applyChange(before: ModelRequest, { kept, added, ...rest }: RequestChange): ModelRequest {
  return { ...before, ...rest, messages: before.messages.slice(0, kept).concat(added) };
}

/** A user message may be rebuilt for each request, so it is compared by its text. */
function isSame(a: Message | undefined, b: Message | undefined): boolean {
  return a === b || (a?.role === "user" && b?.role === "user" && textOf(a) === textOf(b));
}
