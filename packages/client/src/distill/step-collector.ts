import { shellQuote } from "@roslin/base";
import {
  BUILT_IN_TOOLS,
  type CloneSpec,
  type FileStep,
  type JournalRecord,
  type Note,
  parseArguments,
  type Step,
  type ToolCall,
} from "@roslin/protocol";
import { applyToJournal, emptyJournal } from "@roslin/state";
import { type Input, withInputsCompared } from "./inputs.ts";

/** Commands that change nothing. They are not repeated, because they could fail a later run for no reason. */
const READ_ONLY =
  /^\s*(ls|cat|head|tail|grep|rg|wc|pwd|stat|file|tree|which|git (status|log|diff|show))( [^>;&|`(\n]*)?$/;
/** The read-only commands that show a file's content. */
const SHOWS_CONTENT = /^\s*(cat|head|tail|grep|rg|wc) /;

/** A step in which a child is known only by its name. */
export type CollectedStep = Exclude<Step, { action: "clone" }> | { action: "clone"; name: string };

type StepRecord = Extract<JournalRecord, { type: "ran" | "done" }>;

/** Collects the steps of one clone that worked, as a fold over its journal. */
export class StepCollector {
  /** Null keeps the place of a step that is not repeated, or of a job whose end is not known yet. */
  private readonly all: (CollectedStep | null)[] = [];
  private readonly inputs: Input[] = [];
  private readonly state = emptyJournal();
  private readonly jobs = new Map<number, { at: number; command: string; isOver: boolean }>();
  /** The command of the open intent. */
  private command: string | null = null;
  /** How many steps came before the first effect that no step can repeat. */
  private repeatable = Infinity;

  constructor(private readonly spec: CloneSpec) {}

  /** `exitCodes` are those of the jobs whose end came as mail. */
  steps(exitCodes: Map<number, number | null>): CollectedStep[] {
    const steps = [...this.all];
    for (const [id, { at, command, isOver }] of this.jobs) {
      if (isOver) continue;
      if (exitCodes.has(id)) steps[at] = exitCodes.get(id) === 0 ? command : null;
      // A job that never ended is a server. The sleep stands for the wait in which it came up.
      else steps[at] = `(\n${command}\n) </dev/null >/dev/null 2>&1 & sleep 2`;
    }
    return withInputsCompared(steps, this.inputs, this.repeatable) as CollectedStep[];
  }

  add(record: JournalRecord): void {
    const [task] = this.state.tasks;
    if (record.type === "intended") this.command = record.command;
    if (record.type === "read") this.addOutcomes(record.notes.filter(({ kind }) => kind === "outcome"));
    if (record.type === "ran" || record.type === "done") {
      if (task?.type === "call" || task?.type === "plan") {
        const call = task.type === "call" ? task.call : null;
        this.addInput(call, record);
        this.addStep(call, record);
      }
      this.command = null;
    }
    applyToJournal(this.state, record);
  }

  private addInput(call: ToolCall | null, record: StepRecord): void {
    const { command } = this;
    const shown = record.type === "ran" ? record.result.output.head : (record.text ?? "");
    const add = (input: Omit<Input, "at">) => this.inputs.push({ ...input, at: this.all.length });
    if (call?.name === "read") {
      const path = shellQuote(String(parseArguments(call)?.path));
      const lines = record.type === "done" && record.kind === "plain" ? record.lines : undefined;
      add({ ...(lines ? numberedInput(path, shown, lines) : { command: `cat ${path}`, text: shown }), isRead: true });
    } else if (call && !BUILT_IN_TOOLS.some((name) => name === call.name)) {
      this.repeatable = Math.min(this.repeatable, this.all.length);
    } else if (/^(browse|search)$/.test(call?.name ?? "")) {
      add({ command: null, text: shown, isRead: true });
    } else if (command !== null) {
      // The report of a plan has each command before its output.
      const text = (shown.split(`$ ${command}\n`).at(-1) ?? "").replace(/\[exit code \d[^\n]*\]$/, "");
      // A command that failed may have had effects, so it is not run again.
      const isReadOnly = READ_ONLY.test(command);
      const canRunAgain = hasSucceeded(record) || isReadOnly;
      add({ command: canRunAgain ? command : null, text, isRead: isReadOnly && SHOWS_CONTENT.test(command) });
    }
  }

  private addStep(call: ToolCall | null, record: StepRecord): void {
    const { command, all, state } = this;
    const result = record.type === "done" ? record : null;
    if ("child" in record && record.child !== undefined) all.push({ action: "clone", name: record.child });
    else if (result?.kind === "fanned_out")
      all.push(...result.children.map((name) => ({ action: "clone" as const, name })));
    else if (result?.kind === "job_started" && command !== null)
      this.jobs.set(result.job, { at: all.push(null) - 1, command, isOver: false });
    else if (result?.kind === "job_changed") this.endJob(result.job, result.state);
    else if (!hasSucceeded(record)) return;
    else if (command !== null) all.push(call && READ_ONLY.test(command) ? null : command);
    else all.push(...(call ? changesMadeBy(call) : [asChange(this.spec.commands[state.progress.length])]));
  }

  private endJob(id: number, state: "typed" | "succeeded" | "failed"): void {
    const job = this.jobs.get(id);
    if (!job || job.isOver) return;
    job.isOver = true;
    if (state === "succeeded") this.all[job.at] = job.command;
    if (state === "typed") this.repeatable = Math.min(this.repeatable, job.at);
  }

  /** What a clone did after a child's outcome may depend on that child's work, so a `wait` goes before it. */
  private addOutcomes(notes: Note[]): void {
    const names = notes.flatMap(({ from }) => (from && this.state.children.get(from) === null ? [from] : []));
    const last = this.all.at(-1);
    if (typeof last === "object" && last?.action === "wait") last.names.push(...names);
    else if (names.length > 0) this.all.push({ action: "wait", names });
    for (const { text } of notes) this.inputs.push({ command: null, text, isRead: false, at: this.all.length });
  }
}

/** The lines that a `read` showed, without their numbers, and a command that prints them. */
function numberedInput(path: string, shown: string, { first, next }: { first: number; next: number | null }) {
  const numbered = shown.split("\n").filter((line) => /^\d+(\t|$)/.test(line));
  const printer = next !== null ? `sed -n ${first},${next - 1}p` : first > 1 ? `tail -n +${first}` : "cat";
  return { command: `${printer} ${path}`, text: numbered.map((line) => line.replace(/^\d+/, "")).join("\n") };
}

function hasSucceeded(record: StepRecord): boolean {
  return record.type === "ran" || record.kind === "plan_succeeded" || (record.kind === "executed" && record.succeeded);
}

/** The call succeeded, so its arguments are in one of the forms that the tools accept. */
function changesMadeBy(call: ToolCall): (FileStep | null)[] {
  const input = parseArguments(call) ?? {};
  const textOf = (value: unknown) => String(value ?? "");
  const path = textOf(input.path);
  if (call.name === "write") return [{ action: "write", path, content: textOf(input.content) }];
  if (call.name !== "edit") return [null];
  const edits =
    textOf(input.old) !== "" ? input : typeof input.edits === "string" ? JSON.parse(input.edits) : input.edits;
  return [edits].flat().map((each: Record<string, unknown>) => ({
    action: "edit",
    path,
    old: textOf(each.old),
    new: textOf(each.new),
    ...(/^true$/i.test(textOf(each.all) || textOf(input.all)) && { all: true }),
  }));
}

function asChange(step: Step | undefined): FileStep | null {
  return typeof step === "object" && "path" in step ? step : null;
}
