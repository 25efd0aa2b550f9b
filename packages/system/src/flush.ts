import { existsSync } from "node:fs";
import { Serial } from "@roslin/base";
import type { Env } from "./home.ts";
import { runProgram } from "./processes.ts";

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
      if (existsSync(this.folder)) await runProgram("sync", ["-f", this.folder], { env: this.env, timeout: 0 });
    });
    return this.next;
  }
}
