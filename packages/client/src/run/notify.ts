import { type Context, isOnCluster } from "@roslin/daemon";
import { notifyOfEnvironment } from "@roslin/goal-file";
import type { NotifyTarget, Subscription } from "@roslin/protocol";
import { isLocal, type SwarmState, summarize } from "@roslin/state";
import { NOTIFY_VARIABLE, readSubscription, saveSubscription, senderEnvironment } from "@roslin/system";

/** What the supervisor is told of a swarm's targets. Those of a local swarm are saved in the home. */
export function subscribe(
  context: Context,
  key: string,
  targets: NotifyTarget[],
  isOwn = !isOnCluster(context),
): Subscription {
  if (!isOwn) return targets;
  saveSubscription(context.home, key, { targets, env: senderEnvironment(context.env) });
  return "home";
}

/** A local swarm that has never had targets takes those of the environment that resumes it. */
export function defaultTargets(context: Context, state: SwarmState): NotifyTarget[] | undefined {
  const isOpen = isLocal(state) && !summarize(state).chat && !state.spec.origin.flags.hasNotify;
  return isOpen && !readSubscription(context.home, state.key) ? notifyOfEnvironment(context) : undefined;
}

/** The context for a swarm host that masks the targets' URLs, which a clone may find in the goal file. */
export function maskingTargets(context: Context, targets: NotifyTarget[] = []): Context {
  const urls = targets.flatMap((target) => ("url" in target ? target.url : []));
  if (urls.length === 0) return context;
  return { ...context, env: { ...context.env, [NOTIFY_VARIABLE]: [context.env[NOTIFY_VARIABLE], ...urls].join(" ") } };
}
