import { settlesWithin } from "@roslin/base";
import type { Pending } from "@roslin/protocol";

/** Well within the time that a caller waits for an answer. */
const ANSWER_WITHIN_MS = 4000;

/**
 * Makes a handler that answers `pending` while `work` is still running, after which the caller repeats its request.
 * The work is kept until it has been answered, so a repeat joins it and even a slow failure reaches the caller.
 */
export function orPending<Request, Result>(
  keyOf: (request: Request) => unknown[],
  work: (request: Request) => Promise<Result>,
): (request: Request) => Promise<Result | Pending> {
  const inFlight = new Map<string, Promise<Result>>();
  return async (request) => {
    const key = keyOf(request).join(" ");
    const result = inFlight.get(key) ?? work(request);
    inFlight.set(key, result);
    if (!(await settlesWithin(result, ANSWER_WITHIN_MS))) return { state: "pending" };
    inFlight.delete(key);
    return result;
  };
}
