import {
  assistantMessage,
  callsOf,
  type ModelReply,
  nativeOf,
  type ToolCall,
  type ToolDefinition,
  textOf,
} from "@roslin/protocol";

const TAG = /<\/?(think|thinking|tool_call)>|<tool_response>/g;
const FUNCTION = /^\s*<function=([^>\s]+)>(.*?)<\/function>/s;
const PARAMETER = /<parameter=([^>\s]+)>\n?(.*?)\n?<\/parameter>/gs;

const CALL_LIKE = /"name"\s*:\s*"[\w-]+"\s*,\s*"(arguments|parameters)"|<function=/;

interface Parsed {
  text: string;
  calls: ToolCall[];
  isMalformed: boolean;
}

/**
 * Takes thinking out of a reply's text, and turns the calls that are written there into real ones. A call that cannot
 * be read makes the reply malformed, because as plain text it would finish the clone.
 */
export function readMarkup(reply: ModelReply, tools: ToolDefinition[]): ModelReply {
  const { message } = reply;
  const given = callsOf(message);
  const replace = (text: string, calls: ToolCall[]) => ({
    ...reply,
    message: assistantMessage(text, calls, nativeOf(message)),
  });
  const takesCalls = tools.length > 0 && given.length === 0;
  const { text, calls, isMalformed } = scan(textOf(message), takesCalls);
  const isKnown = (call: ToolCall) => tools.some(({ name }) => name === call.name);
  // Small models often leave the tags out, and write only the call, perhaps in a code block.
  const bare = takesCalls ? callsIn(text.trim().replace(/^```\w*\s*|\s*```$/g, "")) : null;
  if (bare?.every(isKnown) && calls.length === 0) return replace("", bare);
  const isMisplaced = takesCalls && calls.length === 0 && CALL_LIKE.test(text);
  if (isMalformed || isMisplaced) return { ...reply, fault: reply.fault ?? "malformed" };
  return replace(text, [...given, ...calls]);
}

/** The part of an unfinished reply that can be shown. An ending that may become a tag is held back. */
export function visibleText(start: string): string {
  return scan(start.replace(/<\/?\w*$|[\ud800-\udbff]$/, "").replace(/(?<!`)<tool_call>.*/s, ""), false).text;
}

function scan(source: string, takesCalls: boolean): Parsed {
  let parsed: Parsed = { text: "", calls: [], isMalformed: false };
  let at = 0;
  for (;;) {
    TAG.lastIndex = at;
    const match = TAG.exec(source);
    parsed.text += source.slice(at, match?.index);
    if (!match) return parsed;
    const [tag] = match;
    at = match.index + tag.length;
    const isQuoted = source[match.index - 1] === "`" && source[at] === "`";
    if (isQuoted || (tag.includes("tool") && !takesCalls)) {
      parsed.text += tag;
    } else if (tag.startsWith("<think")) {
      const end = source.indexOf(`</${tag.slice(1)}`, at);
      if (end < 0) return parsed;
      at = end + tag.length + 1;
    } else if (tag.startsWith("</think")) {
      // Some chat templates write the opening tag themselves, so all until now was thinking.
      parsed = { text: "", calls: [], isMalformed: false };
    } else if (tag === "<tool_response>") {
      // The model has gone on to make up its own results.
      return { ...parsed, isMalformed: parsed.isMalformed || parsed.calls.length === 0 };
    } else {
      const found = tag === "<tool_call>" ? callsAt(source.slice(at)) : null;
      parsed.calls.push(...(found?.calls ?? []));
      parsed.isMalformed ||= !found;
      at += found?.length ?? 0;
    }
  }
}

/** The calls that `rest` begins with, and their length up to the end of the closing tag, if there is one. */
function callsAt(rest: string): { calls: ToolCall[]; length: number } | null {
  const [tagged, name = "", parameters = ""] = FUNCTION.exec(rest) ?? [];
  const length = tagged?.length ?? jsonLength(rest);
  const pairs = [...parameters.matchAll(PARAMETER)].map(([, key, value]) => [key, value]);
  const calls = tagged
    ? [{ id: "", name, arguments: JSON.stringify(Object.fromEntries(pairs)) }]
    : callsIn(rest.slice(0, length));
  const closing = /^\s*(<\/tool_call>|$|(?=<tool_call>))/.exec(rest.slice(length));
  return calls && closing && { calls, length: length + closing[0].length };
}

/** The length up to the bracket that closes the first one. A tag within a string does not end the call. */
function jsonLength(text: string): number {
  let depth = 0;
  let isInString = false;
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (isInString && character === "\\") at++;
    else if (character === '"') isInString = !isInString;
    else if (isInString) continue;
    else if (character === "{" || character === "[") depth++;
    else if ((character === "}" || character === "]") && --depth === 0) return at + 1;
    else if (character === "<") break;
  }
  return 0;
}

function callsIn(json: string): ToolCall[] | null {
  try {
    const calls = [JSON.parse(json)].flat().map(({ name, arguments: given, parameters }) => {
      const input: unknown = given ?? parameters ?? {};
      return { id: "", name, arguments: typeof input === "string" ? input : JSON.stringify(input) };
    });
    return calls.length > 0 && calls.every(({ name }) => typeof name === "string") ? calls : null;
  } catch {
    return null;
  }
}
