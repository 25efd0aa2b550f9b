import { formatDuration } from "@roslin/base";
import {
  type GateSettings,
  LONGEST_BUSY_WAIT_MS,
  type ModelProblem,
  type Outage,
  type Quote,
  type Tokens,
  type Verdict,
} from "@roslin/protocol";
import { Breaker, type Refusal } from "./breaker.ts";

const MINUTE_MS = 60_000;
/** A wrong key or id is refused within this long, so a first request that is still open by then has passed. */
const PROBE_MS = 3000;
const FIRST_COOL_MS = 1000;
/** Refusals in a row, with no answer between them, after which the endpoint counts as out. */
const STRIKES = { failed: 3, throttled: 8 };
/** An endpoint that has never responded gets this many probes, in case it is only starting. */
const UNREACHABLE_PROBES = 2;
const BLOCK_MS = 5 * MINUTE_MS;
/** For a minute after a refusal, concurrency grows by one in this many rounds: each failed try costs a cool-down. */
const ROUNDS_PER_RISE = 4;

interface OpenRequest {
  atMs: number;
  tokens: number;
  countsCached: boolean;
  /** How many rounds of refusals there had been when it began. */
  round: number;
  /** If it is a probe, the breaker that let it through. */
  breaker: Breaker | null;
}

export type Size = Pick<Quote, "most" | "uncached">;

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
  /** Unlike `hasAnswered`, this counts an error as a response. */
  private hasResponded = false;
  /** The concurrency that the endpoint seems to allow. */
  private concurrency = Infinity;
  private rounds = 0;
  private strikes = 0;
  private coolUntilMs = -Infinity;
  private block: { untilMs: number; reason: string } | null = null;
  private breaker: Breaker | null = null;
  /** When it last had to count requests, because of a setting or of the provider's limit. */
  private countedAtMs = -Infinity;

  /** Whether a request may begin now. With `hasResponded`, its swarm knows that the endpoint exists. */
  check(
    { name, rpm = Infinity, tpm = Infinity, concurrency = Infinity }: GateSettings,
    size: Size,
    nowMs: number,
    hasResponded = false,
  ): GateDecision {
    if (Math.min(rpm, tpm, concurrency) < Infinity || this.open.size >= Math.floor(this.concurrency))
      this.countedAtMs = nowMs;
    if (this.block && nowMs < this.block.untilMs) return { type: "barred", cause: "setup", reason: this.block.reason };
    const barred = this.breaker && this.checkBreaker(this.breaker, name, hasResponded, nowMs);
    if (barred) return barred;
    const wait = (why: string | null) => ({ type: "wait" as const, why });
    if (nowMs < this.coolUntilMs)
      return wait(`the provider is limiting requests, for ${formatDuration(this.coolUntilMs - nowMs)} more`);

    while (nowMs - (this.lastMinute[0]?.atMs ?? nowMs) >= MINUTE_MS) this.lastMinute.shift();
    const used = tpm === Infinity ? 0 : this.lastMinute.reduce((sum, use) => sum + use.tokens, 0);
    if (this.lastMinute.length >= rpm) return wait(`its rpm is ${rpm}`);
    // A request that is larger than the whole tpm goes alone, or it would never go.
    if (used > 0 && used + tokensOf(size) > tpm) return wait(`its tpm is ${tpm}`);
    const width = Math.min(concurrency, Math.floor(this.concurrency));
    if (this.open.size >= width) return wait(`it takes ${width} at once`);
    const [first] = this.open.values();
    return !this.hasAnswered && first && nowMs - first.atMs < PROBE_MS ? wait(null) : { type: "open" };
  }

  enter(id: string, size: Size, nowMs: number): void {
    const use = {
      atMs: nowMs,
      tokens: tokensOf(size),
      countsCached: size.uncached === undefined,
      round: this.rounds,
      breaker: this.breaker,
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
    if (!verdict) return;
    this.hasResponded ||= verdict.type !== "failed" || verdict.hasResponded;
    if (verdict.type === "throttled" || verdict.type === "failed") {
      this.refused(use, verdict, nowMs);
      return;
    }
    // A reply that began before an outage says nothing of its end.
    if (use.breaker === this.breaker) [this.breaker, this.strikes] = [null, 0];
    this.hasAnswered = verdict.type === "answered";
    if (verdict.type === "misconfigured") {
      this.block = { untilMs: nowMs + BLOCK_MS, reason: verdict.reason };
      return;
    }
    const isCalm = nowMs - this.coolUntilMs > MINUTE_MS;
    if (wasFull) this.concurrency += isCalm ? 1 : 1 / (ROUNDS_PER_RISE * Math.floor(this.concurrency));
  }

  /** A request of the allowance `id` has been answered. */
  drew(id: string): void {
    const use = this.open.get(id);
    if (!use || this.breaker) return;
    use.round = this.rounds;
    [this.hasAnswered, this.hasResponded, this.strikes] = [true, true, 0];
  }

  /** Whether it has to see every request, so that no allowance may be open at it. */
  isStrict(nowMs: number): boolean {
    const isBlocked = nowMs < (this.block?.untilMs ?? 0);
    const isLimiting = nowMs - Math.max(this.countedAtMs, this.coolUntilMs) < MINUTE_MS;
    // The next strike would trip the breaker, so it has to be known whether any request was answered in between.
    return isBlocked || isLimiting || this.breaker !== null || this.strikes >= STRIKES.failed - 1;
  }

  offersAllowances(nowMs: number): boolean {
    return this.hasAnswered && !this.isStrict(nowMs);
  }

  /** A user has started or resumed a swarm, and may have fixed what was wrong. */
  unblock(): void {
    this.block = null;
    this.breaker?.probeNow();
  }

  /** Takes over an outage that a previous supervisor has recorded. */
  restore(outage: Outage, atMs: number): void {
    if (this.rounds > 0 || this.hasResponded) return;
    const restored = Breaker.restore(outage, atMs);
    if (!this.breaker || this.breaker.isDue(atMs + outage.waitMs)) this.breaker = restored;
  }

  get isOut(): boolean {
    return this.breaker !== null;
  }

  /** Whether a clone should be woken to probe the endpoint. */
  claimProbe(nowMs: number): boolean {
    return !this.probe && (this.breaker?.claimProbe(nowMs) ?? false);
  }

  private get probe(): OpenRequest | undefined {
    return [...this.open.values()].find(({ breaker }) => breaker !== null && breaker === this.breaker);
  }

  private checkBreaker(breaker: Breaker, name: string, hasResponded: boolean, nowMs: number): GateDecision | null {
    const { probe } = this;
    if (!probe && breaker.isDue(nowMs)) return null;
    if (probe && nowMs - probe.atMs < PROBE_MS) return { type: "wait", why: null };
    const problem = breaker.problem(name, nowMs);
    if (hasResponded || this.hasResponded || breaker.probes < UNREACHABLE_PROBES) return { type: "barred", ...problem };
    const fix = "It has never answered. Check that its server is running, and the base URL";
    return { type: "barred", cause: "setup", reason: `${problem.reason}. ${fix}` };
  }

  private refused(use: OpenRequest, verdict: Refusal, nowMs: number): void {
    // Requests that were under way together are refused together, and that is one strike.
    if (use.round === this.rounds) {
      this.rounds += 1;
      this.strikes += 1;
    }
    const isThrottled = verdict.type === "throttled";
    // The provider has accepted the requests that are still open, and no more.
    if (isThrottled) this.concurrency = Math.max(1, Math.min(this.concurrency, this.open.size));
    const waitMs = verdict.retryAfterMs ?? (isThrottled ? FIRST_COOL_MS * 2 ** Math.max(0, this.strikes - 1) : 0);
    const isPersistent = this.strikes >= STRIKES[verdict.type];
    if (this.breaker || isPersistent || waitMs > LONGEST_BUSY_WAIT_MS) {
      this.breaker ??= new Breaker();
      if (use.breaker === this.breaker) this.breaker.probes += 1;
      this.breaker.note(verdict, { isCharged: use.tokens > 0, isPersistent }, nowMs);
    } else if (isThrottled) {
      this.coolUntilMs = Math.max(this.coolUntilMs, nowMs + waitMs * (1 + verdict.jitter / 4));
    }
  }
}
