import { LEAD, type LogLine, sanitize, typedPart } from "@roslin/client";
import type { Console } from "../console.ts";
import { LogPrinter } from "../render/log.ts";
import type { MarkdownStream } from "../render/markdown-stream.ts";
import { wrapWords } from "../render/width.ts";

/** Log lines that the user has typed or seen already, or has no use for. */
const UNSHOWN = ["started", "listening", "answer"];

/** A chat as it appears: the lead's words as they come, its commands, and its children under their names. */
export class Transcript {
  private streamed = "";
  private readonly printer: LogPrinter;

  /** With no `markdown`, replies are not streamed, and are printed as they were written. */
  constructor(
    private readonly console: Console,
    private readonly markdown: MarkdownStream | null,
  ) {
    this.printer = new LogPrinter(console.err.colors, "brief", [], LEAD);
  }

  /** The rows of the lead's words that may still change. */
  get unfinished(): string[] {
    return this.markdown?.preview ?? [];
  }

  show(line: LogLine): void {
    const { clone, type, msg } = line;
    if (clone === LEAD && type === "words") {
      this.stream(msg, line.offset === 0);
    } else if (clone === LEAD && type === "text") {
      this.conclude(msg);
    } else {
      if (clone === LEAD) this.flush();
      const isShown = !UNSHOWN.includes(type) && !line.cut && !(type === "question" && !line.to);
      if (isShown)
        this.console.err.print(...this.printer.lines(type === "mail" ? { ...line, msg: typedPart(msg) } : line));
    }
  }

  /** Shows a message or a reply from an earlier time that the chat was open. */
  recap({ type, msg }: LogLine): void {
    const { err } = this.console;
    const rows =
      type === "text" && this.markdown
        ? [...this.markdown.write(msg), ...this.markdown.end()]
        : wrapWords(`› ${sanitize(typedPart(msg))}`, err.columns - 1);
    err.print(...rows.map(err.colors.dim));
  }

  private conclude(text: string): void {
    if (!this.markdown || !this.console.out.isTerminal) this.console.result({ text }, () => [sanitize(text)]);
    if (text.startsWith(this.streamed.trimEnd())) this.stream(text.slice(this.streamed.length), false);
    else this.stream(text, true);
    this.flush();
    this.streamed = "";
  }

  private stream(text: string, isNew: boolean): void {
    if (!this.markdown) return;
    if (isNew) this.flush();
    this.streamed = isNew ? text : this.streamed + text;
    this.console.err.print(...this.markdown.write(text));
  }

  private flush(): void {
    this.console.err.print(...(this.markdown?.end() ?? []));
  }
}
