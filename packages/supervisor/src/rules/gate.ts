import { formatDuration } from "@roslin/base";
import type { GateSettings, ModelProblem, Quote, Tokens, Verdict } from "@roslin/protocol";

const MINUTE_MS = 60_000;
/** A wrong key or id is refused within this long, so a first request that is still open by then has passed. */
const PROBE_MS = 3000;
const FIRST_COOL_MS = 1000;
const LONGEST_BACKOFF_MS = MINUTE_MS;
const LONGEST_RETRY_AFTER_MS = 15 * MINUTE_MS;
/** Cool-downs in a row, with no answer between them, after which the endpoint counts as out. */
const STRIKES = 8;
const BLOCK_MS = 5 * MINUTE_MS;
/** For a minute after a refusal, concurrency grows by one in this many rounds: each failed try costs a cool-down. */
const ROUNDS_PER_RISE = 4;

interface OpenRequest {
  atMs: number;
  tokens: number;
  countsCached: boolean;
  /** How many cool-downs there had been when it began. */
  coolDowns: number;
}

type Size = Pick<Quote, "most" | "uncached">;

/** What a request counts for in `tpm` until it is settled. */
function tokensOf({ most: { tokens }, uncached }: Size): number {
  return uncached ?? tokens.input + tokens.output;
}

export type GateDecision =
  { type: "open" } | { type: "wait"; why: string | null } | ({ type: "barred" } & ModelProblem);

/**
 * Rate limiting for one endpoint, from its settings and from how it has answered. It reads no clock, and does no I/O.
 */
export class Gate {
  private readonly open = new Map<string, OpenRequest>();
  private readonly lastMinute: OpenRequest[] = [];
  private hasAnswered = false;
  /** The concurrency that the endpoint seems to allow. */
  private concurrency = Infinity;
  private coolDowns = 0;
  private strikes = 0;
  private coolUntilMs = 0;
  private block: { untilMs: number; problem: ModelProblem } | null = null;

  /** Whether a request may begin now. */
  check(
    { rpm = Infinity, tpm = Infinity, concurrency = Infinity }: GateSettings,
    size: Size,
    nowMs: number,
  ): GateDecision {
    if (this.block && nowMs < this.block.untilMs) return { type: "barred", ...this.block.problem };
    const wait = (why: string | null) => ({ type: "wait" as const, why });
    if (nowMs < this.coolUntilMs)
      return wait(`the provider is limiting requests, for ${formatDuration(this.coolUntilMs - nowMs)} more`);

    while (nowMs - (this.lastMinute[0]?.atMs ?? nowMs) >= MINUTE_MS) this.lastMinute.shift();
    const used = tpm === Infinity ? 0 : this.lastMinute.reduce((sum, use) => sum + use.tokens, 0);
    if (this.lastMinute.length >= rpm) return wait(`its rpm is ${rpm}`);
    // A request that is larger than the whole allowance goes alone, or it would never go.
    if (used > 0 && used + tokensOf(size) > tpm) return wait(`its tpm is ${tpm}`);
    const width = Math.min(concurrency, Math.floor(this.concurrency));
    if (this.open.size >= width) return wait(`it takes ${width} at once`);
    const [probe] = this.open.values();
    return !this.hasAnswered && probe && nowMs - probe.atMs < PROBE_MS ? wait(null) : { type: "open" };
  }

  enter(id: string, size: Size, nowMs: number): void {
    const use = {
      atMs: nowMs,
      tokens: tokensOf(size),
      countsCached: size.uncached === undefined,
      coolDowns: this.coolDowns,
    };
    this.open.set(id, use);
    this.lastMinute.push(use);
  }

  leave(id: string, { input, output, cached }: Tokens, verdict: Verdict | undefined, nowMs: number): void {
    const use = this.open.get(id);
    if (!use) return;
    const wasFull = this.open.size >= Math.floor(this.concurrency);
    this.open.delete(id);
    use.tokens = input + output - (use.countsCached ? 0 : cached);
    if (verdict?.type === "throttled") this.coolDown(use, verdict, nowMs);
    if (verdict?.type === "misconfigured") this.startBlock({ cause: "setup", reason: verdict.reason }, nowMs);
    if (verdict?.type !== "answered") return;
    this.hasAnswered = true;
    this.strikes = 0;
    const isCalm = nowMs - this.coolUntilMs > MINUTE_MS;
    if (wasFull) this.concurrency += isCalm ? 1 : 1 / (ROUNDS_PER_RISE * Math.floor(this.concurrency));
  }

  /** A user has started or resumed a swarm, and may have fixed what was wrong. */
  unblock(): void {
    this.block = null;
  }

  private coolDown(
    use: OpenRequest,
    { retryAfterMs, jitter, reason }: Extract<Verdict, { type: "throttled" }>,
    nowMs: number,
  ) {
    // The provider has accepted the requests that are still open, and no more.
    this.concurrency = Math.max(1, Math.min(this.concurrency, this.open.size));
    // Requests that were under way together are refused together, and that is one strike.
    if (use.coolDowns === this.coolDowns) {
      this.coolDowns += 1;
      this.strikes += 1;
    }
    const coolMs = retryAfterMs ?? Math.min(LONGEST_BACKOFF_MS, FIRST_COOL_MS * 2 ** Math.max(0, this.strikes - 1));
    if (this.strikes >= STRIKES || coolMs > LONGEST_RETRY_AFTER_MS) {
      const why =
        this.strikes >= STRIKES ? `${STRIKES} times in a row` : `it asks for a wait of ${formatDuration(coolMs)}`;
      this.startBlock({ cause: "outage", reason: `${reason} (${why})` }, nowMs);
    } else {
      this.coolUntilMs = Math.max(this.coolUntilMs, nowMs + coolMs * (1 + jitter / 4));
    }
  }

  private startBlock(problem: ModelProblem, nowMs: number): void {
    this.block = { untilMs: nowMs + BLOCK_MS, problem };
    this.hasAnswered = false;
    this.strikes = 0;
  }
}
