import type { SessionUpdate, ToolCallUpdate } from "@agentclientprotocol/sdk";
import { clip, clipMiddle, oneLine } from "@roslin/base";
import type { AgentEvent, LogEntry } from "@roslin/protocol";
import { randomId } from "@roslin/system";
import {
  changedPath,
  commandOf,
  describeCall,
  isDescribed,
  isOfRoslin,
  isReadOnly,
  outputOf,
  toLogEntry,
  toRecordedCall,
} from "./own-calls.ts";

const MAX_SAID_CHARS = 1_000_000;
const MAX_OUTPUT_CHARS = 16_000;
const MAX_OPEN = { calls: 1000, chars: 64_000_000 };
/** A call that takes this long has waited for something, so a repeat of it is polling. */
const WAITED_MS = 1000;

interface OpenCall {
  report: ToolCallUpdate;
  id: string;
  begunAtMs: number | null;
  /** The output of a command, as far as it has been streamed. */
  printed: string;
  /** The size of its report. */
  chars: number;
}

export interface RecorderOptions {
  workspace: string;
  /** The names of Roslin's tools. The loop records calls of those itself. */
  tools: string[];
  /** A call that is pending may never be allowed. */
  mustAsk: boolean;
  log(entry: LogEntry): void;
  text: { add(text: string): void; restart(): void };
}

/** Puts an agent's updates together into steps and log lines. */
export class Recorder {
  private said = "";
  /** How much of `said` is in the log. */
  private logged = 0;
  private lastNotice = "";
  private readonly dropped = new Set<string>();
  private readonly open = new Map<string, OpenCall>();

  constructor(
    private readonly options: RecorderOptions,
    private readonly emit: (event: AgentEvent) => void,
  ) {}

  get hasOpenCalls(): boolean {
    return this.open.size > 0;
  }

  add(update: SessionUpdate): void {
    if (update.sessionUpdate === "tool_call" || update.sessionUpdate === "tool_call_update") this.update(update);
    if (update.sessionUpdate === "notice" && update.title !== this.lastNotice) {
      this.lastNotice = update.title;
      this.options.log({ type: "notice", msg: `its agent says: ${oneLine(update.title, 300)}` });
    }
    if (update.sessionUpdate !== "agent_message_chunk" || update.content.type !== "text") return;
    const text = update.content.text.slice(0, Math.max(0, MAX_SAID_CHARS - this.said.length));
    this.said += text;
    if (text) this.options.text.add(text);
  }

  /** All that is known of a call, with this report of it. Null if it is a call of Roslin's tools. */
  merge(report: ToolCallUpdate): ToolCallUpdate | null {
    const given = Object.entries(report).filter(([, value]) => value !== null && value !== undefined);
    const call = this.open.get(report.toolCallId) ?? {
      report,
      id: `agent_${randomId(6)}`,
      begunAtMs: null,
      printed: "",
      chars: 0,
    };
    call.report = { ...call.report, ...Object.fromEntries(given) };
    call.chars = JSON.stringify(call.report).length;
    this.open.set(report.toolCallId, call);
    const chars = [...this.open.values()].reduce((sum, each) => sum + each.chars, 0);
    if (this.open.size > MAX_OPEN.calls || chars > MAX_OPEN.chars) this.open.delete(report.toolCallId);
    return isOfRoslin(call.report, this.options.tools) ? null : call.report;
  }

  /** Reports a call as begun, once. */
  begin(toolCallId: string): void {
    const { workspace, log } = this.options;
    const call = this.open.get(toolCallId);
    if (!call || call.begunAtMs !== null) return;
    call.begunAtMs = performance.now();
    this.logSaid();
    log(toLogEntry(call.report, workspace));
    if (!isReadOnly(call.report))
      this.emit({ type: "began", id: call.id, what: clipMiddle(describeCall(call.report, workspace), 2000) });
  }

  /** Drops a call that was not allowed, and so has not happened. */
  drop(toolCallId: string): void {
    this.open.delete(toolCallId);
    this.dropped.add(toolCallId);
  }

  /** At the end of a turn, a call that has begun and not ended is recorded as far as it is known. */
  flush(): void {
    for (const call of this.open.values()) if (call.begunAtMs !== null) this.end(call);
    this.open.clear();
    this.dropped.clear();
  }

  /** What the agent has written since its last step. */
  takeSaid(): string {
    this.logSaid();
    const { said } = this;
    [this.said, this.logged] = ["", 0];
    return said;
  }

  private update(update: ToolCallUpdate): void {
    const { toolCallId } = update;
    if (this.dropped.has(toolCallId)) return;
    const report = this.merge(update);
    const call = this.open.get(toolCallId);
    const hasEnded = update.status === "completed" || update.status === "failed";
    if (report && call) {
      const { terminal_output: chunk, terminal_output_delta: delta = chunk } = Object(update._meta);
      call.printed = clipMiddle(call.printed + (Object(delta).data ?? ""), MAX_OUTPUT_CHARS);
      if (hasEnded || (isDescribed(report) && !this.options.mustAsk)) this.begin(toolCallId);
      if (hasEnded) this.end(call);
    }
    if (hasEnded) this.open.delete(toolCallId);
  }

  private end({ report, id, begunAtMs, printed }: OpenCall): void {
    const { workspace, log } = this.options;
    const output = clipMiddle(printed || outputOf(report), MAX_OUTPUT_CHARS);
    const succeeded = report.status === "completed";
    const said = this.takeSaid();
    if (commandOf(report) !== null || !succeeded)
      log({ type: "output", level: succeeded ? "info" : "warn", msg: clip(output, 8000) });
    this.emit({
      type: "acted",
      said,
      call: { id, ...toRecordedCall(report, workspace) },
      output,
      succeeded,
      isReadOnly: isReadOnly(report),
      waited: performance.now() - (begunAtMs ?? Infinity) >= WAITED_MS,
      wrote: succeeded ? changedPath(report, workspace) : undefined,
    });
  }

  logSaid(): void {
    const msg = this.said.slice(this.logged).trim();
    this.logged = this.said.length;
    this.options.text.restart();
    if (msg) this.options.log({ type: "text", msg });
  }
}
