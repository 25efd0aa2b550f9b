import {
  type Estimate,
  type Forecast,
  formatTokens,
  formatUsd,
  grouped,
  type ListSummary,
  listNames,
  plural,
} from "@roslin/client";
import type { Colors } from "../console.ts";
import { formatRoughly } from "./times.ts";

/** The rows that say how large each list was, where its clones do not show that, and where its table is. */
export function listRows(swarm: string, { sizes }: ListSummary, { dim }: Colors): string[][] {
  const notable = sizes.filter(({ items, leftOut }) => items === 0 || leftOut > 0);
  const rows = notable.map(({ name, items, leftOut }) => {
    const old = leftOut > 0 ? `; ${grouped(leftOut)} left out, which earlier runs have done` : "";
    return [dim(name), `${items === 0 ? "nothing to do" : plural(items, "new item")}${old}`];
  });
  return sizes.some(({ items }) => items > 0) ? [...rows, [dim("results"), `roslin results ${swarm}`]] : rows;
}

export function forecastRows({ left, usd, tokens, seconds, unsampled }: Forecast, { dim }: Colors): string[][] {
  const ranged = ({ low, likely, high }: Estimate, format: (amount: number) => string, unit = "") =>
    `${format(likely)}${unit} (${format(low)} to ${format(high)})`;
  const cost =
    usd && usd.high > 0
      ? ranged(usd, formatUsd)
      : ranged(tokens, (count) => formatTokens(Math.round(count)), " tokens");
  const rest = `the other ${plural(left, "item")} should take ${tokens.high > 0 ? `${cost} and ` : ""}${ranged(seconds, formatRoughly)}`;
  return [
    ...(left > 0 ? [[dim("forecast"), rest]] : []),
    ...(unsampled.length > 0
      ? [[dim("unknown"), `no item of ${listNames(unsampled)} has run yet, so it has no forecast`]]
      : []),
  ];
}
