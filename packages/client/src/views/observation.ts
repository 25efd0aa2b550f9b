import { type Redactor, RoslinError } from "@roslin/base";
import type { LogReader, Records } from "@roslin/bus";
import { type Session, throughOutages } from "@roslin/daemon";
import {
  type LedgerRecord,
  type LogLine,
  type RecordedFrame,
  type Results,
  type Span,
  type SwarmSpec,
  toFieldText,
} from "@roslin/protocol";
import { Activity, applyToLedger, type Overview, overviewOf, resultsOf, type SwarmState } from "@roslin/state";
import { editsIn, netChange } from "@roslin/workspace";
import { storeOf } from "../files/send.ts";
import { Secrets } from "../secrets.ts";
import { CloneMonitor } from "./clone-monitor.ts";
import { type Edits, editsOf } from "./edits.ts";
import { type LogSearch, searchLog } from "./search.ts";
import { StepMonitor } from "./step-monitor.ts";
import { type DiffPage, diffPageOf } from "./swarm-diff.ts";

/** One swarm as a viewer sees it. It reads from the broker at its own pace, so the swarm never waits for it. */
export class Observation {
  readonly activity = new Activity();
  private swarm: SwarmState | null = null;
  private readonly ledger: Records<LedgerRecord>;
  private readonly log: LogReader;

  private masks: { spec: SwarmSpec; secrets: object; redactor: Redactor } | null = null;

  private constructor(
    private readonly session: Session,
    name: string,
    key: string,
    private readonly onLine?: (line: LogLine) => void,
  ) {
    this.ledger = session.bus.ledger(key);
    this.log = session.bus.log(name, null);
  }

  /** Resolves when it has read all that there is so far. */
  static async open(session: Session, typed: string, onLine?: (line: LogLine) => void): Promise<Observation> {
    const { swarm, key } = await session.call("find", { swarm: typed });
    const observation = new Observation(session, swarm, key, onLine);
    await Promise.all([observation.readLedger(), observation.readLog()]);
    return observation;
  }

  get state(): SwarmState {
    if (!this.swarm) throw new RoslinError("not_found", "That swarm has been removed.");
    return this.swarm;
  }

  overview(): Overview {
    const { redactor } = this;
    return overviewOf(this.state, this.activity, Date.now(), (text) => redactor.text(text));
  }

  /** Up to `count` rows of its results from the row `from` on, of those that hold `filter`. */
  results(filter: string, from: number, count: number): Results & { total: number } {
    const { columns, rows } = resultsOf(this.state, null);
    const wanted = filter.trim().toLowerCase();
    const fitting = rows.filter((row) =>
      Object.values(row).some((cell) => toFieldText(cell).toLowerCase().includes(wanted)),
    );
    return { columns, rows: this.redactor.deep(fitting.slice(from, from + count)), total: fitting.length };
  }

  /** Goals and mail are stored as they were written, because clones act on them. A viewer masks them. */
  get redactor(): Redactor {
    const { spec, secrets } = this.state;
    if (this.masks?.spec !== spec || this.masks.secrets !== secrets)
      this.masks = { spec, secrets, redactor: Secrets.of(this.state, this.session.context.env).redactor };
    return this.masks.redactor;
  }

  /** Follows one clone closely, until `signal` aborts. */
  monitor(clone: string, signal: AbortSignal, maxUnread?: number): CloneMonitor {
    return new CloneMonitor(this.session, { swarm: this.state.name, key: this.state.key, clone }, signal, maxUnread);
  }

  /** Follows one clone's steps. Null in a shared workspace, where they have no files of their own. */
  monitorSteps(clone: string, signal: AbortSignal): StepMonitor | null {
    const { session, state } = this;
    return state.spec.workspace.mode === "isolated" ? new StepMonitor(session, state, clone, signal) : null;
  }

  /** The files that the spans of one step have changed. */
  async editsIn(spans: Span[]): Promise<Edits> {
    const { redactor } = this;
    const store = storeOf(this.session, this.state.key);
    const files = await editsIn(store, await netChange(store, spans), (text) => redactor.text(text), null);
    return { isExact: true, files };
  }

  /** The files that one clone has changed, or with null the swarm. */
  editsOf(clone: string | null): Promise<Edits> {
    return editsOf(this.session, this, clone);
  }

  /** One page of what `roslin diff` gives for the swarm, from its file number `from` on. */
  diff(from: number): Promise<DiffPage> {
    return diffPageOf(this.session, this.state, this.redactor, from);
  }

  /** Searches the logs of all its clones, as far as they go now. */
  search(text: string, signal: AbortSignal): Promise<LogSearch> {
    return searchLog(this.session.bus.log(this.state.name, null).read(), text, this.redactor, signal);
  }

  /** What the terminals of all its clones have shown. */
  frames(): AsyncIterable<RecordedFrame> {
    return this.session.bus.recording(this.state.key, null).read();
  }

  /** Keeps reading the ledger and the log until `signal` aborts. */
  async follow(signal: AbortSignal): Promise<void> {
    await Promise.all([
      throughOutages(() => this.readLedger(signal), signal),
      throughOutages(() => this.readLog(signal), signal),
    ]);
  }

  private async readLedger(signal?: AbortSignal): Promise<void> {
    for await (const record of this.ledger.read(signal)) {
      this.swarm = applyToLedger(this.swarm, record);
      const isMail = record.type === "posted" || record.type === "answered" || record.type === "asked";
      this.activity.takeRecord(isMail ? this.redactor.deep(record) : record, this.swarm);
    }
  }

  private async readLog(signal?: AbortSignal): Promise<void> {
    for await (const line of this.log.read(signal)) {
      if (line.type === "words") continue;
      this.activity.takeLine(line);
      this.onLine?.(line);
    }
  }
}
