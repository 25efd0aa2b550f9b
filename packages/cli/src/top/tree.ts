import { type CloneRow, formatAge, formatTokens, formatUsd, oneLine, sanitize } from "@roslin/client";
import type { Colors } from "../console.ts";
import { paint } from "../render/swarm.ts";
import { fit } from "../render/width.ts";
import { firstShown, type Size } from "./view.ts";

const MOST_NAME = 24;
const LEAST_DOING = 16;

/** The clones around the chosen one. Where a clone has children, "own/all" adds what those have spent. */
export function drawTree(
  clones: CloneRow[],
  chosen: number,
  { columns, rows }: Size,
  nowMs: number,
  colors: Colors,
): string[] {
  const { dim, bold, cyan } = colors;
  const first = firstShown(chosen, clones.length, rows - 1);
  const shown = clones.slice(first, first + rows - 1);
  const both = (own: string, all: string) => (own === all ? own : `${own}/${all}`);
  const tokens = ({ tokens: { input, output } }: CloneRow["subtree"]) => formatTokens(input + output);
  const usd = (spent: CloneRow["subtree"]) => (spent.usd === null ? "" : formatUsd(spent.usd));
  const figures = [
    ["IDLE", ...shown.map(({ activeMs }) => (activeMs === null ? "" : formatAge(nowMs - activeMs)))],
    ["STEPS", ...shown.map(({ steps }) => String(steps))],
    ["TOKENS", ...shown.map((row) => both(tokens(row), tokens(row.subtree)))],
    ["COST", ...shown.map((row) => both(usd(row), usd(row.subtree)))],
  ]
    .filter((column) => column.slice(1).some(Boolean))
    .map((column) => column.map((cell) => cell.padStart(Math.max(...column.map(({ length }) => length)))));
  const names = shown.map(({ name, depth }) => (depth === 0 ? name : `${"  ".repeat(depth - 1)}└ ${name}`));
  const figuresWidth = figures.reduce((sum, [title = ""]) => sum + title.length + 1, 0);
  const nameWidth = Math.max(
    5,
    Math.min(MOST_NAME, columns - 13 - figuresWidth - LEAST_DOING, Math.max(...names.map(({ length }) => length))),
  );
  const row = (at: number, name: string, status: string, doing: string) =>
    [fit(name, nameWidth), fit(status, 9), ...figures.map((column) => column[at]), ` ${doing}`].join(" ");
  const place = clones.length > shown.length ? `  (${chosen + 1} of ${clones.length})` : "";
  return [
    dim(`  ${row(0, "CLONE", "STATUS", `DOING${place}`)}`),
    ...shown.map(({ status, doing, reason, result, key, item: text }, at) => {
      const item = key ?? text;
      const isChosen = first + at === chosen;
      const words = sanitize(
        oneLine(doing ?? reason ?? result ?? (shown[at]?.name.endsWith(`-${item}`) ? null : item) ?? "", 200),
      );
      const name = names[at] ?? "";
      return `${isChosen ? cyan("›") : " "} ${row(at + 1, isChosen ? bold(name) : name, paint(status, colors), doing ? words : dim(words))}`;
    }),
  ];
}
