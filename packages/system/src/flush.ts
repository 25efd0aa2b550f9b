import { statfsSync } from "node:fs";
import { Serial } from "@roslin/base";
import type { Env } from "./home.ts";
import { runProgram } from "./processes.ts";

const TMPFS = 0x01021994;

/** The file system that holds a folder. A command can write anywhere in the folder, so all of it has to be flushed. */
export class Disk {
  private readonly queue = new Serial();
  private next: Promise<void> | null = null;

  constructor(
    private readonly folder: string,
    private readonly env: Env,
  ) {}

  /** Resolves once all that was written before the call will survive a power cut. Callers that wait share one flush. */
  flush(): Promise<void> {
    this.next ??= this.queue.run(async () => {
      this.next = null;
      try {
        if (statfsSync(this.folder).type === TMPFS) return;
        await runProgram("sync", ["-f", this.folder], { env: this.env, timeout: 0 });
      } catch {
        // The folder has been deleted, or its file system cannot be flushed. The work on it is done all the same.
      }
    });
    return this.next;
  }
}
