import { Memo, messageOf, RoslinError, setAwakeTimeout, unlessAborted } from "@roslin/base";
import type { ExtensionCall, ExtensionResult, ToolDefinition, ToolSource, ToolsSpec } from "@roslin/protocol";
import type { ExtensionContext } from "./context.ts";
import { openFunctions } from "./functions.ts";
import { openModules } from "./modules/open.ts";

/**
 * One clone's tool modules, functions and MCP servers. They outlive the clone's processes, so a server keeps its
 * session, and a restarted clone gets the result of the call that it had begun.
 */
export class Extensions {
  private readonly opened = new Memo<ToolSource[]>();
  private last: { id: string; result: Promise<ExtensionResult>; controller: AbortController } | null = null;
  private sources: Promise<ToolSource[]> | null = null;

  constructor(
    private readonly spec: ToolsSpec,
    private readonly context: ExtensionContext,
  ) {}

  /** Throws `setup` if a module cannot be loaded or a server cannot be reached. */
  async definitions(): Promise<ToolDefinition[]> {
    return (await this.open()).flatMap(({ definitions }) => definitions);
  }

  call(call: ExtensionCall, timeMs: number): Promise<ExtensionResult> {
    if (this.last?.id === call.id) return this.last.result;
    if (call.isRepeat) return Promise.resolve({ type: "lost" });
    const controller = new AbortController();
    const timer = setAwakeTimeout(() => controller.abort("overdue"), timeMs);
    const result = unlessAborted(this.run(call, controller.signal), controller.signal)
      .catch((error): ExtensionResult => ({ type: "threw", message: messageOf(error) }))
      .then((found): ExtensionResult => found ?? { type: controller.signal.reason === "overdue" ? "overdue" : "lost" })
      .finally(timer.clear);
    this.last = { id: call.id, result, controller };
    return result;
  }

  /** Calls a function of the program that runs the swarm, other than the clone's tools. */
  callFunction(call: ExtensionCall, signal: AbortSignal): Promise<ExtensionResult> {
    return openFunctions([], this.context).call(call, signal);
  }

  /** Cancels the running call. */
  cancel(): void {
    this.last?.controller.abort();
  }

  async close(): Promise<void> {
    this.cancel();
    await closeAll((await this.sources?.catch(() => [])) ?? []);
  }

  private async run(call: ExtensionCall, signal: AbortSignal): Promise<ExtensionResult> {
    const source = (await this.open()).find(({ definitions }) => definitions.some(({ name }) => name === call.name));
    if (!source) throw new Error(`no tool is named ${call.name}`);
    return source.call(call, signal);
  }

  private open(): Promise<ToolSource[]> {
    const { spec, context } = this;
    this.sources = this.opened.get("", async () => {
      const servers = Object.entries(spec.mcp).map(async ([name, server]) =>
        (await import("./mcp/open.ts")).openServer(name, server, context),
      );
      const results = await Promise.allSettled([
        ...(spec.modules.length > 0 ? [openModules(spec.modules, context)] : []),
        openFunctions(spec.functions, context),
        ...servers,
      ]);
      const sources = results.flatMap((result) => (result.status === "fulfilled" ? [result.value] : []));
      const names = sources.flatMap(({ definitions }) => definitions.map(({ name }) => name));
      const duplicate = names.find((name, at) => names.indexOf(name) !== at);
      const fault =
        results.find((result) => result.status === "rejected")?.reason ??
        (duplicate && `Two added tools are named ${duplicate}. Rename one.`);
      if (!fault) return sources;
      await closeAll(sources);
      throw new RoslinError("setup", messageOf(fault), { cause: fault });
    });
    return this.sources;
  }
}

async function closeAll(sources: ToolSource[]): Promise<void> {
  await Promise.allSettled(sources.map((source) => source.close()));
}
