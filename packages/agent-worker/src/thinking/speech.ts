import { spokenPart } from "@roslin/models";
import type { LogEntry, Redactor } from "@roslin/protocol";

const BATCH_MS = 60;

/** Logs a reply's words as they come: in batches, without thinking or markup, and never with part of a key. */
export class Speech {
  /** What has been logged of the current attempt. */
  said = "";
  private raw = "";
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly log: (entry: LogEntry) => void,
    private readonly redactor: Redactor,
  ) {}

  /** An attempt begins, whose words replace those of any before it. */
  begin(): void {
    this.end();
    this.raw = "";
    this.said = "";
  }

  add(text: string): void {
    this.raw += text;
    this.timer ??= setTimeout(() => this.flush(), BATCH_MS);
  }

  /** What is still held back is dropped: the whole text is logged once the reply is accepted. */
  end(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
  }

  private flush(): void {
    this.timer = undefined;
    const clean = this.redactor.stream().write(spokenPart(this.raw)).trimStart();
    const offset = clean.startsWith(this.said) ? this.said.length : 0;
    this.said = clean;
    if (clean.length > offset) this.log({ type: "words", msg: clean.slice(offset), fields: { offset } });
  }
}
