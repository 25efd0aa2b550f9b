import {
  type Departure,
  hasCode,
  type JournalEvent,
  type JournalState,
  type Outcome,
  type Task,
  unsuccessful,
} from "@roslin/protocol";
import { begin } from "./begin.ts";
import { type Clone, end } from "./clone.ts";
import { conclude, precheck } from "./conclude.ts";
import { runPlan, runSetup } from "./given-commands.ts";
import { think } from "./think.ts";
import { callTool } from "./tools/index.ts";
import { listen } from "./waiting.ts";

type Action = Task | { type: "begin" } | { type: "think" } | { type: "listen" } | { type: "end"; outcome: Outcome };

/**
 * Runs a clone until it ends, parks or pauses. Each turn of the loop adds to the journal, and what comes next depends
 * on the journal alone. So recovery is no special path: a new process folds the journal and enters this same loop.
 */
export async function live(clone: Clone): Promise<Departure> {
  for (;;) {
    const event = await perform(clone, nextAction(clone.journal.state, clone.brief.round)).catch((error) => {
      // A sandbox that cannot be had is an outcome. Any other error is a crash, and the clone is restarted.
      if (!hasCode(error, "setup")) throw error;
      return end(clone, unsuccessful("failed", error.message));
    });
    await clone.journal.append(event);
    if (event.type === "left") return event.departure;
  }
}

function nextAction(state: JournalState, round: number): Action {
  if (state.round < round) return { type: "begin" };
  if (state.outcome) return { type: "end", outcome: state.outcome };
  return state.tasks[0] ?? { type: state.listensTo ? "listen" : "think" };
}

async function perform(clone: Clone, action: Action): Promise<JournalEvent> {
  switch (action.type) {
    case "begin":
      return begin(clone);
    case "setup":
      return runSetup(clone);
    case "precheck":
      return precheck(clone);
    case "plan":
      return runPlan(clone);
    case "think":
      return think(clone);
    case "listen":
      return listen(clone);
    case "call":
      return callTool(clone, action.call);
    case "finish":
      return conclude(clone, action.result, action.by);
    case "end":
      return end(clone, action.outcome);
  }
}
