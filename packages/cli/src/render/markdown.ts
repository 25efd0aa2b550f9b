import { sanitize } from "@roslin/client";
import type { MarkedToken, Token, Tokens } from "marked";
import type { Colors } from "../console.ts";
import { grid } from "./grid.ts";
import { wrapWords } from "./width.ts";

/** Deeply nested text overflows the terminal, rather than getting a row for each word. */
const LEAST_WIDTH = 20;
const RULE_WIDTH = 40;

/** Turns Markdown's tokens into rows for a terminal. Their text is sanitised, and HTML stays text. */
export class MarkdownPainter {
  constructor(private readonly colors: Colors) {}

  /** The blocks, with an empty row between them unless they are `isTight`. */
  blocks(tokens: Token[], width: number, isTight = false): string[] {
    return separate(
      tokens.map((token) => this.block(token as MarkedToken, Math.max(LEAST_WIDTH, width))),
      isTight,
    );
  }

  private block(token: MarkedToken, width: number): string[] {
    const { bold, cyan, dim, underline } = this.colors;
    switch (token.type) {
      case "space":
      case "checkbox":
        return [];
      case "heading": {
        const text = this.inline(token.tokens);
        return paragraph(bold(token.depth === 1 ? underline(text) : text), width);
      }
      case "code": {
        const lines = sanitize(token.text).split("\n");
        return [
          dim(`─── ${sanitize(token.lang ?? "")}`.trimEnd()),
          ...lines.map((line) => line && cyan(line)),
          dim("───"),
        ];
      }
      case "blockquote":
        return this.blocks(token.tokens, width - 2).map((row) => `${dim("│")} ${row}`);
      case "list":
        return this.list(token, width);
      case "table": {
        const head = token.header.map(({ tokens }) => bold(this.inline(tokens)));
        const body = token.rows.map((cells) => cells.map(({ tokens }) => this.inline(tokens)));
        return grid(head, body, token.align, width, this.colors);
      }
      case "hr":
        return [dim("─".repeat(Math.min(width, RULE_WIDTH)))];
      case "paragraph":
      case "text":
        return paragraph(this.inline(token.tokens ?? [token]), width);
      default:
        return paragraph(sanitize(token.raw).trimEnd(), width);
    }
  }

  private list({ items, ordered, start, loose }: Tokens.List, width: number): string[] {
    const rows = items.map(({ tokens, task, checked }, at) => {
      const bullet = ordered ? `${Number(start) + at}. ` : "• ";
      const mark = task ? `${bullet}[${checked ? "x" : " "}] ` : bullet;
      const [first = "", ...rest] = this.blocks(tokens, width - mark.length, !loose);
      return [mark + first, ...rest.map((row) => row && " ".repeat(mark.length) + row)];
    });
    return separate(rows, !loose);
  }

  private inline(tokens: Token[]): string {
    return tokens.map((token) => this.span(token as MarkedToken)).join("");
  }

  /** With no colours, code and deleted text keep their marks, since their meaning depends on them. */
  private span(token: MarkedToken): string {
    const { bold, cyan, dim, italic, strikethrough, underline, isColorSupported } = this.colors;
    switch (token.type) {
      case "strong":
        return bold(this.inline(token.tokens));
      case "em":
        return italic(this.inline(token.tokens));
      case "del":
        return isColorSupported ? strikethrough(this.inline(token.tokens)) : sanitize(token.raw);
      case "codespan":
        return isColorSupported ? cyan(sanitize(token.text)) : sanitize(token.raw);
      case "link":
      case "image": {
        const label = underline(this.inline(token.tokens));
        const isBare = !/^!?\[/.test(token.raw) || token.text === token.href;
        return isBare ? label : `${label} ${dim(`(${sanitize(token.href)})`)}`;
      }
      case "br":
        return "\n";
      case "checkbox":
        return "";
      case "text":
      case "escape":
        return sanitize(token.text);
      default:
        return sanitize(token.raw);
    }
  }
}

function paragraph(text: string, width: number): string[] {
  return text.split("\n").flatMap((line) => wrapWords(line, width));
}

function separate(blocks: string[][], isTight: boolean): string[] {
  return blocks.filter((rows) => rows.length > 0).flatMap((rows, at) => (at === 0 || isTight ? rows : ["", ...rows]));
}
