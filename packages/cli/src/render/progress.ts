import {
  countByStatus,
  formatTokens,
  formatUsd,
  type Gauge,
  grouped,
  type ListProgress,
  type Status,
  type SwarmState,
} from "@roslin/client";
import type { Colors } from "../console.ts";
import { paint } from "./swarm.ts";
import { formatRoughly } from "./times.ts";
import { cut } from "./width.ts";

const NEAR = 0.8;

/** How many clones have each status. */
function describeStatuses(clones: { status: Status }[], colors: Colors, columns: number): string {
  const counts = countByStatus(clones).map(([status, count]) => `${count} ${paint(status, colors)}`);
  return cut(counts.join(colors.dim(" · ")), columns - 1);
}

/** Two rows, for a swarm whose clones are few enough to count. */
export function describeProgress(
  clones: { status: Status }[],
  gauges: Gauge[],
  colors: Colors,
  columns: number,
): string[] {
  return [describeStatuses(clones, colors, columns), describeGauges(gauges, colors, columns)];
}

/** How far the swarm is towards each limit. */
export function describeGauges(gauges: Gauge[], colors: Colors, columns: number): string {
  const { dim, cyan, yellow } = colors;
  const bounded = gauges.filter(({ share }) => share !== null).length;
  const wordsWidth = gauges.reduce((sum, { name, text }) => sum + name.length + text.length + 3, 0);
  const cells = Math.min(10, Math.floor((columns - wordsWidth) / Math.max(1, bounded)) - 1);
  const bar = (share: number | null) => {
    if (share === null || cells < 3) return "";
    const filled = Math.round(share * cells);
    return `${(share >= NEAR ? yellow : cyan)("━".repeat(filled))}${dim("─".repeat(cells - filled))} `;
  };
  const parts = gauges.map(
    ({ name, text, share }) => `${dim(name)} ${bar(share)}${(share ?? 0) >= NEAR ? yellow(text) : text}`,
  );
  return cut(parts.join("  "), columns - 1);
}

export function describeListProgress(
  { items, done, failed, members, membersDone }: ListProgress,
  { usd, tokens, unpriced }: SwarmState["spent"],
  leftMs: number | null,
  { dim, cyan, red }: Colors,
  columns: number,
): string {
  const used = tokens.input + tokens.output;
  const words = [
    `${grouped(done)} of ${grouped(items)} items`,
    failed > 0 && red(`${grouped(failed)} failed`),
    used > 0 && (unpriced ? `${formatTokens(used)} tokens` : formatUsd(usd)),
    leftMs !== null && `${formatRoughly(leftMs / 1000)} left`,
  ];
  const cells = Math.max(0, Math.min(30, columns - 60));
  const filled = Math.floor((cells * membersDone) / Math.max(1, members));
  const bar = `${cyan("━".repeat(filled))}${dim("─".repeat(cells - filled))}`;
  return cut(`${cells > 0 ? `${bar} ` : ""}${words.filter(Boolean).join(dim(" · "))}`, columns - 1);
}
