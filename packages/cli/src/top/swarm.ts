import {
  type CloneMonitor,
  type CloneRow,
  hasCode,
  hasEnded,
  messageOf,
  type Observation,
  type Overview,
  plural,
  type ScreenLine,
  type SwarmHandle,
  sanitize,
} from "@roslin/client";
import type { Colors } from "../console.ts";
import { LogPrinter } from "../render/log.ts";
import { paintLine } from "../render/painted.ts";
import { describeProgress } from "../render/progress.ts";
import { paint } from "../render/swarm.ts";
import { fit, wrap } from "../render/width.ts";
import { confirmDialog, type Dialog, questionDialog, textDialog } from "./dialogs.ts";
import { drawTree } from "./tree.ts";
import { describeKeys, moved, padded, type Size, type View } from "./view.ts";

const SIDE_BY_SIDE_COLUMNS = 130;
const CHECK_MS = 2000;
const KEPT_ROWS = 300;

interface Exits {
  back(): void;
  leave(): void;
}

/** The chosen clone's log and terminal. */
interface Focus {
  clone: string;
  monitor: CloneMonitor;
  stop: AbortController;
  log: string[];
  screen: ScreenLine[];
}

/** One swarm: its tree, and beside or below that the chosen clone. */
export class SwarmDetail implements View {
  private readonly closed = new AbortController();
  private overview: Overview;
  private focus: Focus | null = null;
  private dialog: Dialog | null = null;
  private pane: "log" | "terminal" = "log";
  private notice = "";
  private checkedAtMs = Date.now();

  private constructor(
    private readonly swarm: SwarmHandle,
    private readonly colors: Colors,
    private readonly observation: Observation,
    private chosen: string | null,
    private readonly exits: Exits,
  ) {
    this.overview = observation.overview();
    this.chosen ??= this.overview.clones.find(({ status }) => !hasEnded(status))?.name ?? null;
    this.attempt(observation.follow(this.closed.signal), "");
  }

  static async open(swarm: SwarmHandle, colors: Colors, clone: string | null, exits: Exits): Promise<SwarmDetail> {
    return new SwarmDetail(swarm, colors, await swarm.observe(), clone, exits);
  }

  async refresh(): Promise<void> {
    if (Date.now() - this.checkedAtMs > CHECK_MS && !(await this.exists())) return this.exits.back();
    this.overview = this.observation.overview();
    const { name: clone } = this.row;
    if (this.focus?.clone !== clone) {
      this.focus?.stop.abort();
      const stop = new AbortController();

      this.focus = { clone, stop, monitor: this.observation.monitor(clone, stop.signal), log: [], screen: [] };
    }
    const { focus } = this;
    const printer = new LogPrinter(this.colors, "brief", [], clone);
    focus.log = [
      ...focus.log,
      ...focus.monitor
        .takeLines()
        .slice(-KEPT_ROWS)
        .flatMap((line) => printer.lines(line)),
    ].slice(-KEPT_ROWS);
    focus.screen = (await focus.monitor.takeScreen()) ?? focus.screen;
  }

  draw(size: Size): string[] {
    const { overview, colors } = this;
    const { swarm, status, reason, clones, gauges, questions, toMs } = overview;
    const [counts, limits = ""] = describeProgress(clones, gauges, colors, size.columns);
    const remark = questions.length > 0 ? `${plural(questions.length, "question")} for you: press a` : (reason ?? "");
    const head = [`${colors.bold(swarm)} ${paint(status, colors)}  ${counts}`, limits, colors.yellow(sanitize(remark))];
    const foot = this.dialog?.draw(size) ?? [this.notice || this.keys(size)];
    const rows = size.rows - head.length - foot.length;
    const tree = (within: Size) =>
      padded(drawTree(clones, clones.indexOf(this.row), within, toMs, colors), within.rows);
    if (rows < 3) return [...padded(head, size.rows - foot.length), ...foot];
    if (size.columns < SIDE_BY_SIDE_COLUMNS) {
      const upper = Math.min(clones.length + 1, Math.ceil(rows / 2));
      return [
        ...head,
        ...tree({ ...size, rows: upper }),
        ...this.drawPane(this.pane, { ...size, rows: rows - upper }),
        ...foot,
      ];
    }
    const columns = Math.floor(size.columns * 0.55);
    const right = { columns: size.columns - columns - 2, rows: Math.ceil(rows / 2) };
    const panes = [...this.drawPane("log", right), ...this.drawPane("terminal", { ...right, rows: rows - right.rows })];
    return [...head, ...tree({ columns, rows }).map((row, at) => `${fit(row, columns)}\x1b[0m  ${panes[at]}`), ...foot];
  }

  press(key: string, text: string): void {
    const { clones } = this.overview;
    this.notice = "";
    if (this.dialog) {
      this.dialog = this.dialog.press(key, text);
      return;
    }
    this.chosen = clones[moved(clones.indexOf(this.row), clones.length, key) ?? -1]?.name ?? this.chosen;
    if (key === "tab") this.pane = this.pane === "log" ? "terminal" : "log";
    if (key === "q") this.exits.leave();
    if (key === "escape" || key === "left") this.exits.back();
    this.dialog = this.steer(key);
  }

  paste(text: string): void {
    this.dialog?.paste?.(text);
  }

  close(): void {
    this.closed.abort();
    this.focus?.stop.abort();
  }

  private get row(): CloneRow {
    const { clones } = this.overview;
    return clones.find(({ name }) => name === this.chosen) ?? (clones[0] as CloneRow);
  }

  /** A small letter acts on the chosen clone, and its capital on the whole swarm. */
  private steer(key: string): Dialog | null {
    const { colors, overview, row } = this;
    const { swarm, questions } = overview;
    const isWhole = key !== key.toLowerCase();
    const target = this.swarm.clone(isWhole ? null : row.name);
    const who = isWhole ? swarm : row.name;
    const question = questions.find(({ clone }) => clone === row.name) ?? questions[0];
    switch (key.toLowerCase()) {
      case "t":
        return textDialog(`Tell ${who}`, colors, (text) => this.act(() => target.tell(text), "Sent."));
      case "a":
        if (!question) this.notice = "Nothing waits for you.";
        this.chosen = question?.clone ?? this.chosen;
        return question
          ? questionDialog(question, colors, (said) =>
              this.act(() => this.swarm.clone(question.clone).reply(said, { question: question.number }), "Sent."),
            )
          : null;
      case "p":
        if ((isWhole ? overview : row).status === "paused")
          this.act(() => target.resumeInBackground(), `${who} goes on.`);
        else this.act(() => target.pause("it was paused from top"), `${who} is paused.`);
        return null;
      case "s":
        return confirmDialog(`Stop ${who}, and all below it?`, colors, () =>
          this.act(() => target.stop(), `${who} has stopped.`),
        );
      default:
        return null;
    }
  }

  /** A swarm can be removed, and its name given to another. */
  private async exists(): Promise<boolean> {
    const { key } = this.observation.state;
    const found = await this.swarm
      .find()
      .catch((error) => (hasCode(error, "not_found") ? null : Promise.reject(error)));
    this.checkedAtMs = Date.now();
    return found?.key === key;
  }

  private act(action: () => Promise<unknown>, done: string): void {
    this.attempt(
      this.exists().then((exists) => (exists ? action() : this.exits.back())),
      done,
    );
  }

  private attempt(work: Promise<unknown>, done: string): void {
    void work
      .then(
        () => done,
        (error) => this.colors.red(sanitize(messageOf(error))),
      )
      .then((notice) => {
        this.notice = notice;
      });
  }

  private drawPane(pane: "log" | "terminal", { columns, rows }: Size): string[] {
    const { colors, row } = this;
    const { log = [], screen = [], monitor } = this.focus?.clone === row.name ? this.focus : {};
    const words = row.doing === "thinking" && monitor?.words ? wrap(sanitize(monitor.words).slice(-2000), columns) : [];
    const body = pane === "log" ? [...log, ...words] : screen.slice(-rows).map((line) => paintLine(line, colors));
    const title = `── ${row.name}: ${pane} `;
    return padded([colors.dim(title.padEnd(columns, "─")), ...body.slice(Math.max(0, body.length - rows + 1))], rows);
  }

  private keys({ columns }: Size): string {
    const other = columns < SIDE_BY_SIDE_COLUMNS && (this.pane === "log" ? "terminal" : "log");
    const pause = this.row.status === "paused" ? "resume" : "pause";
    return describeKeys(
      { tab: other, t: "tell", a: "approve", p: pause, s: "stop", TPS: "swarm", esc: "list", q: "quit" },
      this.colors,
    );
  }
}
