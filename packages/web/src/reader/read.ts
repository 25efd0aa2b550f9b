import { Worker } from "node:worker_threads";
import { installed } from "@roslin/system";

const LIMITS = { timeMs: 20_000, memoryMb: 512 };

export interface Article {
  title: string;
  text: string;
  needsScripts: boolean;
}

/** Converts HTML to Markdown. A hostile page can take minutes to parse, so this uses a thread that can be ended. */
export function read(html: string, url: URL, signal: AbortSignal): Promise<Article> {
  const resourceLimits = { maxOldGenerationSizeMb: LIMITS.memoryMb };
  const thread = new Worker(installed("dist", "reader.js"), { workerData: { html, url: url.href }, resourceLimits });
  const stop = () => void thread.terminate();
  const deadline = setTimeout(stop, LIMITS.timeMs);
  signal.addEventListener("abort", stop);
  return new Promise<Article>((resolve, reject) => {
    const fail = () => reject(new Error("it is too large or too tangled to be read"));
    thread.on("message", resolve).on("error", fail).on("exit", fail);
  }).finally(() => {
    stop();
    clearTimeout(deadline);
    signal.removeEventListener("abort", stop);
  });
}
