import { RoslinError, toFailure } from "@roslin/base";
import { readLimits, readNotifyFlag } from "@roslin/goal-file";
import { NOTIFY_VARIABLE } from "@roslin/system";
import type { StartOptions } from "../api/options.ts";
import type { Export } from "../export/format.ts";
import { importSwarm } from "../export/import.ts";
import { asTexts } from "../goals/overrides.ts";
import type { SharedSession } from "../shared-session.ts";
import { resumeSwarm } from "./resume.ts";
import type { Run } from "./run.ts";

/** Imports an export, and resumes it. */
export async function startExport(shared: SharedSession, saved: Export, options: StartOptions): Promise<Run> {
  if (options.vars || options.approve)
    throw new RoslinError("bad_input", "An export keeps its variables and its policy. Remove --var and --approve.");
  if (options.branch !== undefined || options.check !== undefined)
    throw new RoslinError("bad_input", "An export keeps its checks and its branch. Remove --branch and --check.");
  const { env, progress } = shared.context;
  const { model, baseUrl, effort, debug, detach, limits, sample, notify = env[NOTIFY_VARIABLE] } = options;
  const changes = { model, baseUrl, effort, debug, detach, limits, sample, notify };
  // A mistake in these is reported before anything is stored.
  readLimits(asTexts(limits));
  readNotifyFlag(notify, undefined);
  return shared.use(async (session) => {
    const { swarm, workspace } = await importSwarm(session, saved, options);
    progress(`Imported ${swarm}, which works in ${workspace}.`);
    return resumeSwarm(shared, { swarm }, changes).catch((error) => {
      const { code, message } = toFailure(error);
      const fix = `It stays imported. Fix that, and then: roslin resume ${swarm}`;
      throw new RoslinError(code, `${message}\n${fix}`, { cause: error });
    });
  });
}
