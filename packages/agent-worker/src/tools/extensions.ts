import type { Bus } from "@roslin/bus";
import type { Extensions } from "@roslin/extensions";
import { type Assignment, cloneId } from "@roslin/protocol";
import type { Home } from "@roslin/system";
import type { CloneLogs } from "../clone-logs.ts";
import type { Endpoints } from "../endpoints.ts";

/** How long a clone's extensions stay open while it has no process. */
const LINGER_MS = 600_000;

interface Entry {
  /** The settings that it was opened with, as JSON. A revised goal may ask for other tools. */
  settings: string;
  extensions: Promise<Extensions>;
  closeTimer?: NodeJS.Timeout;
}

/** The open extensions of this worker's clones. The package is not loaded until a clone has an extension. */
export class ExtensionCache {
  private readonly entries = new Map<string, Entry>();

  constructor(
    private readonly bus: Bus,
    private readonly home: Home,
    private readonly endpoints: Endpoints,
    private readonly logs: CloneLogs,
    private readonly blob: (key: string, hash: string) => Promise<string>,
  ) {}

  of(assignment: Assignment): Promise<Extensions> {
    const id = cloneId(assignment);
    const settings = JSON.stringify([assignment.spec.tools, assignment.caller]);
    if (this.entries.get(id)?.settings !== settings) void this.close(id);
    const entry = this.entries.get(id) ?? { settings, extensions: this.open(assignment) };
    clearTimeout(entry.closeTimer);
    this.entries.set(id, entry);
    return entry.extensions;
  }

  /** Cancels the clone's running call, if it has one. */
  async cancel(assignment: Assignment): Promise<void> {
    (await this.entries.get(cloneId(assignment))?.extensions)?.cancel();
  }

  /** Called when an incarnation has ended. With `mayReturn`, its extensions stay open for a while for the next one. */
  async release(assignment: Assignment, mayReturn: boolean): Promise<void> {
    const id = cloneId(assignment);
    const entry = this.entries.get(id);
    if (!entry || !mayReturn) return this.close(id);
    clearTimeout(entry.closeTimer);
    entry.closeTimer = setTimeout(() => void this.close(id), LINGER_MS);
  }

  async closeAll(): Promise<void> {
    await Promise.all([...this.entries.keys()].map((id) => this.close(id)));
  }

  private async open({ key, swarm, clone, spec, sandbox, machine, caller }: Assignment): Promise<Extensions> {
    const { home, endpoints } = this;
    const { Extensions } = await import("@roslin/extensions");
    return new Extensions(spec.tools, {
      swarm,
      clone,
      workspace: machine === home.machineId() ? home.folderOf(sandbox.workspace, key, clone) : null,
      vars: { ...sandbox.env, ...sandbox.itemEnv },
      home,
      env: endpoints.env,
      caller: this.bus.caller(caller ?? "none"),
      blob: (hash) => this.blob(key, hash),
      addSecret: (secret) => endpoints.redactor.add(secret),
      warn: (msg) => this.logs.write(swarm, clone, { type: "notice", level: "warn", msg }),
    });
  }

  private async close(id: string): Promise<void> {
    const entry = this.entries.get(id);
    this.entries.delete(id);
    clearTimeout(entry?.closeTimer);
    await (await entry?.extensions)?.close();
  }
}
