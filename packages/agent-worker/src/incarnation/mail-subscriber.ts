import { hasCode, Notifier, Serial } from "@roslin/base";
import type { Records } from "@roslin/bus";
import type { Letter } from "@roslin/protocol";

/** Delivers a clone's letters for as long as it has a process. */
export class MailSubscriber {
  private readonly delivery = new Notifier();
  private readonly reads = new Serial();
  private readonly unsubscribe: () => void;
  private lastRead: Promise<void>;
  private delivered = 0;

  constructor(
    private readonly mailbox: Records<Letter>,
    private readonly deliver: (letters: Letter[]) => void,
  ) {
    this.unsubscribe = mailbox.onMessage(() => void this.read());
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

  /** The announcement of a letter can be lost, so the supervisor also says now and then how many there are. */
  expect(letters: number): void {
    if (this.delivered < letters) void this.read();
  }

  close(): void {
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
