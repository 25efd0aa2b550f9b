import { complete, type Endpoint, ModelError } from "@roslin/models";
import {
  type Admission,
  type Brief,
  type Caller,
  formatDuration,
  type LogEntry,
  type ModelReply,
  type ModelRequest,
  NO_TOKENS,
  NOTHING_SPENT,
  type Spending,
  type SupervisorCalls,
  sleep,
  spendingOf,
  type Thought,
} from "@roslin/protocol";

const ATTEMPTS = 6;
const FIRST_DELAY_MS = 500;
const MAX_DELAY_MS = 120_000;
const ADMISSION_POLL_MS = 200;
const BYTES_PER_TOKEN = 4;

export interface ThinkerSettings {
  brief: Brief;
  worker: string;
  supervisor: Caller<SupervisorCalls>;
  log(entry: LogEntry): void;
  /** Aborts when the clone's process has gone. */
  signal: AbortSignal;
}

/** Makes the model requests of one life of one clone. Every attempt is reserved before it is made, and settled after. */
export class Thinker {
  private attempts = 0;

  constructor(private readonly settings: ThinkerSettings) {}

  async think(endpoint: Endpoint, request: ModelRequest, step: number | null): Promise<Thought> {
    const { log, signal } = this.settings;
    for (let attempt = 1; ; attempt++) {
      const result = await this.attempt(endpoint, request, step);
      if (!(result instanceof ModelError)) return result;
      signal.throwIfAborted();
      if (result.next === "rejected") return { type: "failed", reason: result.message };
      if (result.next === "setup") return { type: "paused", pause: { reason: result.message } };
      if (attempt === ATTEMPTS)
        return { type: "paused", pause: { reason: `${result.message} (tried ${ATTEMPTS} times)` } };
      const backoffMs = FIRST_DELAY_MS * 2 ** (attempt - 1);
      const delayMs = Math.min(MAX_DELAY_MS, (result.details.retryAfterMs ?? backoffMs) * (1 + Math.random() / 2));
      log({ type: "notice", level: "warn", msg: `${result.message}; trying again in ${formatDuration(delayMs)}` });
      await sleep(delayMs, signal);
    }
  }

  private async attempt(endpoint: Endpoint, request: ModelRequest, step: number | null): Promise<Thought | ModelError> {
    const { brief, supervisor, signal } = this.settings;
    const reservation = `${brief.clone}/${brief.epoch}/${++this.attempts}`;
    const estimate = (output: number) =>
      spendingOf({ ...NO_TOKENS, input: tokensIn(request), output }, endpoint.price, true);
    const admission = await this.reserve(reservation, step ?? 0, estimate(endpoint.maxOutput));
    if (admission.type === "refused") return { type: "paused", pause: admission.pause };
    const settle = (spent: Spending, completed: number | null) =>
      supervisor("settle", { key: brief.key, reservation, spent, step: completed });

    let reply: ModelReply;
    try {
      reply = await complete(endpoint, request, { caller: `${brief.swarm}/${brief.clone}`, signal });
    } catch (error) {
      if (!(error instanceof ModelError)) throw error;
      await settle(error.details.refused ? NOTHING_SPENT : estimate(0), null);
      return error;
    }
    const { tokens, message } = reply;
    const isReported = tokens !== null && tokens.input + tokens.output > 0;
    await settle(isReported ? spendingOf(tokens, endpoint.price, false) : estimate(tokensIn(message)), step);
    return { type: "reply", reply };
  }

  private async reserve(id: string, step: number, most: Spending): Promise<Admission> {
    const { brief, worker, supervisor, signal } = this.settings;
    const { key, clone, epoch } = brief;
    for (;;) {
      signal.throwIfAborted();
      const admission = await supervisor("reserve", { key, clone, epoch, id, worker, step, most });
      if (admission.type !== "wait") return admission;
      await sleep(ADMISSION_POLL_MS, signal);
    }
  }
}

function tokensIn(value: object): number {
  return Math.ceil(Buffer.byteLength(JSON.stringify(value)) / BYTES_PER_TOKEN);
}
