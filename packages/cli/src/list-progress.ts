import { type LogLine, listProgressOf, type SwarmState } from "@roslin/client";
import type { Colors } from "./console.ts";
import { describeListProgress } from "./render/progress.ts";

/** From this many items on, a progress bar takes the place of their clones' lines. */
const MANY_ITEMS = 50;
/** How many failures are still shown as lines. */
const MAX_FAILURES_SHOWN = 10;
/** Where nothing can be redrawn, a line is printed for each tenth of the list, and at least this often. */
const QUIET_MS = 60_000;

/** Follows the lists of a run. Once they are large, it holds back their clones' lines and sums them up instead. */
export class ListProgress {
  private swarm: SwarmState | null = null;
  private isLarge = false;
  /** Lines of clones that the ledger has yet to name here, and all lines after them. */
  private readonly early: LogLine[] = [];
  private failuresShown = 0;
  /** The rate is measured from here. */
  private start: { membersDone: number; atMs: number } | null = null;
  private printed = { tenth: -1, atMs: 0 };

  constructor(private readonly show: (line: LogLine) => void) {}

  take(line: LogLine): void {
    this.early.push(line);
    this.flush(false);
  }

  setState(swarm: SwarmState): void {
    this.swarm = swarm;
    if (!this.isLarge && swarm.groups.size > 0) {
      const sizes = [...swarm.groups.values()].map(({ members }) => Math.min(members.size, swarm.sample ?? Infinity));
      this.isLarge = Math.max(...sizes) >= MANY_ITEMS;
    }
    this.flush(false);
  }

  flush(isLast = true): void {
    const unknown = isLast ? -1 : this.early.findIndex(({ clone }) => !this.swarm?.clones.has(clone));
    for (const line of this.early.splice(0, unknown < 0 ? Infinity : unknown))
      if (this.isWorthShowing(line)) this.show(line);
  }

  /** The progress bar, or null while no list is large. */
  row(colors: Colors, columns: number): string | null {
    if (!this.swarm || !this.isLarge) return null;
    const [progress, nowMs] = [listProgressOf(this.swarm), Date.now()];
    this.start ??= { membersDone: progress.membersDone, atMs: nowMs };
    const gained = progress.membersDone - this.start.membersDone;
    const left = progress.members - progress.membersDone;
    const leftMs =
      gained > 0 && left > 0 && this.swarm.sample === null ? ((nowMs - this.start.atMs) / gained) * left : null;
    return describeListProgress(progress, this.swarm.spent, leftMs, colors, columns);
  }

  /** The same row, if it is time to print another. */
  dueRow(colors: Colors): string | null {
    if (!this.swarm || !this.isLarge) return null;
    const { members, membersDone } = listProgressOf(this.swarm);
    const tenth = Math.floor((10 * membersDone) / members);
    if (tenth === this.printed.tenth && Date.now() - this.printed.atMs < QUIET_MS) return null;
    this.printed = { tenth, atMs: Date.now() };
    return this.row(colors, 100);
  }

  private isWorthShowing(line: LogLine): boolean {
    if (!this.isLarge || line.type === "question" || !this.isInList(line.clone)) return !this.isRoutineMail(line);
    const isTrouble = line.type === "paused" || (line.type === "outcome" && line.status === "failed");
    return isTrouble && ++this.failuresShown <= MAX_FAILURES_SHOWN;
  }

  /** A superior logs each outcome that it gets. */
  private isRoutineMail({ type, kind, from }: LogLine): boolean {
    return this.isLarge && type === "mail" && kind === "outcome" && this.isInList(String(from));
  }

  private isInList(name: string | null): boolean {
    const clone = this.swarm?.clones.get(name ?? "");
    return clone !== undefined && (clone.spec.member !== undefined || this.isInList(clone.parent));
  }
}
