import type { Outage, Verdict } from "@roslin/protocol";

const FIRST_WAIT_MS = 2000;
const LONGEST_WAIT_MS = 30_000;
/** A request that hangs or breaks off is charged for, so such probes are made more rarely. */
const LONGEST_CHARGED_WAIT_MS = 15 * 60_000;
/** A rate limit that ends within this long is waited for, even by clones that have a fallback. */
const BRIEF_MS = 15 * 60_000;
/** The time that a woken clone has to make its request, before another is woken. */
const WAKE_MS = 5000;

export type Refusal = Extract<Verdict, { type: "throttled" | "failed" }>;

/** A circuit breaker that has tripped: the endpoint gets one request at a time, at growing intervals. */
export class Breaker {
  /** How many probes have failed. */
  probes = 0;
  private reason = "";
  private cause: "outage" | "throttled" = "outage";
  private untilMs = 0;
  private wokeAtMs = -Infinity;

  /** The breaker that a previous supervisor had, as far as a clone's record of it shows. */
  static restore({ reason, waitMs }: Outage, atMs: number): Breaker {
    return Object.assign(new Breaker(), { reason, untilMs: atMs + waitMs });
  }

  /** `isPersistent` says that the endpoint has refused too often for its own word on the end to be trusted. */
  note(
    { type, reason, retryAfterMs }: Refusal,
    { isCharged, isPersistent }: Record<"isCharged" | "isPersistent", boolean>,
    nowMs: number,
  ): void {
    const backoffMs = Math.min(isCharged ? LONGEST_CHARGED_WAIT_MS : LONGEST_WAIT_MS, FIRST_WAIT_MS * 2 ** this.probes);
    const statedMs = Math.min(retryAfterMs ?? 0, 365 * 86_400_000);
    const untilMs = nowMs + Math.max(backoffMs, statedMs);
    if (untilMs < this.untilMs) return;
    const end = `${new Date(untilMs).toISOString().slice(0, 19).replace("T", " ")} UTC`;
    this.reason = statedMs > backoffMs ? `${reason} (it asks for a wait until ${end})` : reason;
    this.cause = type === "throttled" && !isPersistent && statedMs <= BRIEF_MS ? "throttled" : "outage";
    [this.untilMs, this.wokeAtMs] = [untilMs, -Infinity];
  }

  isDue(nowMs: number): boolean {
    return nowMs >= this.untilMs;
  }

  /** Whether to wake a clone for a probe. Having said yes, it says no while that clone is starting. */
  claimProbe(nowMs: number): boolean {
    if (!this.isDue(nowMs) || nowMs - this.wokeAtMs < WAKE_MS) return false;
    this.wokeAtMs = nowMs;
    return true;
  }

  probeNow(): void {
    this.untilMs = 0;
  }

  problem(gate: string, nowMs: number) {
    return { cause: this.cause, gate, reason: this.reason, waitMs: Math.max(0, this.untilMs - nowMs) };
  }
}
