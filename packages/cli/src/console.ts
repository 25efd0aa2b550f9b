import { createInterface } from "node:readline/promises";
import picocolors from "picocolors";

export type Colors = ReturnType<typeof picocolors.createColors>;

/** One of the two output streams. */
export class Channel {
  readonly colors: Colors;
  /** Aborts when the reader has gone, as `head` does. That is no reason to stop a swarm, so it is not an error. */
  readonly closed: AbortSignal;

  constructor(
    private readonly stream: NodeJS.WriteStream,
    env: NodeJS.ProcessEnv,
  ) {
    const isForced = Boolean(env.FORCE_COLOR) && env.FORCE_COLOR !== "0";
    this.colors = picocolors.createColors(
      !env.NO_COLOR && (isForced || (stream.isTTY === true && env.TERM !== "dumb")),
    );
    const closing = new AbortController();
    stream.on("error", () => closing.abort());
    this.closed = closing.signal;
  }

  print(...lines: string[]): void {
    if (lines.length > 0) this.stream.write(`${lines.join("\n")}\n`);
  }

  drained(): Promise<unknown> {
    return new Promise((resolve) => this.stream.write("", resolve));
  }
}

/** Results go to `out`, and everything on the way to them goes to `err`. */
export class Console {
  readonly out: Channel;
  readonly err: Channel;
  isJson = false;

  constructor(env: NodeJS.ProcessEnv) {
    this.out = new Channel(process.stdout, env);
    this.err = new Channel(process.stderr, env);
  }

  /** Prints `data` for --json, and otherwise the lines for a person. */
  result(data: object, lines: (colors: Colors) => string[]): void {
    this.out.print(...(this.isJson ? [toJson(data)] : lines(this.out.colors)));
  }

  note(text: string): void {
    this.err.print(this.err.colors.dim(harmless(text)));
  }

  /** Asks for a yes. With nobody at a terminal, the answer is no. */
  async confirm(question: string): Promise<boolean> {
    if (this.isJson || !process.stdin.isTTY || !process.stderr.isTTY) return false;
    const lines = createInterface({ input: process.stdin, output: process.stderr });
    const closed = new Promise<string>((resolve) => lines.once("close", () => resolve("")));
    const answer = await Promise.race([lines.question(`${question} [y/N] `).catch(() => ""), closed]);
    lines.close();
    return /^y(es)?$/i.test(answer.trim());
  }

  warn(text: string): void {
    this.err.print(`${this.err.colors.yellow("warning:")} ${harmless(text)}`);
  }
}

const ACTIVE = /[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu;

/** Text from a model, a command or a file, with nothing left in it that a terminal would act on. */
export function harmless(text: string): string {
  return text.replace(ACTIVE, (character) => (character === "\r" ? "" : "\ufffd"));
}

export function toJson(data: object): string {
  return JSON.stringify(data).replace(
    ACTIVE,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}
