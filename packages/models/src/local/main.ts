import { RoslinError, Serial } from "@roslin/base";
import { runService } from "@roslin/system";
import { Engine, type EngineControl } from "./engine.ts";

// The engine is a separate process, so that a model which crashes or runs out of memory takes no clone with it.
runService<EngineControl>("engine", ({ signal, progress }) => {
  const queue = new Serial();
  const cancelled = new Set<number>();
  let engine: Engine | undefined;
  // An orderly exit would wait for llama.cpp's threads, and there is nothing to save.
  signal.addEventListener("abort", () => process.kill(process.pid, "SIGKILL"));
  return {
    async load(request) {
      engine = await Engine.load(request);
      return { context: engine.context };
    },
    generate: ({ id, ...request }) =>
      queue.run(() => {
        if (!engine) throw new RoslinError("internal", "No model has been loaded.");
        return engine.generate(request, () => {
          if (cancelled.delete(id)) throw new RoslinError("conflict", "The request was cancelled.");
          progress(String(id));
        });
      }),
    cancel({ id }) {
      cancelled.add(id);
      return null;
    },
  };
});
