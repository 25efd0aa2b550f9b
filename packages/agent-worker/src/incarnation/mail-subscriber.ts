import { hasCode, Notifier, Serial } from "@roslin/base";
import type { Records } from "@roslin/bus";
import type { Letter } from "@roslin/protocol";

/** The announcement of a letter can be lost, so the mailbox is also polled. */
const POLL_MS = 2000;

/** Delivers a clone's letters for as long as it has a process. */
export class MailSubscriber {
  private readonly delivery = new Notifier();
  private readonly reads = new Serial();
  private readonly timer = setInterval(() => void this.read(), POLL_MS);
  private readonly unsubscribe: () => void;
  private lastRead: Promise<void>;
  private delivered = 0;

  constructor(
    private readonly mailbox: Records<Letter>,
    private readonly deliver: (letters: Letter[]) => void,
  ) {
    this.unsubscribe = mailbox.onStored(() => void this.read());
    this.lastRead = this.read();
  }

  /** Resolves when the clone has every letter that has been announced. It rejects if the mailbox is damaged. */
  caughtUp(): Promise<void> {
    return this.lastRead.catch((error) => (hasCode(error, "unavailable") ? undefined : Promise.reject(error)));
  }

  /** Reads the mailbox, and then waits until a letter past `cursor` is delivered or `waitMs` has passed. */
  async waitFor(cursor: number, waitMs: number): Promise<void> {
    const untilMs = performance.now() + waitMs;
    await this.read();
    while (this.delivered <= cursor && performance.now() < untilMs)
      await this.delivery.wait(untilMs - performance.now());
  }

  close(): void {
    clearInterval(this.timer);
    this.unsubscribe();
  }

  private read(): Promise<void> {
    this.lastRead = this.reads.run(async () => {
      for await (const letter of this.mailbox.read()) {
        this.delivered += 1;
        this.deliver([letter]);
        this.delivery.notify();
      }
    });
    return this.lastRead;
  }
}
