import { RoslinError, Serial } from "@roslin/base";
import { runService } from "@roslin/system";
import { Engine, type EngineControl } from "./engine.ts";

// A process of its own, so that a model which runs out of memory or crashes takes no clone with it.
runService<EngineControl>("engine", ({ signal, progress }) => {
  const turns = new Serial();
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
      turns.run(() => {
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
