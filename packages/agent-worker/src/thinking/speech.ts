import type { Redactor } from "@roslin/base";
import { spokenPart } from "@roslin/models";

const BATCH_MS = 60;
/** Each batch reads the whole reply again, so a long one has fewer. */
const CHARS_A_MS = 50;

/** Passes on a reply's words as they come: in batches, without thinking or markup, and never with part of a key. */
export class Speech {
  /** What has been passed on of the current attempt. */
  said = "";
  private raw = "";
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly redactor: Redactor,
    private readonly say: (text: string, offset: number) => void,
  ) {}

  /** An attempt begins, whose words replace those of any before it. */
  begin(): void {
    this.end();
    this.raw = "";
    this.said = "";
  }

  add(text: string): void {
    this.raw += text;
    this.timer ??= setTimeout(() => this.flush(), BATCH_MS + this.raw.length / CHARS_A_MS);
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
    if (clean.length > offset) this.say(clean.slice(offset), offset);
  }
}
