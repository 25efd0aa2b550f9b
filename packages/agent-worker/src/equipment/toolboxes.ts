import type { Bus } from "@roslin/bus";
import type { Toolbox } from "@roslin/extensions";
import type { Assignment } from "@roslin/protocol";
import type { Home } from "@roslin/system";
import type { Endpoints } from "../endpoints.ts";

/** How long the servers of a clone that has parked are kept for it. */
const LINGER_MS = 600_000;

interface Kept {
  /** What it was opened for. A changed goal may ask for other tools. */
  tools: string;
  toolbox: Promise<Toolbox>;
  timer?: NodeJS.Timeout;
}

/** The added tools of this worker's clones. None of their code is loaded until a clone has some. */
export class Toolboxes {
  private readonly kept = new Map<string, Kept>();

  constructor(
    private readonly bus: Bus,
    private readonly home: Home,
    private readonly endpoints: Endpoints,
    private readonly blob: (key: string, hash: string) => Promise<string>,
  ) {}

  of(assignment: Assignment): Promise<Toolbox> {
    const id = idOf(assignment);
    const tools = JSON.stringify([assignment.spec.tools, assignment.caller]);
    if (this.kept.get(id)?.tools !== tools) void this.close(id);
    const kept = this.kept.get(id) ?? { tools, toolbox: this.open(assignment) };
    clearTimeout(kept.timer);
    this.kept.set(id, kept);
    return kept.toolbox;
  }

  async cut(assignment: Assignment): Promise<void> {
    (await this.kept.get(idOf(assignment))?.toolbox)?.cut();
  }

  /** A life of the clone is over. `mayReturn` says that another may follow soon. */
  async leave(assignment: Assignment, mayReturn: boolean): Promise<void> {
    const kept = this.kept.get(idOf(assignment));
    if (!kept || !mayReturn) return this.close(idOf(assignment));
    clearTimeout(kept.timer);
    kept.timer = setTimeout(() => void this.close(idOf(assignment)), LINGER_MS);
  }

  async closeAll(): Promise<void> {
    await Promise.all([...this.kept.keys()].map((id) => this.close(id)));
  }

  private async open({ key, swarm, clone, spec, sandbox, machine, caller }: Assignment): Promise<Toolbox> {
    const { home, endpoints } = this;
    const { Toolbox } = await import("@roslin/extensions");
    return new Toolbox(spec.tools, {
      swarm,
      clone,
      workspace: machine === home.machineId() ? home.folderOf(sandbox.workspace, key, clone) : null,
      vars: sandbox.env,
      home,
      env: endpoints.env,
      caller: this.bus.caller(caller ?? "none"),
      blob: (hash) => this.blob(key, hash),
      conceal: (secret) => endpoints.redactor.add(secret),
    });
  }

  private async close(id: string): Promise<void> {
    const kept = this.kept.get(id);
    this.kept.delete(id);
    clearTimeout(kept?.timer);
    await (await kept?.toolbox)?.close();
  }
}

function idOf({ key, clone }: Assignment): string {
  return `${key}/${clone}`;
}
