import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Notifier, RoslinError, settlesWithin } from "@roslin/base";
import { isolates } from "@roslin/protocol";
import type { Env } from "@roslin/system";
import { closeOf } from "../kinds/common.ts";
import type { Pipes } from "../kinds/kind.ts";
import type { Sandbox } from "../sandbox.ts";
import { prepareAgentFolder } from "./programs.ts";
import startScript from "./start.sh";

/** Within the time after which a call is answered as pending. */
const READ_WAIT_MS = 3000;
/** The bridge gives its agent half of this to save its state. */
const STOP_MS = 4000;
/** One chunk fits in a message of the broker's. Flow control keeps a real bridge far below the other limit. */
const MAX_BYTES = { chunk: 512 * 1024, unread: 64 * 1024 * 1024 };

/** Prints the first Node that runs here: this machine's, or the sandbox's own. */
const FIND_NODE = `
  for node in "$1" node; do
    "$node" -e 'process.exit(+(parseInt(process.versions.node) < 20))' >/dev/null 2>&1 && command -v "$node" && break
  done`;

/** The process in a sandbox that runs a clone's agent. The runner only carries bytes between it and the worker. */
export class Bridge {
  private readonly closed: Promise<unknown>;
  private readonly arrivals = new Notifier();
  private unread: Buffer[] = [];
  private unreadBytes = 0;
  private lastRead = { number: 0, bytes: Buffer.alloc(0) };
  private lastWritten = 0;

  private constructor(private readonly pipes: Pipes) {
    const { input, output } = pipes;
    this.closed = closeOf(output);
    void this.closed.then(() => this.arrivals.notify());
    for (const stream of [input, output]) stream.on("error", () => output.destroy());
    output.on("data", (chunk: Buffer) => {
      this.unread.push(chunk);
      this.unreadBytes += chunk.length;
      if (this.unreadBytes > MAX_BYTES.unread) output.destroy();
      this.arrivals.notify();
    });
  }

  static async start({ handle, launch, system }: Sandbox, command: string, env: Env): Promise<Bridge> {
    const { shared, state, workspace } = handle.folders;
    const folder = join(launch.folders.shared, "agent");
    prepareAgentFolder(folder, command, env, isolates(launch.spec.kind));
    writeFileSync(join(folder, "start.sh"), startScript);
    const node = (await handle.control.run(FIND_NODE, `${shared}/agent/bin/node`)).output.toString().trim();
    if (!node) {
      const fix = 'Name an "image" that has it, such as node:22.';
      throw new RoslinError(
        "setup",
        `An agent's sandbox needs Node 20 or later, and this machine's does not run there. ${fix}`,
      );
    }
    return new Bridge(
      await handle.openPipes([system.shell, `${shared}/agent/start.sh`, node, shared, state, workspace]),
    );
  }

  write(number: number, bytes: Uint8Array): null {
    if (number > this.lastWritten) this.pipes.input.write(bytes);
    this.lastWritten = Math.max(number, this.lastWritten);
    return null;
  }

  async read(number: number): Promise<{ bytes: Uint8Array } | null> {
    const { output } = this.pipes;
    if (number === this.lastRead.number) return this.lastRead;
    if (this.unreadBytes === 0 && !output.closed) await this.arrivals.wait(READ_WAIT_MS);
    if (this.unreadBytes === 0 && output.closed) return null;
    const all = Buffer.concat(this.unread);
    this.lastRead = { number, bytes: all.subarray(0, MAX_BYTES.chunk) };
    this.unread = [all.subarray(MAX_BYTES.chunk)];
    this.unreadBytes -= this.lastRead.bytes.length;
    return this.lastRead;
  }

  /** Returns whether it has ended its agent and exited. If not, only stopping the sandbox will. */
  async stop(): Promise<boolean> {
    const { input, output } = this.pipes;
    // One that has died by itself has left its agent running.
    const wasRunning = !output.closed;
    input.end();
    const hasExited = await settlesWithin(this.closed, STOP_MS);
    for (const stream of [input, output]) stream.destroy();
    return wasRunning && hasExited;
  }
}
