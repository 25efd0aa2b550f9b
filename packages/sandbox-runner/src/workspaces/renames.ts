import type { CommandRequest, CommandResult } from "@roslin/protocol";
import type { EffectLog } from "../effect-log.ts";

// An overlay that an ordinary user has mounted refuses to rename a folder of its lower layer. `mv` then copies the
// folder, but git and most libraries fail. So the copy is turned into a plain one as soon as a command needs that.

const MAY_RENAME = /\bgit\b[^\n;|&]*\bmv\b|\b(os|fs|fsp|promises|File|\))\.(rename|replace)|\brenameSync\b/;
const REFUSED = /cross-device link|\bEXDEV\b|CrossesDevices/i;
const NOTICE = "A folder could not be renamed because of how this copy was stored. That is fixed now, so try again.";

interface Overlay {
  copy: { readonly isOverlay: boolean };
  effects: EffectLog;
  run(request: CommandRequest): Promise<CommandResult>;
  /** Unless it may end the sandbox's jobs, it does nothing while there are any. */
  flatten(mayEndJobs: boolean): Promise<void>;
}

/** Runs a command in an isolated copy. A check or a setup, which is safe to repeat, is run again if a rename failed. */
export async function runOnOverlay(request: CommandRequest, { copy, effects, run, flatten }: Overlay) {
  if (copy.isOverlay && MAY_RENAME.test(request.command) && !effects.hasBegun(request.id)) await flatten(false);
  const result = await run(request);
  const repeat = { ...request, id: `-${request.id}` };
  if (effects.hasBegun(repeat.id)) return run(repeat);
  if (!copy.isOverlay || result.state !== "exited" || !REFUSED.test(result.output.head + result.output.tail))
    return result;
  await flatten(true);
  return request.attended ? { ...result, notices: [NOTICE] } : run(repeat);
}
