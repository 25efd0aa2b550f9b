import { Memo, messageOf, RoslinError, unlessAborted } from "@roslin/base";
import type { ExtensionCall, ExtensionResult, ToolDefinition, ToolSource, ToolsSpec } from "@roslin/protocol";
import { openFunctions } from "./functions.ts";
import { openModules } from "./modules/open.ts";
import type { Setting } from "./setting.ts";

/** One clone's added tools. It outlives the clone's processes, so a server keeps its session and a call its result. */
export class Toolbox {
  private readonly opened = new Memo<ToolSource[]>();
  private last: { id: string; result: Promise<ExtensionResult>; cut: AbortController } | null = null;
  private sources: Promise<ToolSource[]> | null = null;

  constructor(
    private readonly spec: ToolsSpec,
    private readonly setting: Setting,
  ) {}

  /** Throws `setup` if a module cannot be loaded or a server cannot be reached. */
  async definitions(): Promise<ToolDefinition[]> {
    return (await this.open()).flatMap(({ definitions }) => definitions);
  }

  call(call: ExtensionCall, timeMs: number): Promise<ExtensionResult> {
    if (this.last?.id === call.id) return this.last.result;
    if (call.isRepeat) return Promise.resolve({ type: "lost" });
    const cut = new AbortController();
    const timer = setTimeout(() => cut.abort("overdue"), Math.min(timeMs, 2 ** 31 - 1));
    const result = unlessAborted(this.make(call, cut.signal), cut.signal)
      .catch((error): ExtensionResult => ({ type: "threw", message: messageOf(error) }))
      .then((found): ExtensionResult => found ?? { type: cut.signal.reason === "overdue" ? "overdue" : "lost" })
      .finally(() => clearTimeout(timer));
    this.last = { id: call.id, result, cut };
    return result;
  }

  /** Calls a function of the program that runs the swarm, which is no tool of the clone's. */
  ask(call: ExtensionCall, signal: AbortSignal): Promise<ExtensionResult> {
    return openFunctions([], this.setting).call(call, signal);
  }

  /** Gives up the call that is under way. */
  cut(): void {
    this.last?.cut.abort();
  }

  async close(): Promise<void> {
    this.cut();
    await closeAll((await this.sources?.catch(() => [])) ?? []);
  }

  private async make(call: ExtensionCall, signal: AbortSignal): Promise<ExtensionResult> {
    const source = (await this.open()).find(({ definitions }) => definitions.some(({ name }) => name === call.name));
    if (!source) throw new Error(`no tool is named ${call.name}`);
    return source.call(call, signal);
  }

  private open(): Promise<ToolSource[]> {
    const { spec, setting } = this;
    this.sources = this.opened.get("", async () => {
      const servers = Object.entries(spec.mcp).map(async ([name, server]) =>
        (await import("./mcp.ts")).openServer(name, server, setting),
      );
      const tries = await Promise.allSettled([
        ...(spec.modules.length > 0 ? [openModules(spec.modules, setting)] : []),
        openFunctions(spec.functions, setting),
        ...servers,
      ]);
      const sources = tries.flatMap((tried) => (tried.status === "fulfilled" ? [tried.value] : []));
      const names = sources.flatMap(({ definitions }) => definitions.map(({ name }) => name));
      const twice = names.find((name, at) => names.indexOf(name) !== at);
      const fault =
        tries.find((tried) => tried.status === "rejected")?.reason ??
        (twice && `Two added tools are named ${twice}. Rename one.`);
      if (!fault) return sources;
      await closeAll(sources);
      throw new RoslinError("setup", messageOf(fault));
    });
    return this.sources;
  }
}

async function closeAll(sources: ToolSource[]): Promise<void> {
  await Promise.allSettled(sources.map((source) => source.close()));
}
