import { sleep } from "./async.ts";

/**
 * Hands items to `write` in batches, one batch at a time and at least `gapMs` apart. An item that finds it idle is
 * written at once, so only a busy caller waits.
 */
export class Batcher<T> {
  private readonly items: T[] = [];
  private next: Promise<void> | null = null;
  private ready: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly write: (items: T[]) => Promise<void>,
    private readonly gapMs: number,
  ) {}

  /** Settles as the write of the item's batch does. */
  add(item: T): Promise<void> {
    this.items.push(item);
    if (this.next) return this.next;
    this.next = this.ready.then(() => {
      this.next = null;
      return this.write(this.items.splice(0));
    });
    this.ready = this.next.catch(() => {}).then(() => sleep(this.gapMs));
    return this.next;
  }
}
