import { clip, LOG_LEVELS, type LogLine, plural, sanitize } from "@roslin/client";
import type { Colors } from "../console.ts";
import { paintPatch } from "./patch.ts";

const PALETTE = ["cyan", "magenta", "blue", "green", "yellow"] as const;
const MAX_NAME_WIDTH = 20;
const BRIEF_LINES = { output: 8, command: 6, check: 6, text: 20, question: 20 };
const BRIEF_DIFF_LINES = 16;
const BRIEF_WIDTH = 240;

/** Turns log lines into text with a prefix for each clone. `brief` shortens them and leaves out the routine ones. */
export class LogPrinter {
  private readonly order = new Map<string, number>();
  private width = 0;

  constructor(
    private readonly colors: Colors,
    private readonly detail: "brief" | "full",
    names: string[],
    /** The clone whose lines need no prefix. */
    private readonly plain: string | null = null,
  ) {
    for (const name of names) this.meet(name);
  }

  lines(line: LogLine): string[] {
    const { colors } = this;
    if (line.msg === "" || line.type === "words" || (isRoutine(line) && this.detail === "brief")) return [];
    const color = colors[PALETTE[this.meet(line.clone) % PALETTE.length] ?? "cyan"];
    const clock = this.detail === "full" ? `${colors.dim(new Date(line.time).toTimeString().slice(0, 8))} ` : "";
    const name = `${color(sanitize(line.clone).padEnd(this.width))} ${colors.dim("│")} `;
    const prefix = clock + (line.clone === this.plain ? "" : name);
    const [mark, paint] = this.styleOf(line);
    const indent = " ".repeat(mark.length);
    return [
      ...this.shorten(line).map((text, at) => prefix + paint((at === 0 ? mark : indent) + text)),
      ...this.diffOf(line).map((text) => prefix + indent + text),
    ];
  }

  private diffOf({ diff }: LogLine): string[] {
    if (typeof diff !== "string") return [];
    return paintPatch(this.detail === "brief" ? startOfDiff(diff) : diff, this.colors);
  }

  private meet(name: string): number {
    if (!this.order.has(name)) this.order.set(name, this.order.size);
    this.width = Math.max(this.width, Math.min(name.length, MAX_NAME_WIDTH));
    return this.order.get(name) ?? 0;
  }

  private styleOf({ type, level, status }: LogLine): [string, (text: string) => string] {
    const { bold, dim, green, red, yellow } = this.colors;
    if (type === "command") return ["$ ", bold];
    if (type === "check") return ["check: ", bold];
    if (type === "output") return ["  ", level >= LOG_LEVELS.warn ? yellow : dim];
    if (type === "tool") return ["→ ", bold];
    if (type === "question") return ["? ", yellow];
    if (type === "mail" || type === "answer") return ["← ", String];
    if (type === "outcome" && status === "succeeded") return ["✓ ", green];
    if (level >= LOG_LEVELS.error) return ["✗ ", red];
    if (level >= LOG_LEVELS.warn) return ["! ", yellow];
    return type === "outcome" ? ["- ", yellow] : ["", type === "text" ? String : dim];
  }

  private shorten({ type, msg }: LogLine): string[] {
    const all = sanitize(msg).trimEnd().split("\n");
    const most = this.detail === "brief" ? BRIEF_LINES[type as keyof typeof BRIEF_LINES] : undefined;
    if (most === undefined) return all;
    const kept =
      all.length <= most + 1
        ? all
        : [...all.slice(0, most / 2), `… ${plural(all.length - most, "more line")}`, ...all.slice(-most / 2)];
    return type === "text" ? kept : kept.map((text) => clip(text, BRIEF_WIDTH));
  }
}

function startOfDiff(diff: string): string {
  const all = diff.split("\n");
  const rest = all.length - BRIEF_DIFF_LINES;
  const kept = rest <= 1 ? all : [...all.slice(0, BRIEF_DIFF_LINES), `… ${plural(rest, "more line")} in the log`];
  return kept.map((text) => clip(text, BRIEF_WIDTH)).join("\n");
}

function isRoutine({ type, epoch, passes }: LogLine): boolean {
  return type === "parked" || (type === "started" && epoch !== 1) || (type === "precheck" && !passes);
}
