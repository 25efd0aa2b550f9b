import {
  type AssistantMessage,
  type Conflict,
  describeStep,
  type JournalRecord,
  parseArguments,
  type Span,
  type Step,
  type Task,
} from "@roslin/protocol";
import { applyToJournal } from "./fold.ts";
import { emptyJournal } from "./state.ts";

const PLAN_STEP_STARTS: JournalRecord["type"][] = ["asked", "intended", "ran"];
const AGENT_STEP_STARTS: JournalRecord["type"][] = ["agent_began", "saved"];

/** One change of a clone's isolated files. */
export interface StepChange extends Span {
  /** The files came from elsewhere: they are those that the clone started with, or others' work was merged in. */
  isMerge: boolean;
  /** The command or call that made it. A job can also change files between two of those. */
  command: string | null;
  /** The conflict whose marks the files may still hold. */
  conflict: Conflict | null;
}

/** A model's reply with its calls, or one of the goal file's `commands`. It lasts until the next step begins. */
export interface RecordedStep {
  /** 0 stands for all that came before the first step. */
  number: number;
  reply: AssistantMessage | null;
  changes: StepChange[];
  startMs: number;
  /** When its last call ended. Null while one is open. */
  endMs: number | null;
  /** How many records of the journal hold the clone as this step left it, still at work. */
  records: number;
  /** False if the swarm was then imported without its checkpoints. */
  hasFiles: boolean;
}

/** Divides a journal into steps. `plan` is the clone's `commands`. */
export class StepReader {
  readonly state = emptyJournal();
  private step = newStep(0, 0);
  readonly steps = [this.step];
  private records = 0;
  private command: string | null = null;
  /** The place in the plan of the present step, if it is one of a plan. */
  private place: string | null = null;
  /** An agent's call is recorded when it has ended, so after its changes. */
  private awaitsReply = false;
  private hasConcluded = false;

  constructor(private readonly plan: Step[]) {}

  add(record: JournalRecord): void {
    const { state } = this;
    const [task] = state.tasks;
    const before = state.copy.snapshot;
    this.beginIfNew(record, task);
    if (record.type === "intended") this.command = record.command ?? this.describe(task);
    const command = state.intent && this.command;
    applyToJournal(state, record);

    const { step } = this;
    const { snapshot: after, conflict } = state.copy;
    if (after !== null && after !== before) {
      const isMerge = record.type !== "saved";
      step.changes.push({ before: before ?? after, after, isMerge, command: isMerge ? null : command, conflict });
    }
    if (record.type === "imported" && record.lacksCheckpoints) for (const each of this.steps) each.hasFiles = false;
    if (record.type === "replied") this.takeReply(record.message);
    const hasEnded = record.type === "left" && record.departure.type === "ended";
    if (hasEnded || this.closesStep(record, task)) step.endMs ??= record.atMs;
    this.records += 1;
    this.hasConcluded ||= hasEnded || (record.type === "done" && record.kind === "accepted");
    if (!this.hasConcluded) step.records = this.records;
  }

  private beginIfNew({ type, atMs }: JournalRecord, task: Task | undefined): void {
    const { round, progress, agent } = this.state;
    if (task?.type === "plan") {
      const place = `${round} ${progress.length}`;
      if (place !== this.place && PLAN_STEP_STARTS.includes(type)) this.begin(atMs, place);
    } else if (!this.awaitsReply) {
      this.awaitsReply = agent.session !== null && !task && AGENT_STEP_STARTS.includes(type);
      if (this.awaitsReply || type === "replied") this.begin(atMs, null);
    }
  }

  private begin(atMs: number, place: string | null): void {
    Object.assign(this.step, { records: this.records, endMs: this.step.endMs ?? atMs });
    this.step = newStep(this.steps.length, atMs);
    this.steps.push(this.step);
    [this.place, this.hasConcluded] = [place, false];
  }

  private takeReply(reply: AssistantMessage): void {
    this.step.reply = reply;
    for (const change of this.step.changes) if (!change.isMerge) change.command = this.describe(this.state.tasks[0]);
    this.awaitsReply = false;
  }

  private closesStep({ type }: JournalRecord, task: Task | undefined): boolean {
    if (this.step.number === 0) return type === "began";
    if (this.place !== null) return task?.type === "plan" && (type === "ran" || type === "done");
    const isOfReply = (each: Task) => each.type === "call" || (each.type === "finish" && each.by === "model");
    return this.step.reply !== null && !this.state.tasks.some(isOfReply);
  }

  private describe(task: Task | undefined): string | null {
    if (task?.type === "plan") return describeStep(this.plan[this.state.progress.length] ?? "") || null;
    if (task?.type !== "call") return null;
    const { name } = task.call;
    const { command, what, path } = parseArguments(task.call) ?? {};
    if (name === "shell" || name.startsWith("agent_")) return String(command ?? what ?? name);
    return typeof path === "string" ? `${name} ${path}` : name;
  }
}

/** What a step itself changed, without the work of others that was merged in meanwhile. */
export function ownChanges({ changes }: RecordedStep): Span[] {
  const spans: Span[] = [];
  for (const { before, after } of changes.filter(({ isMerge }) => !isMerge)) {
    const last = spans.at(-1);
    if (last?.after === before) last.after = after;
    else spans.push({ before, after });
  }
  return spans;
}

function newStep(number: number, startMs: number): RecordedStep {
  return { number, reply: null, changes: [], startMs, endMs: null, records: 0, hasFiles: true };
}
