import { clearScreenDown, cursorTo, moveCursor } from "node:readline";
import { gaugesOf, type SwarmState, viewSwarm } from "@roslin/client";
import type { Footer, Output } from "./console.ts";
import type { ListProgress } from "./list-progress.ts";
import { describeGauges, describeProgress } from "./render/progress.ts";

const TICK_MS = 500;

/** The status rows under a run's log. With `onChange`, the line editor draws them instead. */
export class LiveStatus implements Footer {
  rows: string[] = [];
  private swarm: SwarmState | null = null;
  private readonly timer = setInterval(() => this.update(), TICK_MS);

  constructor(
    private readonly output: Output,
    private readonly lists: ListProgress,
    private readonly onChange: (() => void) | null,
  ) {
    if (!onChange) output.footer = this;
  }

  setState(swarm: SwarmState): void {
    this.swarm = swarm;
  }

  above(write: () => void, next = this.rows): void {
    moveCursor(process.stderr, 0, -this.rows.length);
    cursorTo(process.stderr, 0);
    clearScreenDown(process.stderr);
    write();
    this.rows = next;
    process.stderr.write(next.map((row) => `${row}\n`).join(""));
  }

  close(): void {
    clearInterval(this.timer);
    if (this.onChange) return;
    this.above(() => {}, []);
    this.output.footer = null;
  }

  private update(): void {
    const { swarm, output } = this;
    if (!swarm) return;
    const { colors, columns } = output;
    const [bar, gauges] = [this.lists.row(colors, columns), gaugesOf(swarm, Date.now())];
    const rows =
      bar === null
        ? ["", ...describeProgress(viewSwarm(swarm, Date.now()).clones, gauges, colors, columns)]
        : ["", bar, describeGauges(gauges, colors, columns)];
    if (!this.onChange) this.above(() => {}, rows);
    this.rows = rows;
    this.onChange?.();
  }
}
