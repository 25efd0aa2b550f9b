import type { ToolDefinition } from "@roslin/protocol";
import { type Parameter, parametersOf } from "./text-calls.ts";

/** Enough for a sentence or two of reasoning, and too little to ramble in. */
const PREAMBLE_CHARS = 300;

/** A string may not hold "<|" unescaped. Special tokens are spelt so, and a model that wrote one would never stop. */
const VALUES = String.raw`
string ::= "\"" ("|" | "<"* character)* "<"* "\""
character ::= [^"\\<|\x00-\x1f] | "\\" (["\\/bfnrt] | "u" [0-9a-fA-F]{4})
number ::= "-"? ("0" | [1-9] [0-9]{0,8}) ("." [0-9]{1,4})?
boolean ::= "true" | "false"
array ::= "[" (value (", " value)*)? "]"
object ::= "{" (string ": " value (", " string ": " value)*)? "}"
strings ::= "[" string (", " string)* "]"
value ::= string | number | boolean | array | object | "null"`;
const RULES: Record<string, string> = {
  string: "string",
  number: "number",
  integer: "number",
  boolean: "boolean",
  array: "array",
  object: "object",
};

/** A grammar in llama.cpp's GBNF that allows a short preamble, and then exactly one valid call of one of `tools`. */
export function callGrammar(tools: ToolDefinition[]): string {
  const calls = tools.map((tool) => `${literal(`"${tool.name}", "arguments": {`)} ${members(parametersOf(tool))}`);
  return [
    `root ::= ([^<\\n]{1,${PREAMBLE_CHARS}} "\\n")? ${literal('<tool_call>\n{"name": ')} call ${literal("}}\n</tool_call>")}`,
    `call ::= ${calls.join(" | ")}`,
    VALUES,
  ].join("\n");
}

/** Required arguments come first. If there are none, any one may come first, or none at all. */
function members(parameters: Parameter[]): string {
  const member = ({ name, type, items }: Parameter) =>
    `${literal(`${JSON.stringify(name)}: `)} ${items === "string" ? "strings" : (RULES[type] ?? "value")}`;
  const optional = parameters.filter(({ isRequired }) => !isRequired).map(member);
  const required = parameters.filter(({ isRequired }) => isRequired).map(member);
  const then = (rest: string[]) => rest.map((each) => ` (", " ${each})?`).join("");
  if (required.length > 0) return required.join(' ", " ') + then(optional);
  const starts = optional.map((first, at) => first + then(optional.slice(at + 1)));
  return starts.length > 0 ? `(${starts.join(" | ")})?` : "";
}

function literal(text: string): string {
  return JSON.stringify(text);
}
