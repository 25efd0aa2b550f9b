import { RoslinError, tokensInText } from "@roslin/base";
import type { ModelProtocol } from "@roslin/protocol";
import { chat } from "./chat.ts";
import { messages } from "./messages.ts";
import type { Json, Relay } from "./protocol.ts";
import { responses } from "./responses.ts";

export const RELAYS: Record<ModelProtocol, Relay> = { messages, responses, chat };

const MAX_DEPTH = 100;
/** Providers scale an image down to about this many tokens at most. */
const IMAGE_TOKENS = 2500;
/** A tool's arguments and schema are the agent's own data, and may have any keys. */
const OWN_DATA = ["input", "parameters", "input_schema", "schema"];

/** A model request of an agent's, with only what an agent may decide. */
export interface RelayedRequest {
  protocol: ModelProtocol;
  body: Json;
  /** The agent's own limit on the reply. */
  maxOutput: number;
  /** Its size in tokens. */
  estimate: number;
  /** It asks to be cached for an hour. */
  mayIdle: boolean;
  /** The types of the tools that were removed. */
  removed: string[];
  /** Anthropic's header for the features that it uses. */
  betas?: string;
}

export function protocolAt(path: string): ModelProtocol | undefined {
  const bare = path.replace(/\?.*/, "").replace(/^(\/v1)+/, "");
  return (Object.keys(RELAYS) as ModelProtocol[]).find((protocol) => RELAYS[protocol].path === bare);
}

/** Throws `bad_input` for a request that cannot be made safe by leaving something out. */
export function readRequest(protocol: ModelProtocol, sent: unknown): RelayedRequest {
  const relay = RELAYS[protocol];
  if (!isObject(sent)) throw new RoslinError("bad_input", "A request has to be a JSON object.");
  if (sent.previous_response_id || sent.conversation || sent.prompt) throw outside("something that it has stored");
  const removed = new Set<string>();
  const keep = (tool: unknown) => {
    const isKept = isObject(tool) && relay.isLocalTool(tool);
    if (!isKept) removed.add(String(Object(tool).type));
    return isKept;
  };
  const clean = (value: unknown, depth: number): unknown => {
    if (depth > MAX_DEPTH) throw new RoslinError("bad_input", `A request may be nested ${MAX_DEPTH} levels deep.`);
    if (Array.isArray(value)) return value.map((each) => clean(each, depth + 1));
    if (!isObject(value)) return value;
    requireInline(value);
    const entries = Object.entries(value).map(([key, each]) => {
      if (depth > 0 && OWN_DATA.includes(key)) return [key, each];
      return [key, clean(key === "tools" ? [each].flat().filter(keep) : each, depth + 1)];
    });
    return Object.fromEntries(entries);
  };
  const allowed = Object.entries(sent).filter(([field, value]) => relay.fields.includes(field) && value !== null);
  const body = withoutIdleChoice(clean(Object.fromEntries(allowed), 0) as Json, [...removed]);
  const limit = Number(relay.limitOf(sent));
  const maxOutput = limit >= 1 ? Math.floor(limit) : Infinity;
  return { protocol, body, maxOutput, removed: [...removed], ...measure(body) };
}

/** A provider that fetched an address for an agent would be a way out of the sandbox's network. */
function requireInline({
  type,
  image_url: image,
  video_url: video,
  file_url,
  file_id,
  file_data,
  id,
  role,
}: Json): void {
  const addresses = [image, video, file_url].map((each) => Object(each).url ?? each).filter(Boolean);
  const isRemote = (address: unknown) => !String(address).startsWith("data:");
  if (type === "url" || addresses.some(isRemote) || /^\s*https?:/i.test(String(file_data))) throw outside("an address");
  if (file_id || type === "item_reference" || (id && !type && !role)) throw outside("something that it has stored");
}

function outside(what: string): RoslinError {
  return new RoslinError(
    "bad_input",
    `Roslin does not let an agent have the provider fetch ${what}. Send the content itself.`,
  );
}

/** Providers refuse an empty list of tools, and the choice of a tool that is not there. */
function withoutIdleChoice(body: Json, removed: string[]): Json {
  const { tools, tool_choice: choice, parallel_tool_calls: _, ...rest } = body;
  if (Array.isArray(tools) && tools.length === 0) return rest;
  const { name, type } = Object(choice);
  const isGone = removed.some((each) => each === type || (name && each.startsWith(`${name}_`)));
  return isGone ? { ...body, tool_choice: undefined } : body;
}

function measure(body: Json): Pick<RelayedRequest, "estimate" | "mayIdle"> {
  let [images, mayIdle] = [0, false];
  const text = JSON.stringify(body, function (this: Json, key, value) {
    mayIdle ||= key === "ttl" && value === "1h";
    const isImage =
      (key === "data" && String(this.media_type).startsWith("image/")) ||
      ((key === "url" || key === "image_url") && String(value).startsWith("data:image/"));
    images += Number(isImage);
    return isImage ? "" : value;
  });
  return { estimate: tokensInText(text) + images * IMAGE_TOKENS, mayIdle };
}

function isObject(value: unknown): value is Json {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
