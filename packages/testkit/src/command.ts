import { type SpawnOptions, spawn } from "node:child_process";
import type { Readable } from "node:stream";

export interface Output {
  stdout: string;
  stderr: string;
}

export interface Exit extends Output {
  code: number | null;
}

/** A command that has been started. */
export interface Running {
  pid: number;
  /** What it has written so far. */
  output: Output;
  ended: Promise<Exit>;
  kill(signal: NodeJS.Signals): void;
}

export function startProcess([program = "", ...args]: string[], options: SpawnOptions): Running {
  const child = spawn(program, args, { ...options, stdio: ["ignore", "pipe", "pipe"] });
  const output = collectOutput(child);
  const ended = new Promise<Exit>((resolve) => child.on("close", (code) => resolve({ code, ...output })));
  return { pid: child.pid ?? 0, output, ended, kill: (signal) => child.kill(signal) };
}

/** The result grows as the streams are written to. */
export function collectOutput(streams: Record<keyof Output, Readable>): Output {
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    streams[name].setEncoding("utf8").on("data", (text: string) => {
      output[name] += text;
    });
  }
  return output;
}
