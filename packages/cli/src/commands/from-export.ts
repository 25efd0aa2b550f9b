import { type Export, importSwarm, RoslinError, Run, readLimits, refuseOverrides, toFailure } from "@roslin/client";
import { type Invocation, withClient } from "../command.ts";
import { background, foreground } from "../foreground.ts";
import type { Flags } from "./goal-options.ts";

/** What `run` does with an export: `import`, and then `resume`. */
export function goOnFrom(
  saved: Export,
  flags: Flags & { name?: string; detach?: boolean },
  invocation: Invocation,
): Promise<number> {
  const { model, baseUrl, debug, detach } = flags;
  refuseOverrides({ ...flags, vars: flags.var });
  const limits = readLimits(flags.limit);
  return withClient(invocation.context, async (client) => {
    const { swarm, workspace } = await importSwarm(client, saved, flags);
    invocation.console.note(`Imported ${swarm}, which works in ${workspace}.`);
    const run = await Run.resume(client, { swarm }, { model, baseUrl, debug, detach, limits }).catch((error) => {
      const { code, message } = toFailure(error);
      throw new RoslinError(code, `${message}\nIt stays imported. Mend that, and then: roslin resume ${swarm}`, {
        cause: error,
      });
    });
    return detach ? background(run, invocation) : foreground(run, invocation, "pause");
  });
}
