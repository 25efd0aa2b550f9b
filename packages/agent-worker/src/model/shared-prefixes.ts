import { settlesWithin } from "@roslin/base";
import { CACHE_LIFETIME_MS } from "@roslin/protocol";

/** A reply has usually begun long before this. After it, time matters more than the saving. */
const MAX_WAIT_MS = 20_000;

/**
 * A provider caches a prefix only once its reply has begun, so siblings that start together would each pay for all of
 * it. This lets one of them go first.
 */
export class SharedPrefixes {
  /** When each was last used, oldest first. */
  private readonly usedAtMs = new Map<string, number>();
  private readonly leaders = new Map<string, Promise<void>>();

  isCached(key: string): boolean {
    return Date.now() - (this.usedAtMs.get(key) ?? 0) < CACHE_LIFETIME_MS.short;
  }

  /**
   * Waits until the prefix is cached, or until it is this request's turn to have it cached. The result is to be called
   * with true when the reply begins, and with false when the request ends.
   */
  async enter(key: string): Promise<(hasBegun: boolean) => void> {
    const deadlineMs = Date.now() + MAX_WAIT_MS;
    for (let leader = this.leaders.get(key); leader && Date.now() < deadlineMs; leader = this.leaders.get(key))
      await settlesWithin(leader, deadlineMs - Date.now());

    let release: (() => void) | undefined;
    if (!this.isCached(key) && !this.leaders.has(key))
      this.leaders.set(
        key,
        new Promise((resolve) => {
          release = resolve;
        }),
      );
    return (hasBegun) => {
      if (hasBegun) this.touch(key);
      if (release) this.leaders.delete(key);
      release?.();
      release = undefined;
    };
  }

  private touch(key: string): void {
    this.usedAtMs.delete(key);
    this.usedAtMs.set(key, Date.now());
    for (const old of this.usedAtMs.keys()) {
      if (this.isCached(old)) break;
      this.usedAtMs.delete(old);
    }
  }
}
