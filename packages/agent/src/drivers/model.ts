import {
  assistantMessage,
  callsOf,
  type JournalEvent,
  type ModelReply,
  nativeOf,
  parseWellFormed,
  type ReplyFault,
  type Task,
  type ToolCall,
  textOf,
  unsuccessful,
} from "@roslin/protocol";
import type { JournalState } from "@roslin/state";
import { warnOfLimits } from "../budget.ts";
import { type Clone, type Driver, end, leaveFor, type Model, pauseClone, warn } from "../clone.ts";
import { compact } from "../compact.ts";
import { isUrgent, watchMailDuring } from "../interruptions.ts";
import { nextRequest } from "../next-request.ts";

const FAULTS: Record<ReplyFault | "empty", string> = {
  cut: "was cut short",
  malformed: "held a call that could not be read",
  filtered: "was stopped by its provider",
  unfinished: "was unfinished",
  empty: "was empty",
};

/** Roslin's own driver. Each step is one request to the clone's model. */
export const modelDriver: Driver = { step };

async function step(clone: Clone, model: Model): Promise<JournalEvent> {
  const { state } = clone.journal;
  const request = await nextRequest(clone);
  const turn = { step: state.steps + 1, cursor: state.cursor > state.seen ? state.cursor : null };
  const result = await watchMailDuring(clone, { cursor: state.cursor, matters: isUrgent }, model.turn(request, turn));
  if (result.type === "low") return warnOfLimits(clone, result.budget) ?? step(clone, model);
  if (result.type === "cancelled") return afterCancel(clone, result.said);
  if (result.type === "reply") return accept(clone, result.reply);
  if (result.type !== "overflow") return leaveFor(clone, result);

  // The request does not fit the model's context.
  const compacted = await compact(clone, request, result);
  if (compacted) return compacted;
  if (result.refusal !== null) return end(clone, unsuccessful("failed", result.refusal));
  const fix = 'Give the model a larger "context", or resume with another --model';
  return pauseClone(clone, {
    reason: `its prompt and goal leave no room in the ${result.fit} tokens that its model can take. ${fix}`,
  });
}

/** The model is told what it had written, because the user has read that and may refer to it. */
function afterCancel(clone: Clone, said: string): JournalEvent {
  clone.log({ type: "notice", msg: "its reply was cut short by a person", fields: { cut: true } });
  const notes = said ? [{ kind: "remark" as const, text: clone.prompts.render("turns#interrupted", { said }) }] : [];
  return { type: "read", cursor: clone.journal.state.cursor, notes };
}

function accept(clone: Clone, { message, commentary, fault: reported }: ModelReply): JournalEvent {
  if (commentary) clone.log({ type: "text", msg: commentary });
  const text = textOf(message).trim();
  if (text) clone.log({ type: "text", msg: text });
  const fault = reported ?? (!text && callsOf(message).length === 0 ? "empty" : null);
  if (fault) {
    warn(clone, `the model's reply ${FAULTS[fault]}`);
    const note = clone.prompts.render(`turns#${fault}`);
    return { type: "replied", message: assistantMessage(text), tasks: [], notes: [note] };
  }
  const calls = withUniqueIds(callsOf(message), clone.journal.state);
  // A `finish` ends the round, so the calls beside it go first.
  const ordered = calls.toSorted((a, b) => Number(a.name === "finish") - Number(b.name === "finish"));
  const tasks = ordered.map((call): Task => ({ type: "call", call }));
  if (tasks.length === 0) tasks.push({ type: "finish", result: text, by: "model" });
  const signed = nativeOf(message);
  const native = signed && { ...signed, data: parseWellFormed(JSON.stringify(signed.data)) };
  return { type: "replied", message: assistantMessage(textOf(message), calls, native), tasks, notes: [] };
}

/** Some servers give calls no id, or the same one every turn. A forked history holds ids from another journal. */
function withUniqueIds(calls: ToolCall[], { messages, count }: JournalState): ToolCall[] {
  const given = new Set<string>();
  const isTaken = (id: string) => given.has(id) || messages.some((each) => each.role === "tool" && each.callId === id);
  return calls.map((call, at) => {
    let id = call.id;
    for (let again = 0; !id || isTaken(id); again++) id = `call_${count + again}_${at}`;
    given.add(id);
    return { ...call, id };
  });
}
