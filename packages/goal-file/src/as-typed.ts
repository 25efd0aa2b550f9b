import { isScalar, parseDocument } from "yaml";
import { keysWhere } from "./keys.ts";
import type { Problems } from "./problems.ts";

export const SHELL_KEYS = keysWhere(({ text }) => text === "shell");
const TEXT_KEYS = [...keysWhere(({ text }) => text), "ai_name", "ai_goals", "ai_role"];
/** The keys that make an item of `commands` a structured step. */
export const STEP_KEYS = ["write", "edit", "clone", "wait", "handover"];
const SINGLE_KEYS = ["goal", "judge", "role", "ai_name"];
const STEP = new RegExp(`^(\\{ *)?(${STEP_KEYS.join("|")}): `);

const ENTRY = /^( *)(?:(-)|([\w.-]+|"[^"]*"|'[^']*') *:)(?:[ \t]+(.*?))?[ \t]*$/;
const SHELL_TEST = /^\[\[? +(?:! |-[a-zA-Z] |.* (?:==?|!=|=~|-(?:eq|ne|lt|le|gt|ge|nt|ot)) ).* ?\]/;
/** A block scalar's header, an alias or an anchor. These are meant as YAML, so they are never quoted. */
const YAML_SYNTAX = /^(?:[|>][-+\d]*(?:\s+#.*)?$|\*[\w-]+(?:\s+#.*)?$|&[\w-]+(?:\s|$)|!!str )/;
const MAX_LINE_CHARS = 10_000;

/**
 * Goals and commands often contain what YAML reads as syntax: `Step one: build`, `! grep`, `[ -s f ]`. This puts quotes
 * around each one-line value that YAML would misread. Every line keeps its number, and every value its column.
 */
export function quoteAsTyped(text: string, problems: Problems): string {
  const lines = text.split("\n");
  const keys: { indent: number; name: string }[] = [];
  let valueIndent = Infinity;
  return lines
    .map((line, at) => {
      const indent = line.search(/\S/);
      if (indent < 0 || indent > valueIndent || line[indent] === "#") return line;
      const [, , dash, name, value = ""] = (line.length <= MAX_LINE_CHARS && ENTRY.exec(line)) || [];
      valueIndent = dash || name ? (/^(&\S+)?\s*(#.*)?$/.test(value) ? Infinity : indent) : indent;
      // A list may be indented as far as its key.
      while ((keys.at(-1)?.indent ?? -1) >= (dash ? indent + 1 : indent)) keys.pop();
      if (name) keys.push({ indent, name });

      const path = keys.map((entry) => entry.name);
      const key = name && path.length === 2 && path[0] === "clones" && !/^[{[]/.test(value) ? "goal" : textKey(path);
      if (!key || !value || /^#\D/.test(value) || (!dash && !name) || (dash && key === "commands" && STEP.test(value)))
        return line;
      const column = line.trimEnd().length - value.length;
      const meant = withoutComment(value, SHELL_KEYS.includes(key));
      if (/^\s*# \d/.test(value.slice(meant.length)) && !SHELL_KEYS.includes(key) && !/^["'[|>]/.test(value)) {
        const position = { line: at + 1, column: column + value.indexOf("#", meant.length) + 1 };
        problems.warn(position, `YAML cut this ${key} at "#". To keep the rest, put the whole text in quotes.`);
      }
      const mayBeList = !dash && !SINGLE_KEYS.includes(key);
      if (!meant || continues(lines, at, indent) || !isMisread(value, meant, mayBeList)) return line;
      return line.slice(0, column) + JSON.stringify(meant);
    })
    .join("\n");
}

/** The key, if `path` leads to the text of the lead, a clone or a template. */
export function textKey(path: readonly (string | number)[]): string | undefined {
  if (path.join(".") === "workspace.check") return "check";
  const own = path.slice(path[0] === "clones" ? 2 : 0);
  if (own.join(".") === "race.judge") return "judge";
  const [key, ...rest] = own.slice(own[0] === "template" ? 1 : 0);
  return TEXT_KEYS.find((name) => name === key && rest.every((step) => typeof step === "number"));
}

function continues(lines: string[], at: number, indent: number): boolean {
  for (let next = at + 1; next < lines.length; next++) {
    const found = (lines[next] ?? "").search(/\S/);
    if (found >= 0 && lines[next]?.[found] !== "#") return found > indent;
  }
  return false;
}

/** Unlike YAML, this keeps a "#" that is between quotes in a command, or that has no space after it in prose (#12). */
function withoutComment(value: string, isShell: boolean): string {
  const pieces = isShell ? /\\.|"(?:\\.|[^"\\])*"|'[^']*'|(?:^|\s)#/g : /(?:^|\s)#(?=#*(\s|$))/g;
  const comment = [...value.matchAll(pieces)].find(([piece]) => piece.trim() === "#");
  return value.slice(0, comment?.index).trimEnd();
}

function isMisread(value: string, meant: string, mayBeList: boolean): boolean {
  if (YAML_SYNTAX.test(value)) return false;
  if (value.startsWith("[") && mayBeList) return SHELL_TEST.test(value);
  const document = parseDocument(`key: ${value}`, { schema: "failsafe" });
  const node = document.get("key", true);
  // An unclosed quote is left for YAML to report.
  if (/^["']/.test(value)) return document.errors.length > 0 && value.includes(value.charAt(0), 1);
  return document.errors.length > 0 || !isScalar(node) || node.value !== meant;
}
