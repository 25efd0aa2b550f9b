import { DEFAULT_LOCAL_MODEL, type Goal, hasCode, modelName } from "@roslin/client";
import type { Console } from "../console.ts";

const LOCAL = modelName({ provider: "local", id: DEFAULT_LOCAL_MODEL.id });
const OFFER = `No model is configured. Run ${LOCAL} on this machine? The first time, it downloads ${DEFAULT_LOCAL_MODEL.size}.`;

/** Starts a goal. If that lacks a model, a person at the terminal is offered the local one. */
export function startOrOffer<T>(
  console: Console,
  goal: Goal,
  withLocal: () => Goal,
  start: (goal: Goal) => Promise<T>,
): Promise<T> {
  for (const warning of goal.warnings) console.warn(warning);
  return start(goal).catch(async (error) => {
    // Not to someone who has said `none`.
    const mayOffer = hasCode(error, "no_model") && goal.spec.model === null;
    if (mayOffer && (await console.confirm(OFFER))) return start(withLocal());
    throw error;
  });
}
