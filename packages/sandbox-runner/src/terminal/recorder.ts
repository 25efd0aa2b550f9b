import { stripVTControlCharacters } from "node:util";
import { type Frame, oneLine, type Redactor, settlesWithin, tailOf } from "@roslin/protocol";

const BATCH_MS = 100;
/** What one command may have recorded at once, and then for each second. Its last words are recorded in any case. */
const ALLOWANCE = { chars: 128 * 1024, charsPerMs: 2, last: 16 * 1024 };
/** With this many frames not yet stored, the broker is slow or away, and further ones are dropped. */
const MOST_UNSTORED = 32;

export interface Recording {
  write(text: string): void;
  close(): void;
}

/** Stores what one clone's terminals show, for people to look at later. It never makes a command wait. */
export class Recorder {
  private stored: Promise<unknown> = Promise.resolve();
  private unstored = 0;

  constructor(private readonly store: (frame: Frame) => Promise<void>) {}

  open(terminal: number, typed: string, redactor: Redactor): Recording {
    const command = oneLine(typed, 200);
    let [pending, skipped, allowance, sinceMs] = ["", 0, ALLOWANCE.chars, performance.now()];
    let timer: NodeJS.Timeout | undefined;
    let hasBegun = false;
    const cutTo = (chars: number) => {
      const kept = tailOf(pending, chars);
      [skipped, pending] = [skipped + pending.length - kept.length, kept];
    };
    const flush = (isLast: boolean) => {
      clearTimeout(timer);
      timer = undefined;
      allowance = Math.min(ALLOWANCE.chars, allowance + (performance.now() - sinceMs) * ALLOWANCE.charsPerMs);
      sinceMs = performance.now();
      if (pending.length > allowance && !isLast && allowance < ALLOWANCE.last / 4) {
        timer = setTimeout(flush, BATCH_MS, false).unref();
        return;
      }
      cutTo(Math.floor(Math.max(allowance, isLast ? ALLOWANCE.last : 0)));
      allowance -= pending.length;
      const gap = skipped > 0 ? `\x1b[0m\r\n[${skipped} characters were not recorded]\r\n` : "";
      if (pending !== "" || !hasBegun) this.send({ terminal, command, text: gap + masked(pending, redactor) });
      [pending, skipped, hasBegun] = ["", 0, true];
    };
    timer = setTimeout(flush, BATCH_MS, false).unref();
    return {
      write(text) {
        pending += text;
        if (pending.length > 2 * ALLOWANCE.chars) cutTo(ALLOWANCE.chars);
        timer ??= setTimeout(flush, BATCH_MS, false).unref();
      },
      close: () => flush(true),
    };
  }

  async drained(): Promise<void> {
    await settlesWithin(this.stored, 2000);
  }

  private send(frame: Frame): void {
    if (this.unstored >= MOST_UNSTORED) return;
    this.unstored += 1;
    this.stored = this.stored
      .then(() => this.store(frame))
      .catch(() => {})
      .then(() => this.unstored--);
  }
}

/** Colour codes can lie within a secret, as `grep --color` puts them. Such text is recorded without its colours. */
function masked(text: string, redactor: Redactor): string {
  const plain = text.includes("\x1b") ? stripVTControlCharacters(text) : text;
  return redactor.text(plain) === plain ? text : redactor.text(plain);
}
