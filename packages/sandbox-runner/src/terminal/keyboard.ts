import { type Redactor, Serial, sleep } from "@roslin/base";

/** A shorter answer is a word such as "yes", and masking it would mangle ordinary output. */
const SHORTEST_MASKED = 4;
const ECHO = { looks: 10, everyMs: 10 };
const KEYS = /\p{Cc}[[O][\d;]*[A-Z~]|\r\n|\p{Cc}|\P{Cc}+/gu;
const ESCAPE = "\x1b";

/** What a model reads where a person has typed a line. */
const TYPED = "[typed by the user]";

interface Wiring {
  type(keys: string): void;
  /** Adds to the output that the model will read. */
  note(text: string): void;
  /** For this command's output, and for that of the clone's later commands. */
  redactors: { own: Redactor; later: Redactor };
}

/** A person's keys to one command. The model is not shown their echo, and each line is masked as a key is. */
export class Keyboard {
  private readonly turns = new Serial();
  private line = "";
  /** Typed, and not yet echoed. */
  private echo = "";

  constructor(private readonly wiring: Wiring) {}

  press(keys: string): Promise<void> {
    return this.turns.run(async () => {
      for (const [key] of keys.matchAll(KEYS)) {
        const isEnter = /^[\r\n]/.test(key);
        if (isEnter) await this.endLine();
        else this.edit(key);
        this.wiring.type(isEnter ? "\r" : key);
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
    // At every key, because a prompt that redraws its line shows each beginning of it, and Enter may never come.
    this.wiring.redactors.own.add(this.line.trim(), SHORTEST_MASKED);
  }

  /** A password prompt sends no echo, and what the program prints next must not be taken for one. */
  private async endLine(): Promise<void> {
    const { note, redactors } = this.wiring;
    redactors.later.add(this.line.trim());
    for (let look = 0; look < ECHO.looks && this.echo !== ""; look++) await sleep(ECHO.everyMs);
    if (this.line !== "") note(TYPED);
    this.line = "";
    this.echo = "";
  }
}
