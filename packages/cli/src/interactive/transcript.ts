import { LEAD, type LogLine, sanitize } from "@roslin/client";
import type { Console } from "../console.ts";
import { LogPrinter } from "../render/log.ts";
import { wrapWords } from "../render/width.ts";

/** Log lines that the user has typed or seen already, or has no use for. */
const UNSHOWN = ["started", "listening", "answer"];

/** A chat as it appears: the lead's words as they come, its commands, and its children under their names. */
export class Transcript {
  /** The row of the lead's words that is still growing. */
  unfinished = "";
  private streamed = "";
  private readonly printer: LogPrinter;

  constructor(
    private readonly console: Console,
    private readonly isLive: boolean,
  ) {
    this.printer = new LogPrinter(console.err.colors, "brief", [], LEAD);
  }

  show(line: LogLine): void {
    const { clone, type, msg } = line;
    if (clone === LEAD && type === "words") {
      if (this.isLive) this.stream(msg, line.offset === 0);
    } else if (clone === LEAD && type === "text") {
      this.conclude(msg);
    } else if (!UNSHOWN.includes(type) && !line.cut && !(type === "question" && !line.to)) {
      if (clone === LEAD) this.endRow();
      this.console.err.print(...this.printer.lines(line));
    } else if (clone === LEAD) {
      this.endRow();
    }
  }

  /** Breaks `text` into rows at the terminal's width. */
  rows(text: string): string[] {
    return sanitize(text)
      .split("\n")
      .flatMap((line) => wrapWords(line, this.console.err.columns - 1));
  }

  private conclude(text: string): void {
    const { out } = this.console;
    if (!this.isLive || !out.isTerminal) this.console.result({ text }, () => [sanitize(text)]);
    if (!this.isLive) return;
    const start = this.streamed.trimEnd();
    if (text.startsWith(start)) this.stream(text.slice(this.streamed.length), false);
    else this.stream(text, true);
    this.endRow();
    this.streamed = "";
  }

  private stream(text: string, isNew: boolean): void {
    if (isNew) this.endRow();
    this.streamed = isNew ? text : this.streamed + text;
    const rows = this.rows(this.unfinished + text);
    this.unfinished = rows.pop() ?? "";
    this.console.err.print(...rows);
  }

  private endRow(): void {
    if (this.unfinished !== "") this.console.err.print(this.unfinished);
    this.unfinished = "";
  }
}
