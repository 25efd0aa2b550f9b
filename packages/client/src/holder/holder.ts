import type { SwarmSpec } from "@roslin/protocol";
import { startService } from "@roslin/system";
import type { Context } from "../context.ts";
import type { Crew } from "../pair.ts";

export interface HolderControl {
  prepare(request: { spec: SwarmSpec; secretFiles: string[] }): SwarmSpec;
  serve(request: null): string;
  stay(request: { key: string }): null;
}

/** A pair in the care of a process of its own, so that it can outlive this command. Until `stay`, it does not. */
export function startHolder({ home, env, secretFiles, progress }: Context): Crew {
  const holder = startService<HolderControl>("holder", home, env, progress);
  return {
    prepare: (spec) => holder.call("prepare", { spec, secretFiles }),
    serve: () => holder.call("serve", null),
    async stay(key) {
      await holder.call("stay", { key });
      holder.abandon();
    },
    stop: holder.stop,
  };
}
