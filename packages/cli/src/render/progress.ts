import { countByStatus, type Gauge, type Status } from "@roslin/client";
import type { Colors } from "../console.ts";
import { paint } from "./swarm.ts";
import { cut } from "./width.ts";

const NEAR = 0.8;

/** Two rows: how many clones have each status, and how far the swarm is towards each limit. */
export function describeProgress(
  clones: { status: Status }[],
  gauges: Gauge[],
  colors: Colors,
  columns: number,
): string[] {
  const { dim, cyan, yellow } = colors;
  const bounded = gauges.filter(({ share }) => share !== null).length;
  const wordsWidth = gauges.reduce((sum, { name, text }) => sum + name.length + text.length + 3, 0);
  const cells = Math.min(10, Math.floor((columns - wordsWidth) / Math.max(1, bounded)) - 1);
  const bar = (share: number | null) => {
    if (share === null || cells < 3) return "";
    const filled = Math.round(share * cells);
    return `${(share >= NEAR ? yellow : cyan)("━".repeat(filled))}${dim("─".repeat(cells - filled))} `;
  };
  return [
    countByStatus(clones)
      .map(([status, count]) => `${count} ${paint(status, colors)}`)
      .join(dim(" · ")),
    gauges
      .map(({ name, text, share }) => `${dim(name)} ${bar(share)}${(share ?? 0) >= NEAR ? yellow(text) : text}`)
      .join("  "),
  ].map((row) => cut(row, columns - 1));
}
