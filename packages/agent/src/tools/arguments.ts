import { isObject, nearest, parsedOrText } from "@roslin/base";

type Input = Record<string, unknown>;

/** As much of a JSON Schema as is needed to read a call. */
export interface Schema {
  type?: unknown;
  description?: string;
  properties?: Record<string, Schema>;
  items?: Schema;
  additionalProperties?: unknown;
}

export interface UnknownArgument {
  /** Its path in the call, such as `edits.old_string`. */
  given: string;
  /** The argument that was probably meant. */
  meant: string | undefined;
  isEmpty: boolean;
}

/** What other agents' tools call each argument, in lower case and without separators. */
const OTHER_NAMES: Record<string, string> = {
  path: "file filepath filename targetfile absolutepath relativepath",
  line: "offset start startline fromline firstline linenumber",
  lines: "limit count length numlines maxlines linecount end endline toline lastline range viewrange",
  column: "col char",
  content: "contents text filetext data body code",
  old: "oldstring oldstr oldtext search find before",
  new: "newstring newstr newtext replace replacement after",
  all: "replaceall global allowmultiple expectedreplacements",
  edits: "changes replacements",
  command: "cmd script code",
  wait: "timeout timeoutms timeoutseconds yieldtimems seconds background isbackground runinbackground",
  seconds: "timeout duration wait",
  id: "job jobid pid bashid shellid sessionid taskid",
  input: "stdin chars keys text command",
  goal: "prompt task instructions description",
  text: "message content question",
  to: "recipient target",
  for: "names clones ids",
  query: "q search",
  url: "uri link",
  result: "summary message answer output text",
  failed: "success status",
};

/** A schema with any of these may take more arguments than its `properties` list. */
const OPEN_KEYWORDS = ["patternProperties", "anyOf", "oneOf", "allOf", "$ref", "if", "dependentSchemas"];

/** The arguments that a schema does not list, also in the objects of a list. Each is reported once. */
export function unknownArguments(given: Input, schema: Schema, prefix = ""): UnknownArgument[] {
  const properties = schema.properties ?? {};
  const known = Object.keys(properties);
  if (known.length === 0 || schema.additionalProperties || OPEN_KEYWORDS.some((word) => word in schema)) return [];
  const all = Object.entries(given).flatMap(([name, value]): UnknownArgument[] => {
    if (!known.includes(name)) return [{ given: prefix + name, meant: meantBy(name, known), isEmpty: isEmpty(value) }];
    const items = properties[name]?.items;
    const list = items ? coerce(value, { type: "array", items: { type: items.type } }) : null;
    if (!items || !Array.isArray(list)) return [];
    return list.filter(isObject).flatMap((item) => unknownArguments(item, items, `${prefix}${name}.`));
  });
  return [...new Map(all.map((each) => [`${each.isEmpty} ${each.given}`, each])).values()];
}

function meantBy(name: string, known: string[]): string | undefined {
  const word = name.toLowerCase().replace(/[-_ ]/g, "");
  const isOtherName = (each: string) =>
    Object.hasOwn(OTHER_NAMES, each) && OTHER_NAMES[each]?.split(" ").includes(word);
  return known.find(isOtherName) ?? nearest(name, known);
}

/**
 * Models send null for "not given", quote or unquote scalars freely, and send a list as its JSON or as its only item.
 * What they mean is clear, so it is accepted. An object keeps only the properties that its schema lists.
 */
export function coerce(value: unknown, { type, properties, items }: Schema): unknown {
  if (value === null) return undefined;
  if (type === "string") return typeof value === "number" || typeof value === "boolean" ? String(value) : value;
  if (value === "" || value === undefined) return undefined;
  if (type === "array") {
    const list = typeof value === "string" && items?.type === "object" ? parsedOrText(value) : value;
    return [list].flat().map((item) => coerce(item, items ?? {}) ?? item);
  }
  if (properties && isObject(value))
    return Object.fromEntries(Object.entries(properties).map(([name, each]) => [name, coerce(value[name], each)]));
  if (typeof value !== "string") return value;
  if (type === "number") return Number(value);
  return type === "boolean" && /^(true|false)$/i.test(value) ? /^t/i.test(value) : value;
}

function isEmpty(value: unknown): boolean {
  return value === null || value === "" || (typeof value === "object" && Object.keys(value).length === 0);
}
