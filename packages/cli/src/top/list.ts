import { type Client, type SwarmSummary, sanitize } from "@roslin/client";
import type { Colors } from "../console.ts";
import { describeSwarms } from "../render/swarm.ts";
import { describeKeys, firstShown, moved, padded, type Size, type View } from "./view.ts";

export class SwarmList implements View {
  private swarms: SwarmSummary[] = [];
  private chosen: string | undefined;
  private notice = "";

  constructor(
    private readonly client: Client,
    private readonly colors: Colors,
    private readonly leave: () => void,
    private readonly open: (swarm: string) => void,
  ) {}

  async refresh(): Promise<void> {
    this.swarms = await this.client.list();
  }

  say(notice: string): undefined {
    this.notice = sanitize(notice);
  }

  draw({ rows }: Size): string[] {
    const { swarms, colors, at } = this;
    const first = firstShown(at, swarms.length, rows - 2);
    const [head = "", ...shown] = describeSwarms(
      swarms.slice(first, first + rows - 2).map((each) => ({ ...each, answer: null })),
      colors,
    );
    const list = [`  ${head}`, ...shown.map((row, index) => `${first + index === at ? colors.cyan("›") : " "} ${row}`)];
    return [
      ...padded(list, rows - 1),
      colors.yellow(this.notice) + describeKeys({ "↑↓": "choose", enter: "open", q: "quit" }, colors),
    ];
  }

  press(key: string): void {
    const { swarms, at } = this;
    this.notice = "";
    this.chosen = swarms[moved(at, swarms.length, key) ?? at]?.swarm;
    if (key === "q" || key === "escape") this.leave();
    if ((key === "return" || key === "right") && this.chosen !== undefined) this.open(this.chosen);
  }

  close(): void {}

  private get at(): number {
    return Math.max(
      0,
      this.swarms.findIndex(({ swarm }) => swarm === this.chosen),
    );
  }
}
