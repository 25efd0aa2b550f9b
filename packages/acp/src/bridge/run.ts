import { type ChildProcess, spawn } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { connect } from "node:http2";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { Duplex } from "node:stream";
import { json } from "node:stream/consumers";
import { listen } from "./listener.ts";
import { type BridgeInfo, type Exit, type Launch, ROUTES } from "./routes.ts";

/** How long an agent has to save its state and exit. */
const STOP_MS = 2000;
/** A process that the agent has left behind can keep its output open. */
const DRAIN_MS = 500;
const STDERR_CHARS = 2000;

/** Starts the agent that the worker names, and ends it when the standard input ends. */
export async function runBridge(): Promise<void> {
  let agent: ChildProcess | undefined;
  const stop = () => stopAgent(agent);
  process.stdin.on("end", stop);
  process.on("uncaughtException", stop);
  const createConnection = () => Duplex.from({ readable: process.stdin, writable: process.stdout });
  const worker = connect("http://worker", { createConnection }).on("error", stop);
  const post = (path: string) => worker.request({ ":method": "POST", ":path": path }).on("error", stop);

  const { origin, key } = await listen(worker);
  const mcp = {
    command: process.execPath,
    args: [process.argv[1] ?? "", "mcp", origin],
    env: { ROSLIN_BRIDGE_KEY: key },
  };
  const info: BridgeInfo = { origin, key, mcp };
  const { command, args, env, files } = (await json(post(ROUTES.launch).end(JSON.stringify(info)))) as Launch;
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(homedir(), path)), { recursive: true });
    writeFileSync(join(homedir(), path), text, { mode: 0o600 });
  }

  const child = spawn(command, args, { env: { ...process.env, ...withoutProxyToLoopback(), ...env }, detached: true });
  agent = child;
  const stdio = post(ROUTES.stdio);
  stdio.pipe(child.stdin).on("error", () => {});
  child.stdout.pipe(stdio);
  const exit = await exitOf(child);
  post(ROUTES.exit).end(JSON.stringify(exit));
}

function withoutProxyToLoopback(): Record<string, string> {
  const hosts = [process.env.no_proxy ?? process.env.NO_PROXY, "127.0.0.1"].filter(Boolean).join(",");
  return { no_proxy: hosts, NO_PROXY: hosts };
}

function exitOf(agent: ChildProcess): Promise<Exit> {
  let stderr = "";
  agent.stderr?.setEncoding("utf8").on("data", (text: string) => {
    stderr = (stderr + text).slice(-STDERR_CHARS);
  });
  return new Promise((resolve) => {
    const report = () => resolve({ code: agent.exitCode, signal: agent.signalCode, stderr });
    agent.on("error", ({ code: fault }: NodeJS.ErrnoException) => resolve({ code: null, signal: null, fault, stderr }));
    agent.on("exit", () => setTimeout(report, DRAIN_MS)).on("close", report);
  });
}

/** The agent leads a process group, since most are started through a wrapper. */
function stopAgent(agent: ChildProcess | undefined): void {
  const signal = (name: NodeJS.Signals) => {
    try {
      return agent?.pid !== undefined && process.kill(-agent.pid, name);
    } catch {
      return false;
    }
  };
  const exit = () => {
    signal("SIGKILL");
    process.exit(0);
  };
  if (!signal("SIGTERM") || agent?.stdout?.closed) exit();
  agent?.on("close", exit);
  setTimeout(exit, STOP_MS);
}
