import { type ChildProcess, spawn } from "node:child_process";
import type { SandboxKindName } from "@roslin/protocol";
import { type Env, installed } from "@roslin/system";
import type { SandboxKind } from "./kinds/kind.ts";

/**
 * Sees to it that a killed runner leaves nothing running. For each kind that needs it, a shell waits on a pipe from the
 * runner, and becomes the reaper if that pipe closes without a goodbye.
 */
export class Guard {
  private readonly watchers = new Map<SandboxKindName, ChildProcess>();

  constructor(
    private readonly runner: string,
    private readonly env: Env,
  ) {}

  watch(kind: SandboxKind): void {
    if (!kind.reap || this.watchers.has(kind.name)) return;
    const reaper = [process.execPath, installed("dist", "reaper.js"), kind.name, this.runner];
    const options = { env: this.env, detached: true };
    const watcher = spawn("/bin/sh", ["-c", 'read -r goodbye || exec "$@"', "roslin-guard", ...reaper], {
      ...options,
      stdio: ["pipe", "inherit", "inherit"],
    });
    watcher.stdin.on("error", () => {});
    this.watchers.set(kind.name, watcher);
  }

  async dismiss(): Promise<void> {
    const waiting = [...this.watchers.values()].filter(
      (watcher) => watcher.exitCode === null && watcher.signalCode === null,
    );
    await Promise.all(
      waiting.map((watcher) => new Promise((resolve) => watcher.once("exit", resolve).stdin?.end("goodbye\n"))),
    );
  }
}
