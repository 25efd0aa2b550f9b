import { createHash } from "node:crypto";
import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { formatDuration, hasCode, oneLine, Serial, settlesWithin, tailOf } from "@roslin/base";
import type { ToolModule, ToolSource } from "@roslin/protocol";
import {
  errnoOf,
  exitOf,
  installed,
  ipcChannel,
  openPipe,
  pick,
  plainEnvironment,
  replaceFile,
  requireTrustedBesideKeys,
  signalProcess,
  spawnChild,
} from "@roslin/system";
import type { ExtensionContext } from "../context.ts";
import type { HostControl } from "./host.ts";

const LOAD_MS = 60_000;

/** A clone's tool modules, in a process of their own. One that hangs or dies is replaced at the next call. */
export async function openModules(modules: ToolModule[], context: ExtensionContext): Promise<ToolSource> {
  const files = await Promise.all(
    modules.map(async (module) => ({ path: module.path, file: await unpack(module, context) })),
  );
  const changes = new Serial();
  let current = await startHost(files, context);
  return {
    definitions: current.definitions,
    async call(call, signal) {
      const { kill, ask } = await changes.run(async () => {
        if (!current.isUp()) current = await startHost(files, context);
        return current;
      });
      signal.throwIfAborted();
      signal.addEventListener("abort", kill);
      return ask("call", call).finally(() => signal.removeEventListener("abort", kill));
    },
    close: () => changes.run(async () => void (await current.kill())),
  };
}

async function startHost(files: Parameters<HostControl["load"]>[0], context: ExtensionContext) {
  const { swarm, clone, vars, env } = context;
  const workspace = context.workspace !== null && existsSync(context.workspace) ? context.workspace : null;
  const child = spawnChild(process.execPath, [installed("dist", "tool-host.js"), `${swarm}/${clone}`], {
    cwd: workspace ?? context.home.folder("tools"),
    env: plainEnvironment(env),
    stdio: ["ignore", "ignore", "pipe", "ipc"],
    detached: true,
  });
  let stderr = "";
  child.stderr?.setEncoding("utf8").on("data", (text: string) => {
    stderr = tailOf(stderr + text, 4000);
  });
  const drained = new Promise((resolve) => child.stderr?.once("close", resolve));
  const exited = exitOf(child);
  let isUp = true;
  /** Kills the process group, which includes whatever the tools have started. */
  const kill = () => {
    if (isUp && child.pid) signalProcess(-child.pid, "SIGKILL");
    isUp = false;
    return exited;
  };
  void exited.then(kill);
  const pipe = openPipe<HostControl, object>(ipcChannel(child), {}).call;
  const ask: typeof pipe = (method, request) =>
    pipe(method, request).catch(async (error) => {
      if (!hasCode(error, "unavailable")) throw error;
      await settlesWithin(Promise.all([exited, drained]), 1000);
      const thrown = /^\w*Error\b.*/m.exec(stderr)?.[0];
      throw new Error(`its process ${await kill()}${thrown ? ` (${oneLine(thrown, 300)})` : ""}`);
    });

  try {
    const loading = ask("load", files);
    if (!(await settlesWithin(loading, LOAD_MS)))
      throw new Error(`The tool modules took over ${formatDuration(LOAD_MS)} to load.`);
    const { definitions, env: names } = await loading;
    const wanted = pick(env, (name) => names.includes(name));
    requireTrustedBesideKeys(env, names);
    Object.values(wanted).forEach(context.addSecret);
    await ask("configure", { env: wanted, context: { swarm, clone, workspace, vars } });
    return { definitions, ask, kill, isUp: () => isUp };
  } catch (error) {
    await kill();
    throw error;
  }
}

/**
 * Writes a module where Node will resolve its imports as in its original place: below a link to each `node_modules`
 * above its own folder, and beside a "roslin" that is this installation's.
 */
async function unpack({ path, code }: ToolModule, { home, blob }: ExtensionContext): Promise<string> {
  const toolkit = pathToFileURL(installed("dist", "toolkit.mjs")).href;
  const found: string[] = [];
  for (let folder = dirname(path); folder !== dirname(folder); folder = dirname(folder)) {
    if (existsSync(join(folder, "node_modules"))) found.unshift(join(folder, "node_modules"));
  }
  let folder = home.folder(
    "tools",
    createHash("sha256")
      .update([code, toolkit, ...found].join("\0"))
      .digest("hex")
      .slice(0, 16),
  );
  for (const modules of found) {
    try {
      symlinkSync(modules, join(folder, "node_modules"));
    } catch (error) {
      if (errnoOf(error) !== "EEXIST") throw error;
    }
    folder = join(folder, "in");
    mkdirSync(folder, { recursive: true });
  }
  const roslin = join(folder, "node_modules", "roslin");
  mkdirSync(roslin, { recursive: true });
  replaceFile(join(roslin, "package.json"), JSON.stringify({ type: "module", exports: "./index.js" }));
  replaceFile(join(roslin, "index.js"), `export * from ${JSON.stringify(toolkit)};\n`);
  replaceFile(join(folder, "tool.mjs"), await blob(code));
  return join(folder, "tool.mjs");
}
