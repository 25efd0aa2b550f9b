import type { Readable, Writable } from "node:stream";
import { awakeMs, Notifier, RoslinError, Serial, shellQuote } from "@roslin/base";
import { randomId } from "@roslin/system";

const TIMEOUT_MS = 60_000;
const MAX_OUTPUT_BYTES = 64 * 1024 * 1024;

/** Quotes `text` as one shell word. */
export function quote(text: string): string {
  return shellQuote(text.replaceAll("\0", ""));
}

/**
 * The first process of a sandbox, an `sh`. Apart from a clone's commands, the runner does everything in a sandbox
 * through this shell, so it sees what a command would see and can reach nothing more.
 */
export class ControlShell {
  isClosed = false;
  private readonly queue = new Serial();
  private readonly notifier = new Notifier();
  private chunks: Buffer[] = [];
  private bytes = 0;

  constructor(
    private readonly input: Writable,
    output: Readable,
  ) {
    const close = () => {
      this.isClosed = true;
      this.notifier.notify();
    };
    input.on("error", close);
    output.on("error", close).on("close", close).on("end", close);
    output.on("data", (chunk: Buffer) => {
      this.bytes += chunk.length;
      if (this.bytes > MAX_OUTPUT_BYTES) close();
      else this.chunks.push(chunk);
      this.notifier.notify();
    });
    // A clone's `pkill sh` must not stop its sandbox.
    input.write("trap : HUP INT TERM\n");
  }

  /** Runs a script in a subshell, with `args` as its arguments. Throws `unavailable` if the sandbox has stopped. */
  run(script: string, ...args: string[]): Promise<{ exitCode: number; output: Buffer }> {
    return this.queue.run(async () => {
      const nonce = randomId(8);
      const trailer = new RegExp(`${nonce} (\\d+)\n$`);
      [this.chunks, this.bytes] = [[], 0];
      this.input.write(`(set -- ${args.map(quote).join(" ")}\n${script}\n) </dev/null 2>&1; echo "${nonce} $?"\n`);
      const untilMs = awakeMs() + TIMEOUT_MS;
      while (!this.isClosed && awakeMs() < untilMs) {
        const last = Buffer.concat(this.chunks.slice(-24).map((chunk) => chunk.subarray(-24)));
        const [match, exitCode] = trailer.exec(last.toString("latin1")) ?? [];
        if (match) {
          const output = Buffer.concat(this.chunks.splice(0)).subarray(0, -match.length);
          return { exitCode: Number(exitCode), output };
        }
        await this.notifier.wait(untilMs - awakeMs());
      }
      this.isClosed = true;
      throw new RoslinError("unavailable", "The sandbox has stopped.");
    });
  }
}
