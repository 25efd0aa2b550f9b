import { statfsSync } from "node:fs";
import { createInterface } from "node:readline";
import { Serial } from "@roslin/base";
import { type Env, flushDisk, spawnChild, which } from "@roslin/system";
import { closingDescriptors } from "../kinds/common.ts";

const TMPFS = 0x01021994;
/** A shell starts `sync` several milliseconds sooner than the runner can, and every step in a shared folder waits. */
const FLUSH_FOR_EACH_LINE = 'while read -r _; do "$1" -f "$2"; echo; done';
const IDLE_MS = 10_000;

interface Shell {
  /** Rejects if the shell has ended. */
  flush(): Promise<void>;
  end(): void;
}

/** The file system that holds a folder. A command can write anywhere in the folder, so all of it has to be flushed. */
export class Disk {
  private readonly queue = new Serial();
  private next: Promise<void> | null = null;
  private shell: Shell | null = null;
  private idle: NodeJS.Timeout | undefined;

  constructor(
    private readonly folder: string,
    private readonly env: Env,
  ) {}

  /** Resolves once all that was written before the call will survive a power cut. Callers that wait share one flush. */
  flush(): Promise<void> {
    this.next ??= this.queue.run(async () => {
      this.next = null;
      clearTimeout(this.idle);
      try {
        if (statfsSync(this.folder).type === TMPFS) return;
        this.shell ??= startShell(this.folder, this.env);
        await this.shell.flush();
        this.idle = setTimeout(() => this.endShell(), IDLE_MS).unref();
      } catch {
        this.endShell();
        await flushDisk(this.folder, this.env);
      }
    });
    return this.next;
  }

  private endShell(): void {
    this.shell?.end();
    this.shell = null;
  }
}

function startShell(folder: string, env: Env): Shell {
  const argv = ["/bin/sh", "-c", FLUSH_FOR_EACH_LINE, "roslin-flush", which("sync", env) ?? "/bin/sync", folder];
  const child = spawnChild(...closingDescriptors(2, argv, env), {
    cwd: "/",
    env: {},
    stdio: ["pipe", "pipe", "ignore"],
  });
  // A failure of either also ends the output.
  for (const source of [child, child.stdin]) source.on("error", () => {});
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  return {
    async flush() {
      child.stdin.write("\n");
      if ((await lines.next()).done) throw new Error("The shell has ended.");
    },
    end: () => child.stdin.end(),
  };
}
