import { randomUUID } from "node:crypto";
import { RoslinError } from "@roslin/base";
import { isHub, type Session, SwarmHost } from "@roslin/daemon";
import type { ResumeChanges, Target } from "@roslin/protocol";
import { isLocal, NO_HOST, type SwarmState, whyStillPaused } from "@roslin/state";
import { readSubscription } from "@roslin/system";
import type { ResumeOptions } from "../api/options.ts";
import { noteRebase, rebaseFor } from "../files/rebase.ts";
import type { SharedSession } from "../shared-session.ts";
import { changesFor, remainingWork } from "./changes.ts";
import { maskingTargets } from "./notify.ts";
import { Run } from "./run.ts";

/** Goes on with a swarm, or with one clone and those below it. If another process hosts it, the run only follows. */
export function resumeSwarm(
  shared: SharedSession,
  target: Target,
  options: ResumeOptions = {},
  caller?: string,
): Promise<Run> {
  return shared.use(async (session) => {
    const sinceMs = Date.now();
    const { swarm, key, clone, state } = await session.find(target);
    const changes = changesFor(shared, state, clone, options);
    // Nobody follows a detached run, so nobody would see it pause again at once.
    const isUnchanged = options.detach && !changes.model && !changes.revision && !changes.failed;
    const why = isUnchanged && whyStillPaused(state, clone, changes.limits);
    if (why) throw new RoslinError("conflict", why);
    if (changes.failed) changes.rebase = await rebaseFor(session, state, shared.warn);
    const host = await offerHost(session, state, changes, (swarmHost) =>
      session.call("resume", { id: randomUUID(), swarm, clone: clone ?? undefined, swarmHost, caller, ...changes }),
    );
    if (changes.rebase) await noteRebase(session, state, changes.rebase);
    return new Run(shared, session, { swarm, key, spec: state.spec, clone: host ? null : clone, sinceMs }, host);
  });
}

/** A run that changes nothing, and only follows. */
export function followSwarm(shared: SharedSession, target: Target): Promise<Run> {
  return shared.use(async (session) => {
    const sinceMs = Date.now();
    const { swarm, key, clone, state } = await session.find(target);
    return new Run(shared, session, { swarm, key, spec: state.spec, clone, sinceMs }, null);
  });
}

/** Starts a detached swarm host for a local swarm that has been given work, and that nothing runs. */
export async function wakeSwarm(session: Session, swarm: string): Promise<void> {
  const { key, state } = await session.find({ swarm });
  const host = await offerHost(session, state, {}, async (swarmHost) =>
    swarmHost === undefined ? { swarmHost: null } : session.call("wake", { swarm, swarmHost }),
  );
  await host?.detach(key).catch((error) => host.stop().then(() => Promise.reject(error)));
}

/** Calls `offer`, with a new swarm host if the swarm is local and has work. Returns that host if it was accepted. */
async function offerHost(
  session: Session,
  state: SwarmState,
  changes: ResumeChanges,
  offer: (swarmHost: string | undefined) => Promise<{ swarmHost: string | null }>,
): Promise<SwarmHost | null> {
  const hasWork = state.unfinished > 0 || changes.failed || changes.revision;
  if (!(session.isLocal && isLocal(state) && hasWork)) return offer(undefined).then(() => null);
  if (isHub(session.context.home)) {
    const why = "would run with all of this machine's keys and files, where the cluster could reach it";
    throw new RoslinError(
      "conflict",
      `${state.name} is this machine's own, and ${why}. Stop \`roslin up --listen\` first.`,
    );
  }
  const host = SwarmHost.start(
    maskingTargets(session.context, readSubscription(session.context.home, state.key)?.targets),
  );
  let isAccepted = false;
  try {
    // A swarm that is running has been prepared already, with keys that this command need not have.
    if (state.swarmHost === NO_HOST || state.pause) await host.prepare(remainingWork(state, changes));
    const name = await host.serve(session.connection);
    isAccepted = (await offer(name)).swarmHost === name;
    return isAccepted ? host : null;
  } finally {
    if (!isAccepted) await host.stop();
  }
}
