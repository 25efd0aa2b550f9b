import type { ChildProcess } from "node:child_process";
import type { SandboxKindName } from "@roslin/protocol";
import { type Env, installed, spawnChild } from "@roslin/system";
import type { SandboxKind } from "./kinds/kind.ts";

/**
 * Makes sure that a killed runner leaves nothing running. For each kind that needs it, a shell waits on a pipe from the
 * runner. If the pipe closes before the runner has written a line to it, the shell runs `reaper.ts`.
 */
export class Watchdog {
  private readonly watchers = new Map<SandboxKindName, ChildProcess>();

  constructor(
    private readonly runner: string,
    private readonly env: Env,
  ) {}

  watch(kind: SandboxKind): void {
    if (!kind.reap || this.watchers.has(kind.name)) return;
    const reaper = [process.execPath, installed("dist", "reaper.js"), kind.name, this.runner];

    const watcher = spawnChild("/bin/sh", ["-c", 'read -r goodbye || exec "$@"', "roslin-guard", ...reaper], {
      env: this.env,
      detached: true,
      stdio: ["pipe", "inherit", "inherit"],
    });
    watcher.stdin.on("error", () => {});
    this.watchers.set(kind.name, watcher);
  }

  async stop(): Promise<void> {
    for (const watcher of this.watchers.values()) {
      if (watcher.exitCode !== null || watcher.signalCode !== null) continue;
      await new Promise((resolve) => watcher.once("exit", resolve).stdin?.end("goodbye\n"));
    }
  }
}
