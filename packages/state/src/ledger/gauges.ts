import { formatDuration, formatTokens, formatUsd } from "@roslin/base";
import { amountOf } from "@roslin/protocol";
import { nearestLimit, type SwarmState, workedMs } from "./state.ts";

/** How far a swarm has come towards one limit. With no limit, `share` is null. */
export interface Gauge {
  name: "tokens" | "cost" | "time" | "steps";
  text: string;
  share: number | null;
}

/** For steps, it is the unfinished clone that is nearest to its limit. */
export function gaugesOf(swarm: SwarmState, nowMs: number): Gauge[] {
  const { spent, limits } = swarm;
  const gauge = (
    name: Gauge["name"],
    used: number,
    limit: number | null,
    format: (amount: number) => string,
  ): Gauge => ({
    name,
    text: limit === null ? format(used) : `${format(used)} of ${format(limit)}`,
    share: limit === null ? null : Math.min(1, used / limit),
  });
  const { tokens } = amountOf(spent);
  let steps: Gauge | null = null;
  for (const clone of swarm.clones.values()) {
    if (clone.outcome || clone.steps === 0) continue;
    const own = gauge("steps", clone.steps - clone.stepsForgiven, nearestLimit(swarm, clone, "steps").value, String);
    if ((own.share ?? 0) >= (steps?.share ?? 0)) steps = own;
  }
  return [
    gauge("tokens", tokens, limits.tokens, formatTokens),
    ...(limits.usd !== null || (tokens > 0 && !spent.unpriced)
      ? [gauge("cost", spent.usd, limits.usd, formatUsd)]
      : []),
    gauge("time", Math.floor(workedMs(swarm, nowMs) / 1000) * 1000, limits.timeMs, (ms) =>
      ms === 0 ? "0s" : formatDuration(ms),
    ),
    ...(steps ? [steps] : []),
  ];
}
