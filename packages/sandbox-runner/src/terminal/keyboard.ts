import { type Redactor, Serial, sleep } from "@roslin/base";

/** A shorter answer is a word such as "yes", and masking it would mangle ordinary output. */
const SHORTEST_MASKED = 4;
const ECHO = { polls: 10, everyMs: 10 };
const KEYS = /\p{Cc}[[O][\d;]*[A-Z~]|\r\n|\p{Cc}|\P{Cc}+/gu;
const ESCAPE = "\x1b";

/** What the model is shown in place of a line that a user typed. */
const TYPED = "[typed by the user]";

interface KeyboardTarget {
  type(keys: string): void;
  /** Adds to the output that the model will read. */
  note(text: string): void;
  /** `own` redacts this command's output, and `later` that of the clone's later commands. */
  redactors: { own: Redactor; later: Redactor };
}

/** Passes a user's keystrokes to one command. The model is not shown their echo, and each line counts as a secret. */
export class Keyboard {
  private readonly queue = new Serial();
  private line = "";
  /** Typed, and not yet echoed. */
  private echo = "";

  constructor(private readonly target: KeyboardTarget) {}

  press(keys: string): Promise<void> {
    return this.queue.run(async () => {
      for (const [key] of keys.matchAll(KEYS)) {
        const isEnter = /^[\r\n]/.test(key);
        if (isEnter) await this.endLine();
        else this.edit(key);
        this.target.type(isEnter ? "\r" : key);
      }
    });
  }

  /** The output without the echo of what was typed. */
  withoutEcho(output: string): string {
    let length = 0;
    while (length < this.echo.length && output[length] === this.echo[length]) length++;
    this.echo = length === output.length ? this.echo.slice(length) : "";
    return output.slice(length);
  }

  private edit(key: string): void {
    if (key === "\x7f" || key === "\b") this.line = [...this.line].slice(0, -1).join("");
    else if (key === "\x15" || key === "\x03") this.line = "";
    else if (!key.startsWith(ESCAPE) && !/^\p{Cc}/u.test(key)) {
      this.line += key;
      this.echo += key;
    }
    // Do this at every key: a prompt that redraws its line shows each prefix of it, and Enter may never come.
    this.target.redactors.own.add(this.line.trim(), SHORTEST_MASKED);
  }

  /** A password prompt sends no echo, and what the program prints next must not be mistaken for one. */
  private async endLine(): Promise<void> {
    const { note, redactors } = this.target;
    redactors.later.add(this.line.trim());
    for (let poll = 0; poll < ECHO.polls && this.echo !== ""; poll++) await sleep(ECHO.everyMs);
    if (this.line !== "") note(TYPED);
    this.line = "";
    this.echo = "";
  }
}
