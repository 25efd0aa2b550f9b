import {
  BUILT_IN_TOOLS,
  type CloneSpec,
  type FileChange,
  type JournalRecord,
  parseArguments,
  type Step,
  type Task,
  type TaskResult,
  type ToolCall,
} from "@roslin/protocol";
import { applyToJournal, emptyJournal } from "@roslin/state";
import { type Input, withInputsCompared } from "./inputs.ts";

/** One that only looks changes nothing, and could fail a later run for no reason. */
const LOOKS = /^\s*(ls|cat|head|tail|grep|rg|wc|pwd|stat|file|tree|which|git (status|log|diff|show))( [^>;&|`(\n]*)?$/;
/** Those of them that show what a file holds. */
const READS = /^\s*(cat|head|tail|grep|rg|wc) /;

/** A child is known only by its name here. */
export type Footstep = Exclude<Step, { action: "clone" }> | { action: "clone"; name: string };

/** What one clone did that worked, as a fold over its journal. */
export class Trail {
  private readonly all: (Footstep | null)[] = [];
  private readonly inputs: Input[] = [];
  private readonly state = emptyJournal();
  private readonly jobs = new Map<number, { at: number; command: string; isOver: boolean }>();
  private command: string | null = null;
  /** How many steps came before the first effect that no step can stand for. */
  private repeatable = Infinity;

  constructor(private readonly spec: CloneSpec) {}

  /** `ended` are the exit codes of the jobs whose end came as mail. */
  steps(ended: Map<number, number | null>): Footstep[] {
    const steps = [...this.all];
    for (const [id, { at, command, isOver }] of this.jobs) {
      if (isOver) continue;
      // One that never ended is a server. The pause stands for the wait in which it came up.
      steps[at] = ended.has(id)
        ? ended.get(id) === 0
          ? command
          : null
        : `(\n${command}\n) </dev/null >/dev/null 2>&1 & sleep 2`;
    }
    return withInputsCompared(steps, this.inputs, this.repeatable) as Footstep[];
  }

  take(record: JournalRecord): void {
    const [task] = this.state.tasks;
    if (record.type === "intended") this.command = record.command;
    if (record.type === "read")
      this.heard(record.notes.flatMap(({ kind, from }) => (kind === "outcome" && from ? [from] : [])));
    for (const { kind, text } of record.type === "read" ? record.notes : [])
      if (kind === "outcome") this.inputs.push({ command: null, text, isRead: false, at: this.all.length });
    if (record.type === "ran" || record.type === "done") {
      if (task?.type === "call" || task?.type === "plan") this.saw(task.type === "call" ? task.call : null, record);
      if (task?.type === "plan" || task?.type === "call")
        this.did(task, record.type === "ran" ? { ...record, worked: true } : record);
      this.command = null;
    }
    applyToJournal(this.state, record);
  }

  private saw(call: ToolCall | null, record: Extract<JournalRecord, { type: "ran" | "done" }>): void {
    const { command } = this;
    const shown = record.type === "ran" ? record.result.output.head : (record.text ?? "");
    const add = (input: Omit<Input, "at">) => this.inputs.push({ ...input, at: this.all.length });
    if (call?.name === "read") {
      const path = String(parseArguments(call)?.path).replaceAll("'", "'\\''");
      add({ command: `cat '${path}'`, text: shown, isRead: true });
    } else if (call && !BUILT_IN_TOOLS.some((name) => name === call.name)) {
      this.repeatable = Math.min(this.repeatable, this.all.length);
    } else if (/^(browse|search)$/.test(call?.name ?? "")) {
      add({ command: null, text: shown, isRead: true });
    } else if (command !== null) {
      // The report of a plan has each command before its output.
      const text = (shown.split(`$ ${command}\n`).at(-1) ?? "").replace(/\[exit code \d[^\n]*\]$/, "");
      // One that failed may have had effects, and is not run again.
      const canRunAgain = record.type === "ran" || record.worked || LOOKS.test(command);
      add({ command: canRunAgain ? command : null, text, isRead: LOOKS.test(command) && READS.test(command) });
    }
  }

  private did(task: Task, { worked, job, child }: Pick<TaskResult, "worked" | "job" | "child">): void {
    const { command, all, state } = this;
    const call = task.type === "call" ? task.call : null;

    if (child !== undefined && call?.name !== "send") all.push({ action: "clone", name: child });
    else if (job) this.jobWent(job, command);
    else if (!worked) return;
    else if (command !== null) all.push(call && LOOKS.test(command) ? null : command);
    else all.push(call ? changeIn(call) : changeAmong(this.spec.commands[state.progress.length]));
  }

  private jobWent({ id, state }: NonNullable<TaskResult["job"]>, command: string | null): void {
    if (state === "started" && command !== null)
      this.jobs.set(id, { at: this.all.push(null) - 1, command, isOver: false });
    const job = this.jobs.get(id);
    if (!job || job.isOver || state === "started") return;
    job.isOver = true;
    if (state === "succeeded") this.all[job.at] = job.command;
    if (state === "typed") this.repeatable = Math.min(this.repeatable, job.at);
  }

  /** What it did after hearing of a child may rest on that child's work. */
  private heard(senders: string[]): void {
    const names = senders.filter((name) => this.state.children.get(name) === null);
    const last = this.all.at(-1);
    if (typeof last === "object" && last?.action === "wait") last.names.push(...names);
    else if (names.length > 0) this.all.push({ action: "wait", names });
  }
}

function changeIn(call: ToolCall): FileChange | null {
  const input = parseArguments(call) ?? {};
  const [path = "", content = "", old = "", replacement = ""] = ["path", "content", "old", "new"].map((key) =>
    String(input[key] ?? ""),
  );
  if (call.name === "write") return { action: "write", path, content };
  return call.name === "edit" ? { action: "edit", path, old, new: replacement } : null;
}

function changeAmong(step: Step | undefined): FileChange | null {
  return typeof step === "object" && "path" in step ? step : null;
}
