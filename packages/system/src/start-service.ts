import { closeSync, openSync, renameSync, statSync } from "node:fs";
import { join } from "node:path";
import { hasCode, RoslinError } from "@roslin/base";
import type { Caller, Contract, StarterCalls } from "@roslin/protocol";
import { requireDescriptors, spawnChild } from "./descriptors.ts";
import { forChildProcess } from "./environment.ts";
import type { Env, Home } from "./home.ts";
import { installed } from "./installation.ts";
import { ipcChannel, openPipe } from "./pipe.ts";
import { endChild, exitOf } from "./processes.ts";

export type ServiceName =
  "daemon" | "swarm-host" | "gateway" | "supervisor" | "worker" | "runner" | "engine" | "embedder";

/** A starter kills a service this long after the service's own deadline. */
const GRACE_MS = 5000;
const LOG_BYTES = 5 * 1024 * 1024;

export interface Service<T extends Contract<T>> {
  pid: number | undefined;
  call: Caller<T>;
  /** Resolves with words for how it ended. */
  exited: Promise<string>;
  stop(): Promise<void>;
  /** Closes the pipe and lets this process exit without it. Only a service that expects this survives it. */
  abandon(): void;
}

export type Progress = (text: string) => void;

/** Starts one of Roslin's processes in a process group of its own, so that Ctrl-C reaches only the command. */
export function startService<T extends Contract<T>>(
  name: ServiceName,
  home: Home,
  env: Env,
  progress: Progress = () => {},
): Service<T> {
  requireDescriptors();
  const log = openServiceLog(home, name);
  const child = spawnChild(process.execPath, [installed("dist", `${name}.js`)], {
    cwd: home.path,
    env: { ...forChildProcess(env), ROSLIN_HOME: home.path },
    stdio: ["ignore", log, log, "ipc"],
    detached: true,
  });
  closeSync(log);
  const exited = exitOf(child);
  const { call } = openPipe<T, StarterCalls>(ipcChannel(child), {
    progress(text) {
      progress(text);
      return null;
    },
  });
  return {
    pid: child.pid,
    exited,
    call: (method, request) =>
      call(method, request).catch(async (error) => {
        if (!hasCode(error, "unavailable") || child.connected) throw error;
        throw new RoslinError("setup", `The ${name} ${await exited}. Its log is ${serviceLog(home, name)}.`);
      }),
    stop: () => endChild(child, exited, stopDeadlineMs(name) + GRACE_MS),
    abandon() {
      if (child.connected) child.disconnect();
      child.unref();
    },
  };
}

/** How long a service takes to stop before it gives up and exits. A swarm host has to outlast the kill of its nodes. */
export function stopDeadlineMs(name: ServiceName): number {
  return name === "swarm-host" ? stopDeadlineMs("worker") + 2 * GRACE_MS : 30_000;
}

export function serviceLog(home: Home, name: string): string {
  return join(home.folder("system"), `${name}.log`);
}

/** Opens a log for appending. One that has grown large is set aside first, over the one set aside before. */
export function openServiceLog(home: Home, name: string): number {
  const path = serviceLog(home, name);
  try {
    if (statSync(path).size > LOG_BYTES) renameSync(path, `${path}.old`);
  } catch {
    // There is none yet, or another process has just set it aside.
  }
  return openSync(path, "a", 0o600);
}
