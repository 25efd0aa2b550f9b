import { isDeepStrictEqual } from "node:util";
import { type CallToolResult, type Client, type ContentBlock, isSpecType } from "@modelcontextprotocol/client";
import { clip, mapStrings, parsedOrText } from "@roslin/base";
import type { ResultPart } from "@roslin/protocol";
import { isText } from "@roslin/system";
import { interceptResults } from "./intercept.ts";

/** Each string in a part that is not understood is clipped to this. A long one is most likely base64. */
const ODD_STRING_CHARS = 2000;

/** Turns a part that the SDK would refuse into its JSON, so that it does not cost the rest of the result. */
export function tolerateOddParts(client: Client): void {
  interceptResults(client, (result) => {
    if (!Array.isArray(result.content)) return result;
    const content = result.content.map(withoutNulls).map((block) => {
      if (isSpecType.ContentBlock(block)) return block;
      return { type: "text", text: JSON.stringify(mapStrings(block, (text) => clip(text, ODD_STRING_CHARS))) };
    });
    return withoutNulls({ ...result, content });
  });
}

/** All of a result, in order. `structuredContent` comes last, unless it only repeats the rest, as it usually does. */
export function partsOf({ content = [], structuredContent }: CallToolResult): ResultPart[] {
  const parts = content.map(partOf);
  if (structuredContent === undefined || repeats(structuredContent, content)) return parts;
  const files = content.flatMap(base64In);
  const rest = mapStrings(structuredContent, (text) => (files.includes(text) ? clip(text, 20) : text));
  return [...parts, { type: "text", text: JSON.stringify(rest) }];
}

function partOf(block: ContentBlock): ResultPart {
  if (block.type === "text") return { type: "text", text: block.text };
  if (block.type === "resource_link") {
    const { uri, name, description, mimeType } = block;
    return { type: "link", uri, name, description, mimeType };
  }
  if (block.type !== "resource") return { type: "file", mimeType: block.mimeType, data: block.data };
  const { resource } = block;
  const { uri, mimeType } = resource;
  if ("text" in resource) return { type: "text", uri, text: resource.text };
  const bytes = Buffer.from(resource.blob, "base64");
  return isText(bytes)
    ? { type: "text", uri, text: bytes.toString() }
    : { type: "file", uri, mimeType, data: resource.blob };
}

function base64In(block: ContentBlock): string[] {
  if (block.type === "resource") return "blob" in block.resource ? [block.resource.blob] : [];
  return "data" in block ? [block.data] : [];
}

/** Servers repeat their content as it is or as parsed JSON, and often wrap it in an object of one key. */
function repeats(structured: unknown, content: ContentBlock[]): boolean {
  if (content.length === 0) return false;
  const texts = content.flatMap((block) => (block.type === "text" ? [block.text] : []));
  const values = texts.map(parsedOrText);
  const said = [content, ...content, texts, ...texts, values, ...values];
  const fields = typeof structured === "object" ? Object.values(structured ?? {}) : [];
  const forms = fields.length === 1 ? [structured, ...fields] : [structured];
  return forms.some((form) => said.some((each) => isDeepStrictEqual(each, form)));
}

function withoutNulls<T>(value: T): T {
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(Object.entries(value).filter(([, field]) => field !== null)) as T;
}
