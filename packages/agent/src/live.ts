import { hasCode, oneLine } from "@roslin/base";
import {
  displayName,
  type ExitReason,
  type JournalEvent,
  type Outcome,
  type Task,
  unsuccessful,
} from "@roslin/protocol";
import { begin } from "./begin.ts";
import { precheck } from "./check.ts";
import { type Clone, end, leave } from "./clone.ts";
import { compactOnRequest } from "./compact.ts";
import { conclude } from "./conclude.ts";
import { checkpoint, isIsolated, openCopy, replaceSandbox, saveFilesFor } from "./isolation/copy.ts";
import { mergeInbound, mergeIntoSuperior } from "./isolation/merging.ts";
import { checkBase } from "./isolation/trials.ts";
import { retractIfFailed } from "./memories.ts";
import { runPlan, runSetup } from "./plan/run.ts";
import { findUnrecorded } from "./power-cut.ts";
import { think } from "./think.ts";
import { callTool } from "./tools/call.ts";
import { awaitMail } from "./waiting.ts";

type Action =
  | Task
  | { type: "openCopy" | "replaceSandbox" | "begin" | "mergeInbound" | "compact" | "think" | "awaitMail" }
  | { type: "end"; outcome: Outcome };

export type Eviction = Pick<AbortSignal, "aborted">;

/**
 * Runs a clone until it ends, parks or pauses. Each pass of the loop performs one action and adds to the journal, and
 * the next action depends on the journal alone. So recovery needs no code of its own: a new process folds the journal
 * and enters this loop. Returns null if the clone was evicted.
 */
export async function live(clone: Clone, eviction: Eviction): Promise<ExitReason | null> {
  for (let isFirst = true; !eviction.aborted; isFirst = false) {
    const event = await advance(clone, isFirst).catch((error) => afterFault(clone, error));
    clone.journal.append(event);
    if (event.type === "left") return event.departure;
  }
  // Its jobs may have written more since its last step.
  if (clone.journal.state.copy.isCurrent) await checkpoint(clone);
  return null;
}

async function advance(clone: Clone, isFirst: boolean): Promise<JournalEvent> {
  if (isFirst && nextAction(clone).type !== "end") await findUnrecorded(clone);
  return retractIfFailed(clone, await saveFilesFor(clone, await perform(clone, nextAction(clone))));
}

/** Turns the errors that a restart cannot fix into an end or a pause. Any other error crashes the process. */
function afterFault(clone: Clone, error: unknown): JournalEvent {
  if (hasCode(error, "setup") || hasCode(error, "corrupt")) return end(clone, unsuccessful("failed", error.message));
  if (!hasCode(error, "disk_full")) throw error;
  const reason = `a disk is full (${oneLine(error.message, 200)}), while it ran on ${displayName(clone.assignment.runner)}`;
  return leave(clone, { type: "paused", pause: { reason } });
}

function nextAction(clone: Clone): Action {
  const { state } = clone.journal;
  const isNewRound = state.round < clone.assignment.round;
  if (state.outcome && !isNewRound) return { type: "end", outcome: state.outcome };
  if (isIsolated(clone) && !state.copy.isCurrent) return { type: "openCopy" };
  if (state.isImported) return { type: "replaceSandbox" };
  if (isNewRound) return { type: "begin" };
  if (state.copy.inbound.length > 0 && state.intent === null && !state.copy.unsaved) return { type: "mergeInbound" };
  return state.tasks[0] ?? { type: state.compaction ? "compact" : state.awaitsMailFrom ? "awaitMail" : "think" };
}

async function perform(clone: Clone, action: Action): Promise<JournalEvent> {
  switch (action.type) {
    case "openCopy":
      return openCopy(clone);
    case "replaceSandbox":
      return replaceSandbox(clone);
    case "mergeInbound":
      return mergeInbound(clone);
    case "merge":
      return mergeIntoSuperior(clone, action.outcome);
    case "begin":
      return begin(clone);
    case "setup":
      return runSetup(clone);
    case "checkBase":
      return checkBase(clone);
    case "compact":
      return compactOnRequest(clone);
    case "precheck":
      return precheck(clone);
    case "plan":
      return runPlan(clone);
    case "think":
      return think(clone);
    case "awaitMail":
      return awaitMail(clone);
    case "call":
      return callTool(clone, action.call);
    case "finish":
      return conclude(clone, action.result, action.by);
    case "end":
      return end(clone, action.outcome);
  }
}
