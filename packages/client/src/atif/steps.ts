import {
  type AssistantMessage,
  type CommandResult,
  callsOf,
  type Image,
  imagesOf,
  type JournalRecord,
  type Message,
  nativeOf,
  parseArguments,
  type ToolCall,
  type ToolMessage,
  textOf,
} from "@roslin/protocol";
import { applyToJournal, emptyJournal, pendingMessages } from "@roslin/state";
import type { StepResult, TrajectoryStep } from "../api/trajectory.ts";
import { type CloneUsage, toMetrics } from "./usage.ts";

export type Step = Omit<TrajectoryStep, "step_id">;

interface Dependencies {
  usage: CloneUsage;
  /** The id of a child's trajectory, or null if it has none. */
  idOf(child: string): string | null;
  /** The path or URL under which an image will be found. */
  locate(image: Image): string;
}

/** Turns one clone's journal into steps. It follows the journal's own fold, so they hold just what the model saw. */
export class StepWriter {
  readonly steps: Step[] = [];
  private readonly state = emptyJournal();
  /** The step that made each call which has no result yet. */
  private readonly callers = new Map<string, Step>();
  /** The call of the goal file's command that is running. */
  private planned: string | null = null;
  private timestamp = "";

  constructor(private readonly deps: Dependencies) {}

  add(record: JournalRecord): void {
    const { state } = this;
    const { system, messages, tasks } = state;
    const [known, task, waiting] = [messages.length, tasks[0], pendingMessages(state)];
    this.timestamp = new Date(record.atMs).toISOString();
    applyToJournal(state, record);

    if (record.type === "compacted" || record.type === "cleared") {
      if (record.type === "compacted") for (const message of waiting) this.addMessage(message);
      this.replaceContext([...messages, ...waiting]);
      return;
    }
    // A fork replaces the array, and every other record adds to it.
    for (const message of messages.slice(known))
      this.addMessage(message, message.role === "assistant" ? this.latestUsage() : {});
    if (state.system !== system) this.push({ source: "system", message: state.system });
    if (record.type === "began") this.addCopies(record.forkedHistory?.messages ?? []);
    if (record.type === "intended" && (task?.type === "plan" || task?.type === "setup")) this.plan(record.command);
    if (record.type === "ran" || record.type === "done" || record.type === "left") this.endPlanned(record);
    if (record.type === "done" && record.kind === "spawned" && task?.type === "call")
      this.link(task.call.id, record.child);
  }

  private push(step: Step): Step {
    const stamped = { timestamp: this.timestamp, ...step };
    this.steps.push(stamped);
    for (const { tool_call_id } of step.tool_calls ?? []) this.callers.set(tool_call_id, stamped);
    return stamped;
  }

  private addMessage(message: Message, more: Partial<Step> = {}): void {
    if (message.role === "tool") this.answer(message.callId, this.contentOf(message));
    else if (message.role === "user") this.push({ source: "user", message: textOf(message), ...more });
    else this.push({ ...toAgentStep(message), ...more });
  }

  private addCopies(messages: Message[]): void {
    for (const message of messages) this.addMessage(message, { is_copied_context: true });
  }

  private latestUsage(): Partial<Step> {
    const { spent, model } = this.deps.usage.steps.get(this.state.steps) ?? {};
    return { model_name: model, metrics: spent && toMetrics(spent), llm_call_count: 1 };
  }

  /** A summary takes the place of the first message. Without one, old turns or their results were dropped. */
  private replaceContext(before: Message[]): void {
    const after = this.state.messages;
    if (JSON.stringify(after) === JSON.stringify(before)) return;
    const [first, ...rest] = after;
    const summary = first && JSON.stringify(first) !== JSON.stringify(before[0]) ? textOf(first) : null;
    this.push({
      source: "system",
      message: summary === null ? "Part of the conversation was dropped." : "The conversation was compacted.",
      ...(summary !== null && { observation: { results: [{ content: summary }] } }),
      extra: { context_management: { type: summary === null ? "pruning" : "compaction", boundary: "replace" } },
    });
    this.addCopies(summary === null ? after : rest);
  }

  private plan(command: string | null): void {
    if (command === null) return;
    this.planned = `command_${this.state.count}`;
    const call = { tool_call_id: this.planned, function_name: "shell", arguments: { command } };
    this.push({ source: "agent", message: "", tool_calls: [call], llm_call_count: 0 });
  }

  /** The journal has the output of a command that succeeded. A failure reaches the model as its next message. */
  private endPlanned(record: JournalRecord): void {
    if (this.planned !== null && record.type === "ran") this.answer(this.planned, outputOf(record.result));
    this.planned = null;
  }

  private answer(callId: string, content: StepResult["content"]): void {
    const step = this.callers.get(callId);
    if (step)
      step.observation = { results: [...(step.observation?.results ?? []), { source_call_id: callId, content }] };
  }

  private link(callId: string, child: string): void {
    const result = this.callers.get(callId)?.observation?.results.at(-1);
    const id = this.deps.idOf(child);
    if (result && id !== null) result.subagent_trajectory_ref = [{ trajectory_id: id }];
  }

  private contentOf(message: ToolMessage): StepResult["content"] {
    if (imagesOf(message).length === 0) return textOf(message);
    return message.content.map((part) =>
      part.type === "text"
        ? { type: "text", text: part.text }
        : { type: "image", source: { media_type: part.mediaType, path: this.deps.locate(part) } },
    );
  }
}

function toAgentStep(message: AssistantMessage): Step {
  const calls = callsOf(message).map(toCall);
  const reasoning = reasoningOf(message);
  return {
    source: "agent",
    message: textOf(message),
    ...(reasoning !== "" && { reasoning_content: reasoning }),
    ...(calls.length > 0 && { tool_calls: calls }),
  };
}

function toCall(call: ToolCall): NonNullable<Step["tool_calls"]>[number] {
  const parsed = parseArguments(call);
  const named = { tool_call_id: call.id, function_name: call.name };
  return parsed
    ? { ...named, arguments: parsed }
    : { ...named, arguments: {}, extra: { raw_arguments: call.arguments } };
}

export function reasoningOf(message: AssistantMessage): string {
  return [...new Set(thoughtsIn(nativeOf(message)?.data))].filter(Boolean).join("\n\n");
}

/** The readable reasoning in what a provider needs sent back. Signatures and encrypted reasoning are left out. */
function thoughtsIn(data: unknown): string[] {
  if (typeof data !== "object" || data === null) return [];
  const isThought = /^(summary_text|reasoning[._](text|summary))$/.test(String(Object(data).type));
  return Object.entries(data).flatMap(([key, value]) => {
    if (typeof value !== "string") return key === "input" ? [] : thoughtsIn(value);
    return (isThought ? ["text", "summary"] : ["thinking", "reasoning_content"]).includes(key) ? [value] : [];
  });
}

function outputOf({ output: { head, omitted, tail } }: CommandResult): string {
  return omitted > 0 ? `${head}\n…\n${tail}` : head;
}
