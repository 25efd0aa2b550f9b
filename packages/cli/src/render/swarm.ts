import {
  type CloneView,
  clip,
  ELSEWHERE,
  formatDuration,
  formatUsd,
  grouped,
  oneLine,
  type Port,
  plural,
  type RunResult,
  type Status,
  type SwarmSummary,
  type SwarmView,
  sanitize,
  type Tokens,
} from "@roslin/client";
import type { Colors } from "../console.ts";
import { deliveryRows, describeKept } from "./changes.ts";
import { forecastRows, listRows } from "./lists.ts";
import { describeQuestions } from "./questions.ts";
import { type Cell, table } from "./table.ts";

const MOST_CLONES_AT_END = 40;
const RESULT_CHARS = 4000;

export function describeSwarms(swarms: (SwarmSummary & { disk?: number | null })[], colors: Colors): string[] {
  if (swarms.length === 0) return ["There are no swarms yet. `roslin run FILE` starts one."];
  const hasDisk = swarms.some(({ disk }) => disk);
  const rows = swarms.map((swarm) => [
    swarm.swarm,
    paint(swarm.status, colors),
    `${swarm.finished}/${swarm.total}`,
    total(swarm.tokens),
    swarm.usd === null ? "-" : formatUsd(swarm.usd),
    hasDisk ? (swarm.disk ? formatBytes(swarm.disk) : "-") : "",
    `${formatDuration(Math.max(1, Math.round((Date.now() - Date.parse(swarm.created)) / 1000)) * 1000)} ago`,
    sanitize(swarm.reason ?? (swarm.kept ? "its sandboxes are kept" : "")),
  ]);
  const head = ["SWARM", "STATUS", "ENDED", "TOKENS", "COST", hasDisk ? "DISK" : "", "STARTED", ""].map(
    (title) => title && colors.dim(title),
  );
  const asking = swarms.flatMap(({ swarm, answer }) =>
    !answer ? [] : ["", `${swarm} has a question. See it: ${colors.bold(`roslin ps ${swarm}`)}`, `  ${answer}`],
  );
  return [...table([head, ...rows]), ...asking];
}

export function describeTree(view: SwarmView & { disk?: number | null }, colors: Colors, columns: number): string[] {
  const name = indenter(view.clones);
  const isSpread = !view.local;
  const rows = view.clones.map((clone) => [
    name(clone),
    paint(clone.status, colors),
    isSpread ? sanitize(clone.worker ?? "-") : "",
    String(clone.pid ?? "-"),
    String(clone.steps),
    total(clone.tokens),
    remark(clone, 100),
  ]);
  const head = ["CLONE", "STATUS", isSpread ? "WORKER" : "", "PID", "STEPS", "TOKENS", ""].map(
    (title) => title && colors.dim(title),
  );
  const questions = describeQuestions(view.swarm, view.questions, view.clones.length === 1, colors);
  return [
    headline(view, colors),
    "",
    ...table([head, ...rows], "", columns),
    "",
    ...table([...facts(view, colors), ...(view.disk ? [[colors.dim("disk"), formatBytes(view.disk)]] : [])]),
    ...questions,
  ];
}

/** The summary that `run` prints at the end. */
export function describeEnd(
  view: SwarmView,
  { delivered, report, lists, result: answer }: Omit<RunResult, "view"> & { report: string | null },
  cwd: string,
  colors: Colors,
  columns: number,
): string[] {
  const name = indenter(view.clones);
  const isMany = view.clones.length > MOST_CLONES_AT_END;
  // A sample shows what has run. Any other long list shows what went wrong first.
  const isShown = ({ status }: CloneView) => (view.forecast ? status !== "pending" : !isMany || status !== "succeeded");
  const shown = view.clones
    .filter(isShown)
    .sort((a, b) => (isMany ? Number(b.status === "failed") - Number(a.status === "failed") : 0))
    .slice(0, MOST_CLONES_AT_END);
  const rows = shown.map((clone) => [
    name(clone),
    paint(clone.status, colors),
    clone.status === "succeeded" ? colors.dim(clone.checked ? "checked" : "unchecked") : "",
    clone.steps > 0 ? colors.dim(plural(clone.steps, "step")) : "",
    remark(
      answer && clone.result === answer ? { ...clone, result: null } : clone,
      clone.reason || view.forecast ? 400 : 60,
    ),
  ]);
  const rest = view.clones.length - shown.length;
  const others = shown.length > 0 ? `and ${plural(rest, "more clone")}` : `${plural(rest, "clone")} succeeded`;
  return [
    "",
    headline(view, colors),
    ...table(rows, "  ", columns),
    ...(rest > 0 ? [colors.dim(`  ${others}: roslin ps ${view.swarm}`)] : []),
    ...shown.flatMap(({ name, judgement }) =>
      judgement ? ["", `${colors.bold(`${name} won its race.`)} ${sanitize(judgement)}`] : [],
    ),
    ...(answer ? ["", sanitize(clip(answer, RESULT_CHARS))] : []),
    "",
    ...table([
      ...deliveryRows(delivered, view.swarm, delivered.withheld === ELSEWHERE ? null : view.workspace, cwd, colors),
      ...listRows(view.swarm, lists, colors),
      [colors.dim("logs"), `roslin logs ${view.swarm}`],
      ...(report === null ? [] : [[colors.dim("report"), sanitize(report)]]),
      ...facts(view, colors, lists.neededLimit),
    ]),
    ...describeKept(delivered, `roslin pull ${view.swarm}`, false, colors),
    ...describeQuestions(view.swarm, view.questions, false, colors),
  ];
}

export function describePort({ address, outside, inside }: Port): string {
  return `${address.includes(":") ? `[${address}]` : address}:${outside}${inside === outside ? "" : ` → ${inside}`}`;
}

function headline({ swarm, status, reason, seconds }: SwarmView, colors: Colors): string {
  const isLive = status === "running" || status === "pending";
  const time = `${isLive ? "for" : "after"} ${formatDuration(seconds * 1000)}`;
  return `${colors.bold(swarm)} ${paint(status, colors)} ${time}${reason ? `: ${sanitize(reason)}` : ""}`;
}

function facts(view: SwarmView, colors: Colors, neededLimit: string | null = null): string[][] {
  const { dim, bold } = colors;
  const { input, output, cached } = view.tokens;
  const used = `${grouped(input)} in${cached > 0 ? ` (${grouped(cached)} cached)` : ""}, ${grouped(output)} out`;
  const cost = view.usd === null ? "" : `, $${view.usd.toFixed(view.usd < 1 ? 4 : 2)}`;
  const rows = [
    [dim("tokens"), input + output === 0 ? "none" : `${used}${cost}${view.estimated ? " (partly estimated)" : ""}`],
  ];
  for (const clone of view.clones)
    for (const port of clone.ports) rows.push([dim("port"), `${describePort(port)} (${clone.name})`]);
  if (view.kept) rows.push([dim("kept"), `its sandboxes run on until: ${bold(`roslin stop ${view.swarm}`)}`]);
  if (view.forecast) rows.push(...forecastRows(view.forecast, colors));
  const raise = neededLimit ? `${bold(` --limit ${neededLimit}`)}, since the rest may not fit its budget` : "";
  if (view.resume) rows.push([dim("go on"), bold(view.resume) + raise]);
  if (view.status === "failed") rows.push([dim("retry"), bold(`roslin resume ${view.swarm} --failed`)]);
  return rows;
}

/** Each clone comes before its children, so one pass finds every depth. */
function indenter(clones: CloneView[]): (clone: CloneView) => string {
  const depths = new Map<string | null, number>();
  for (const { name, parent } of clones) depths.set(name, (depths.get(parent) ?? -1) + 1);
  return ({ name, key, item: text }) => {
    const item = key ?? text;
    const label = item === null || name.endsWith(`-${item}`) ? name : `${name} (${sanitize(oneLine(item, 24))})`;
    return "  ".repeat(depths.get(name) ?? 0) + label;
  };
}

/** The reason for a failure may wrap. Any other text is cut to fit the row. */
function remark({ status, reason, result }: CloneView, length: number): Cell {
  const isWhole = reason !== null && status !== "waiting";
  return (room) => sanitize(oneLine(reason ?? result ?? "", isWhole ? length : Math.max(12, Math.min(length, room))));
}

function total({ input, output }: Tokens): string {
  return grouped(input + output);
}

export function paint(status: Status, { green, red, yellow, cyan, dim }: Colors): string {
  const colors = {
    succeeded: green,
    failed: red,
    stopped: yellow,
    skipped: yellow,
    paused: yellow,
    running: cyan,
    waiting: dim,
    pending: dim,
  };
  return colors[status](status);
}

function formatBytes(bytes: number): string {
  const power = Math.min(4, Math.floor(Math.log10(Math.max(1, Number(bytes.toPrecision(3)))) / 3));
  return `${Number((bytes / 1000 ** power).toPrecision(3))} ${["B", "kB", "MB", "GB", "TB"][power]}`;
}
