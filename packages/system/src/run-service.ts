import { setMaxListeners } from "node:events";
import { settlesWithin } from "@roslin/base";
import type { Contract, Handlers, StarterCalls } from "@roslin/protocol";
import type pino from "pino";
import { fromParentProcess } from "./environment.ts";
import type { Env } from "./home.ts";
import { ipcChannel, openPipe } from "./pipe.ts";
import { type Progress, type ServiceName, stopDeadlineMs } from "./start-service.ts";

export type Logger = Pick<pino.Logger, "info" | "warn" | "error">;

export interface ServiceContext {
  /** Aborts when the service is to stop. */
  signal: AbortSignal;
  log: Logger;
  env: Env;
  progress: Progress;
  /** Ties the process to `work`: it stops when `work` ends, and waits for `work` when told to stop. */
  live(work: Promise<unknown>): void;
  /** From now on the service goes on when the process that started it has gone. */
  outliveStarter(): void;
}

/** The body of a service's `main.ts`. The service stops on a signal, or when the pipe to its starter closes. */
export function runService<T extends Contract<T>>(name: ServiceName, define: (context: ServiceContext) => Handlers<T>) {
  const log = lazyLogger(name);
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  const works: Promise<unknown>[] = [];
  let tied = true;

  const stop = async () => {
    if (stopping.signal.aborted) return;
    stopping.abort();
    if (!(await settlesWithin(Promise.all(works), stopDeadlineMs(name)))) log.error("gave up on stopping in order");
    // An answer that says why it is stopping may still be on its way into the pipe.
    setImmediate(() => process.exit());
  };
  const fail = (error: unknown) => {
    log.error(error);
    process.exitCode = 1;
  };
  process.on("SIGTERM", stop).on("SIGINT", stop);
  process.on("disconnect", () => tied && stop());

  const handlers = define({
    signal: stopping.signal,
    log,
    env: fromParentProcess(process.env),
    progress: (text) => starter.notify("progress", text),
    live(work) {
      const ended = work.catch(fail);
      works.push(ended);
      void ended.then(stop);
    },
    outliveStarter() {
      tied = false;
    },
  });
  const starter = openPipe<StarterCalls, T>(ipcChannel(process), handlers);
  if (!process.connected) void stop();
}

/** Most services never log anything, and loading pino would add a fifth to the start of each. */
function lazyLogger(name: ServiceName): Logger {
  let loading: Promise<pino.Logger> | undefined;
  const at =
    (level: keyof Logger) =>
    (...line: unknown[]) => {
      loading ??= import("pino").then(({ default: pino }) => pino({ name }, pino.destination({ fd: 2, sync: true })));
      void loading.then((logger) => Reflect.apply(logger[level], logger, line));
    };
  return { info: at("info"), warn: at("warn"), error: at("error") };
}
