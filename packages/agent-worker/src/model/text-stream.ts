import type { Redactor } from "@roslin/base";
import { visibleText } from "@roslin/models";

const BATCH_MS = 60;
/** Each batch parses the whole reply again, so the delay between batches grows with the reply. */
const CHARS_PER_MS = 50;

/** Publishes a reply's text as it arrives: in batches, without reasoning or markup, and never with part of a key. */
export class TextStream {
  /** The text of the current attempt that has been published so far. */
  published = "";
  private raw = "";
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly redactor: Redactor,
    private readonly publish: (text: string, offset: number) => void,
  ) {}

  /** Begins a new attempt, whose text replaces that of the one before. */
  restart(): void {
    this.stop();
    this.raw = "";
    this.published = "";
  }

  add(text: string): void {
    this.raw += text;
    this.timer ??= setTimeout(() => this.flush(), BATCH_MS + this.raw.length / CHARS_PER_MS);
  }

  /** Drops the pending batch. The whole text is logged once the clone accepts the reply. */
  stop(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
  }

  private flush(): void {
    this.timer = undefined;
    const text = this.redactor.stream().write(visibleText(this.raw)).trimStart();
    const offset = text.startsWith(this.published) ? this.published.length : 0;
    this.published = text;
    if (text.length > offset) this.publish(text.slice(offset), offset);
  }
}
