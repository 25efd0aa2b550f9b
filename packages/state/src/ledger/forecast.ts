import { amountOf, type Estimate, type Forecast } from "@roslin/protocol";
import { isOutsideSample } from "./dependencies.ts";
import { itemsIn, pipelinesOf } from "./groups.ts";
import type { CloneState, SwarmState } from "./state.ts";

/** Student's t for a range of 90%, by the size of the sample from 1. One item shows no spread, so it counts as two. */
const STUDENT_T = [6.31, 6.31, 2.92, 2.35, 2.13, 2.02, 1.94, 1.89, 1.86, 1.83, 1.81];
/** A few items can agree by chance, so their standard deviation counts as at least this share of their mean. */
const LEAST_SPREAD = 0.25;

/** What the items outside the sample will take, through all their stages, if they are like those in it. */
export function forecastOf(swarm: SwarmState): Forecast {
  const none = { low: 0, likely: 0, high: 0 };
  const forecast: Forecast = { sampled: 0, left: 0, usd: none, tokens: none, seconds: none, unsampled: [] };
  for (const pipeline of pipelinesOf(swarm)) {
    const items = itemsIn(pipeline).map((stages) => stages.flat());
    if (items[0]?.[0]?.parent) continue;
    const left = items.filter((clones) => clones.some((clone) => isOutsideSample(swarm, clone))).length;
    const sample = items.filter(
      (clones) => clones.every(({ outcome }) => outcome) && clones.some(({ epoch }) => epoch > 0),
    );
    const name = pipeline[0]?.spec.name ?? "";
    if (sample.length === 0) {
      if (left > 0 || swarm.clones.get(name)?.outcome === null) forecast.unsampled.push(name);
      continue;
    }
    const total = (measure: (clone: CloneState) => number) =>
      predictTotal(
        sample.map((clones) => sum(clones.map(measure))),
        left,
      );
    const work = total(({ clock }) => clock.workedMs / 1000);
    // The machine or the provider may be no faster with more at once than the sample had.
    const atOnce = (most: number) => Math.max(1, Math.min(most, left, swarm.limits.parallel));
    const seconds = {
      low: work.low / atOnce(left),
      likely: work.likely / atOnce(left),
      high: work.high / atOnce(sample.length),
    };
    forecast.sampled += sample.length;
    forecast.left += left;
    const usd = total(({ subtreeSpent }) => subtreeSpent.usd);
    const tokens = total(({ subtreeSpent }) => amountOf(subtreeSpent).tokens);
    forecast.usd = swarm.spent.unpriced ? null : plus(forecast.usd ?? none, usd);
    forecast.tokens = plus(forecast.tokens, tokens);
    forecast.seconds = plus(forecast.seconds, seconds);
  }
  return forecast;
}

/**
 * A prediction interval for the sum of `count` more values. It goes no lower than half of what the cheapest would give.
 */
export function predictTotal(values: number[], count: number): Estimate {
  const mean = sum(values) / values.length;
  const deviation = Math.sqrt(sum(values.map((value) => (value - mean) ** 2)) / Math.max(1, values.length - 1));
  const t = STUDENT_T[Math.min(values.length, STUDENT_T.length) - 1] ?? 0;
  const margin = t * Math.max(deviation, mean * LEAST_SPREAD) * Math.sqrt(count ** 2 / values.length + count);
  const least = (values.reduce((a, b) => Math.min(a, b)) * count) / 2;
  return { low: Math.max(least, mean * count - margin), likely: mean * count, high: mean * count + margin };
}

function sum(values: number[]): number {
  return values.reduce((a, b) => a + b, 0);
}

function plus(a: Estimate, b: Estimate): Estimate {
  return { low: a.low + b.low, likely: a.likely + b.likely, high: a.high + b.high };
}
