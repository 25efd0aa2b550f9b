import { isObject, RoslinError, tokensInText } from "@roslin/base";
import type { ModelProtocol } from "@roslin/protocol";
import { chat } from "./chat.ts";
import { messages } from "./messages.ts";
import type { Json, Relay } from "./protocol.ts";
import { responses } from "./responses.ts";

export const RELAYS: Record<ModelProtocol, Relay> = { messages, responses, chat };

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
  hasTools: boolean;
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
  if (sent.previous_response_id || sent.conversation || sent.prompt) throw fetchRefused("something that it has stored");
  const removed = new Set<string>();
  const found = { hasTools: false, mayIdle: false, images: 0, imageTokens: 0 };
  const keep = (tool: unknown) => {
    const isKept = isObject(tool) && relay.isLocalTool(tool);
    if (isKept) found.hasTools = true;
    else removed.add(String(Object(tool).type));
    return isKept;
  };
  const clean = (value: unknown, isInTool: boolean): unknown => {
    if (Array.isArray(value)) return value.map((each) => clean(each, isInTool));
    if (!isObject(value)) return value;
    requireInline(value);
    const image = isInTool ? undefined : imageIn(value);
    found.mayIdle ||= value.ttl === "1h";
    found.images += Number(image !== undefined);
    found.imageTokens += tokensInText(image ?? "");
    const entries = Object.entries(value).map(([key, each]) => {
      if (value !== allowed && OWN_DATA.includes(key)) return [key, each];
      return [key, key === "tools" ? clean([each].flat().filter(keep), true) : clean(each, isInTool)];
    });
    return Object.fromEntries(entries);
  };
  const allowed = Object.fromEntries(
    Object.entries(sent).filter(([field, value]) => relay.fields.includes(field) && value !== null),
  );
  const body = withoutDanglingChoice(clean(allowed, false) as Json, [...removed]);
  const { images, imageTokens, ...facts } = found;
  const estimate = tokensInText(JSON.stringify(body)) - imageTokens + images * IMAGE_TOKENS;
  const limit = Number(relay.limitOf(sent));
  const maxOutput = limit >= 1 ? Math.floor(limit) : Infinity;
  return { protocol, body, maxOutput, estimate, removed: [...removed], ...facts };
}

/** The encoded bytes of a part that is an image. */
function imageIn({ type, source, image_url: url }: Json): string | undefined {
  const data =
    type === "image" ? Object(source).data : /^(input_image|image_url)$/.test(String(type)) && (Object(url).url ?? url);
  return typeof data === "string" ? data : undefined;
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
  if (type === "url" || addresses.some(isRemote) || /^\s*https?:/i.test(String(file_data)))
    throw fetchRefused("an address");
  if (file_id || type === "item_reference" || (id && !type && !role))
    throw fetchRefused("something that it has stored");
}

function fetchRefused(what: string): RoslinError {
  return new RoslinError(
    "bad_input",
    `Roslin does not let an agent have the provider fetch ${what}. Send the content itself.`,
  );
}

/** Providers refuse an empty list of tools, and the choice of a tool that is not there. */
function withoutDanglingChoice(body: Json, removed: string[]): Json {
  const { tools, tool_choice: choice, parallel_tool_calls: _, ...rest } = body;
  if (Array.isArray(tools) && tools.length === 0) return rest;
  const { name, type } = Object(choice);
  const isGone = removed.some((each) => each === type || (name && each.startsWith(`${name}_`)));
  return isGone ? { ...body, tool_choice: undefined } : body;
}
