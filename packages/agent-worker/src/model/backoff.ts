import { formatDuration, sleep } from "@roslin/base";
import type { Model, ModelError } from "@roslin/models";
import { LONGEST_BUSY_WAIT_MS, type LogEntry } from "@roslin/protocol";
import type { Unusable } from "./context.ts";

/** After this many failures, the clone turns to a fallback, or waits without a process. */
const MAX_FAILURES = 3;
/** The rate gate detects a provider's outage. This limit is for one request that is throttled while others pass. */
const MAX_THROTTLES = 30;
const FIRST_DELAY_MS = 500;

/** Paces the attempts of one request at one model, after errors that may pass. */
export class Backoff {
  private failures = 0;
  private throttles = 0;

  constructor(
    private readonly model: Model,
    private readonly log: (entry: LogEntry) => void,
    private readonly signal: AbortSignal,
  ) {}

  /** Waits until the next attempt is due. If there is to be none, it returns the outage. */
  async after({ kind, message: reason, details }: ModelError): Promise<Unusable | null> {
    const outage: Unusable = { type: "unusable", cause: "outage", gate: this.model.gate.name, reason, waitMs: 0 };
    if (kind === "throttled") {
      // The rate gate delays the next attempt.
      if (++this.throttles === 1) this.log({ type: "waiting", msg: `${reason}; slowing down` });
      return this.throttles === MAX_THROTTLES ? outage : null;
    }
    if (++this.failures >= MAX_FAILURES) return outage;
    const backoffMs = details.retryAfterMs ?? FIRST_DELAY_MS * 2 ** (this.failures - 1);
    // The rate gate bars the next attempt, and says for how long.
    if (backoffMs > LONGEST_BUSY_WAIT_MS) return null;
    const delayMs = backoffMs * (1 + Math.random() / 2);
    this.log({ type: "notice", level: "warn", msg: `${reason}; trying again in ${formatDuration(delayMs)}` });
    await sleep(delayMs, this.signal);
    return null;
  }
}
