import {
  type Alias,
  type Document,
  isAlias,
  isMap,
  isScalar,
  isSeq,
  LineCounter,
  type Node,
  type ParsedNode,
  parse,
  parseDocument,
  visit,
  type YAMLError,
  type YAMLMap,
} from "yaml";
import { quoteAsTyped, SHELL_KEYS, STEP_KEYS, textKey } from "./as-typed.ts";
import { type Path, type Position, Problems } from "./problems.ts";

const MAX_DEPTH = 20;
const MAX_VALUES = 200_000;

const SYNTAX_FIXES: Record<string, string> = {
  TAB_AS_INDENT: "YAML does not allow tabs here. Indent with spaces.",
  MULTIPLE_DOCS: 'A goal file holds one document. Remove this "---" and what follows it, or join the two.',
  BLOCK_AS_IMPLICIT_KEY: 'This value has ": " in it, or the line below is indented too far. Put the text in quotes.',
  MULTILINE_IMPLICIT_KEY: 'This is not "key: value". Check for a missing colon or a missing space after it.',
  RESOURCE_EXHAUSTION: `This is nested deeper than the limit of ${MAX_DEPTH} levels.`,
};
const HASH_AFTER = /[ \t]*#+[^\s#]|[ \t]*\n[ \t]*#\d/y;
const FENCE_FIX = "This is a Markdown code fence. Remove the lines that begin with ```.";
const GENERAL_FIX = 'Check the indentation, and put quotes around text that holds ": ", brackets or braces.';

/** A YAML file as plain data in which every scalar is the text that was typed, and the position of each value. */
export class GoalDocument {
  readonly problems: Problems;
  readonly value: unknown;
  private readonly offsets = new Map<string, { key?: number; value?: number }>();
  private readonly lineCounter = new LineCounter();
  private readonly source: string;
  private readonly aliasTargets = new Map<Alias, Node | undefined>();
  private valueCount = 0;

  constructor(file: string, text: string) {
    this.problems = new Problems(file, text);
    this.refuseDeepNesting(text);
    this.source = quoteAsTyped(withPlainIndentation(text), this.problems);
    const options = { schema: "failsafe", uniqueKeys: false, prettyErrors: false, lineCounter: this.lineCounter };
    const yaml = parseDocument(this.source, options);
    // Later errors are mostly consequences of the first.
    const [first] = yaml.errors.sort((a, b) => a.pos[0] - b.pos[0]);
    const isFenced = first && this.source.startsWith("```", first.pos[0]);
    if (first) this.problems.error(this.positionAt(first.pos[0]), isFenced ? FENCE_FIX : explain(first));
    this.problems.throwIfAny();
    this.resolveAliases(yaml);
    this.value = this.convert(yaml.contents, []);
    this.problems.throwIfAny();
  }

  /** Reports an error at the value or key of `path`. If the file lacks that, it uses the nearest parent's key. */
  error(path: Path, message: string, part: "key" | "value" = "value"): void {
    for (let length = path.length; length >= 0; length--) {
      const found = this.offsets.get(JSON.stringify(path.slice(0, length)));
      const offset = length === path.length && part === "value" ? (found?.value ?? found?.key) : found?.key;
      if (offset === undefined && length > 0) continue;
      this.problems.error(this.positionAt(offset ?? 0), message);
      return;
    }
  }

  warn(path: Path, message: string): void {
    this.problems.warn(this.positionAt(this.offsets.get(JSON.stringify(path))?.key ?? 0), message);
  }

  /** The parser recurses, and would spend seconds on a megabyte of brackets before it overflowed. */
  private refuseDeepNesting(text: string): void {
    const found = /(?:[[{]\s*(?:\w+:\s*)?){200}|(?:[-?] ){200}/.exec(text);
    if (!found) return;
    const before = text.slice(0, found.index).split("\n");
    const position = { line: before.length, column: (before.at(-1)?.length ?? 0) + 1 };
    this.problems.error(position, SYNTAX_FIXES.RESOURCE_EXHAUSTION ?? "");
    this.problems.throwIfAny();
  }

  /** Finds each alias's anchor in one pass. The library's `resolve` walks the whole document for each. */
  private resolveAliases(yaml: Document.Parsed): void {
    const anchors = new Map<string, Node>();
    visit(yaml, {
      Value: (_key, node) => void (node.anchor && anchors.set(node.anchor, node)),
      Alias: (_key, alias, ancestors) => {
        const target = anchors.get(alias.source);
        this.aliasTargets.set(alias, target);
        if (!target || !ancestors.includes(target)) return;
        const message = `"*${alias.source}" is inside the value that it names. Remove it, or name another anchor.`;
        this.problems.error(this.positionAt(alias.range?.[0] ?? 0), message);
      },
    });
    this.problems.throwIfAny();
  }

  private convert(node: ParsedNode | null, path: Path): unknown {
    if (node === null) return undefined;
    this.recordOffsets(path, { value: node.range[0] });
    if (path.length > MAX_DEPTH || ++this.valueCount > MAX_VALUES) {
      const limits = `${MAX_DEPTH} levels of nesting and ${MAX_VALUES} values, with aliases expanded`;
      this.problems.error(this.positionAt(node.range[0]), `This goes past the limits of a goal file: ${limits}.`);
      this.problems.throwIfAny();
    }
    if (isAlias(node)) {
      const target = this.aliasTargets.get(node) as ParsedNode | undefined;
      if (!target) this.error(path, `No anchor is named "${node.source}". If this is text, put it in quotes.`);
      return this.convert(target ?? null, path);
    }
    const inTextList = textKey(path) !== undefined && typeof path.at(-1) === "number";
    if (inTextList && (!isScalar(node) || node.tag === "!") && !isStep(node, path)) return this.asTyped(node);
    if (isMap(node)) return this.convertMap(node, path);
    if (isSeq(node)) return node.items.map((item, at) => this.convert(item as ParsedNode, [...path, at]));
    const text = String(node.value ?? "");
    if (node.type !== "PLAIN") return text;
    this.refuseAmbiguousComment(node, path);
    // A model's `params` go to its provider, for which 0.2 and "0.2" differ.
    if (path.includes("params") && path[0] !== "vars") return parse(text);
    if (isInSchema(path)) return path.includes("type") && text === "null" ? text : parse(text);
    return /^(|~|null|Null|NULL)$/.test(text) ? undefined : text;
  }

  /** `#12` after a text may be part of it or a comment. Unless `quoteAsTyped` has quoted it, the user must choose. */
  private refuseAmbiguousComment({ range: [, end] }: ParsedNode, path: Path): void {
    if (!isProse(path)) return;
    HASH_AFTER.lastIndex = end;
    const [found] = HASH_AFTER.exec(this.source) ?? [];
    if (found === undefined) return;
    const position = this.positionAt(end + found.indexOf("#"));
    const key = this.positionAt(this.offsets.get(JSON.stringify(path))?.key ?? end);
    // On a line of its own, it can continue the text only if it is indented past the key.
    if (found.includes("\n") && position.column <= key.column) return;
    const fix = 'Put the whole text in quotes, or if this is a comment, a space after the "#".';
    this.problems.error(position, `YAML would cut the text at this "#". ${fix}`);
  }

  /** The source text of a list item that should be text, but that YAML parsed as a structure. */
  private asTyped(node: ParsedNode): string {
    const start = node.tag === "!" ? this.source.lastIndexOf("!", node.range[0] - 1) : node.range[0];
    return this.source
      .slice(start, node.range[1])
      .trim()
      .replace(/\s*\n\s*/g, " ");
  }

  private convertMap(node: YAMLMap.Parsed, path: Path): Record<string, unknown> {
    const entries = new Map<string, unknown>();
    const offsets = new Map<string, number>();
    const inherited: object[] = [];
    for (const pair of node.items) {
      const offset = pair.key?.range[0] ?? node.range[0];
      const key = isScalar(pair.key) ? String(pair.key.value) : "";
      const earlier = offsets.get(key);
      if (key === "" || key === "__proto__") {
        this.problems.error(this.positionAt(offset), "This cannot be a key. If it is text, put it in quotes.");
      } else if (key === "<<") {
        inherited.push(...[this.convert(pair.value, path)].flat().map((value) => Object(value)));
      } else if (earlier !== undefined) {
        const message = `"${key}" is already set on line ${this.positionAt(earlier).line}. Remove or rename one of them.`;
        this.problems.error(this.positionAt(offset), message);
      } else {
        offsets.set(key, offset);
        this.recordOffsets([...path, key], { key: offset });
        entries.set(key, this.convert(pair.value, [...path, key]));
      }
    }
    return Object.assign({}, ...inherited.reverse(), Object.fromEntries(entries));
  }

  private recordOffsets(path: Path, offsets: { key?: number; value?: number }): void {
    const id = JSON.stringify(path);
    this.offsets.set(id, { ...this.offsets.get(id), ...offsets });
  }

  private positionAt(offset: number): Position {
    const { line, col } = this.lineCounter.linePos(offset);
    return { line, column: col };
  }
}

/** Whether a map in `commands` is a structured step, and not a command that contains a colon. */
function isStep(node: ParsedNode, path: Path): boolean {
  return textKey(path) === "commands" && isMap(node) && STEP_KEYS.some((key) => node.has(key));
}

/** Whether a value here is free text, as opposed to a name, a number or a command. */
function isProse(path: Path): boolean {
  const keys = path.filter((step) => typeof step === "string");
  const key = textKey(path);
  if (key !== undefined) return !SHELL_KEYS.includes(key);
  const isInItem = path[2] === "each" && path.some((step) => typeof step === "number");
  const isNamed = isInItem || ["vars", "env", "headers"].includes(keys.at(-2) ?? "");
  return (
    isNamed ||
    /^(each|items|item|content|old|new|handover|args|description|const|enum|pattern)$/.test(keys.at(-1) ?? "")
  );
}

function isInSchema(path: Path): boolean {
  const at = path.indexOf("schema");
  return path[at - 1] === "result" && at < path.length - 1;
}

/** Text copied from a web page is often indented with no-break spaces. */
function withPlainIndentation(text: string): string {
  return text.replace(/^[ \u00a0]*(?:(?:-|[\w.-]+:)\u00a0)?/gm, (start) => start.replaceAll("\u00a0", " "));
}

function explain(error: YAMLError): string {
  return SYNTAX_FIXES[error.code] ?? `${error.message.replace(/\.?$/, ".")} ${GENERAL_FIX}`;
}
