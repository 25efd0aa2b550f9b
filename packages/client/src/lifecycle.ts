import { randomUUID } from "node:crypto";
import { RoslinError } from "@roslin/base";
import { type Session, waitForDetachedHosts } from "@roslin/daemon";
import type { Target } from "@roslin/protocol";
import { type CloneState, cloneOf, summarize } from "@roslin/state";
import { PullHistory } from "./files/pull-history.ts";
import { stateUnlessDamaged } from "./ledger.ts";
import { claim, discardFiles, discardSandboxes } from "./storage/sweep.ts";

/** Resolves when the processes of the swarm, or of the clone and those below it, have gone. */
export async function pauseSwarm(session: Session, target: Target, reason: string) {
  const { key, swarm, clone } = await session.call("find", target);
  const paused = await session.call("pause", { id: randomUUID(), swarm, clone: clone ?? undefined, reason });
  const isDown = ({ held, placement, sandbox }: CloneState) =>
    !held || (!placement && sandbox.state !== "open" && sandbox.state !== "idle");
  await session.stateWhen(key, (state) =>
    clone === null ? state.rested || !state.pause : paused.clones.every((name) => isDown(cloneOf(state, name))),
  );
  return paused;
}

/** Resolves when the clones' processes and sandboxes have gone. */
export async function stopSwarm(session: Session, target: Target) {
  const { key, swarm, clone } = await session.call("find", target);
  const stopped = await session.call("stop", { id: randomUUID(), swarm, clone: clone ?? undefined });
  const isGone = ({ placement, sandbox }: CloneState) => !placement && sandbox.state === "none";
  if (clone === null) await session.rested(key);
  else await session.stateWhen(key, (state) => state.rested || isGone(cloneOf(state, clone)));
  if (clone === null && session.isLocal) await discardSandboxes(session, key, false);
  return stopped;
}

/** Deletes all that is stored of a swarm, except its workspace. */
export async function removeSwarm(session: Session, name: string, isForced: boolean): Promise<string> {
  const { home } = session.context;
  const { key, swarm } = await session.call("find", { swarm: name });
  const state = await stateUnlessDamaged(session, key);
  if (state?.rested && !isForced && new PullHistory(home, key).hasUnpulledResults(state)) {
    const fix = `Run \`roslin pull ${swarm}\` first, or add --force.`;
    throw new RoslinError("conflict", `${swarm} has results that have not been pulled to this machine. ${fix}`);
  }
  if (state?.rested && summarize(state).kept) await stopSwarm(session, { swarm });
  if (state?.pause || state?.unfinished === 0) await waitForDetachedHosts(home, key);
  await claim(session, key, swarm);
  await session.call("remove", { swarm });
  await discardFiles(session, key, swarm);
  return swarm;
}
