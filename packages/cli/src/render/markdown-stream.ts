import { sanitize } from "@roslin/client";
import type { Token } from "marked";
import type { Output } from "../console.ts";
import { MarkdownPainter } from "./markdown.ts";

/** In a code block, these may still change: its last line, and the rule under it. */
const OPEN_CODE_ROWS = 2;

type Terminal = Pick<Output, "colors" | "columns">;

/**
 * Renders Markdown that comes in chunks. A row is returned once no later text can change it. Until then it is in
 * `preview`, for a part of the screen that is redrawn.
 */
export class MarkdownStream {
  preview: string[] = [];
  private readonly painter: MarkdownPainter;
  /** The text from the start of the last block. */
  private source = "";
  private isFirstBlock = true;
  /** How many rows of `source` have been returned. */
  private returned = 0;

  /** The lexer is loaded only here, so that other commands do not wait for it. */
  static async open(terminal: Terminal): Promise<MarkdownStream> {
    const { Lexer } = await import("marked");
    return new MarkdownStream((text) => Lexer.lex(text), terminal);
  }

  private constructor(
    private readonly lex: (text: string) => Token[],
    private readonly terminal: Terminal,
  ) {
    this.painter = new MarkdownPainter(terminal.colors);
  }

  write(chunk: string): string[] {
    this.source += sanitize(chunk);
    const tokens = unlessTooDeep(() => this.lex(this.source)) ?? [{ type: "plain", raw: this.source }];
    const blocks = tokens.filter(({ type }) => type !== "space");
    const finished = this.finishAllButLast(blocks);
    const rows = this.paint(blocks);
    const [only] = blocks;
    const isFlowing = blocks.length === 1 && only?.type === "code" && only.text.includes("\n");
    const settled = isFlowing ? rows.slice(this.returned, -OPEN_CODE_ROWS) : [];
    this.returned += settled.length;
    this.preview = rows.slice(this.returned);
    return [...finished, ...settled];
  }

  /** Returns the remaining rows. What is written next begins another text. */
  end(): string[] {
    const rows = this.preview;
    [this.preview, this.source, this.isFirstBlock, this.returned] = [[], "", true, 0];
    return rows;
  }

  /** Removes the finished blocks from `blocks` and from the source, and returns their rows. */
  private finishAllButLast(blocks: Token[]): string[] {
    // The lexer's `raw` is not always a part of the source. Then the blocks are finished with a later one.
    const lastStart = blocks.length > 1 ? this.source.lastIndexOf(blocks.at(-1)?.raw.trimEnd() ?? "") : -1;
    if (lastStart < 0) return [];
    const rows = this.paint(blocks.splice(0, blocks.length - 1)).slice(this.returned);
    [this.source, this.isFirstBlock, this.returned] = [this.source.slice(lastStart), false, 0];
    return rows;
  }

  private paint(blocks: Token[]): string[] {
    const rows =
      unlessTooDeep(() => this.painter.blocks(blocks, this.terminal.columns - 1)) ??
      blocks.flatMap(({ raw }) => raw.split("\n"));
    return this.isFirstBlock ? rows : ["", ...rows];
  }
}

/** A model that repeats ">" or "*" can nest text deeply enough to overflow the stack. That text is shown as it is. */
function unlessTooDeep<T>(work: () => T): T | null {
  try {
    return work();
  } catch (error) {
    if (error instanceof RangeError) return null;
    throw error;
  }
}
