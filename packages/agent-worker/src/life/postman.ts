import { hasCode, Notifier, Serial } from "@roslin/base";
import type { Records } from "@roslin/bus";
import type { Letter } from "@roslin/protocol";

/** An announcement can be lost, so the broker is also asked this often. */
const POLL_MS = 2000;

/** Brings a clone its letters for as long as it has a process. */
export class Postman {
  private readonly bell = new Notifier();
  private readonly turns = new Serial();
  private readonly timer = setInterval(() => void this.collect(), POLL_MS);
  private readonly stopListening: () => void;
  private round: Promise<void>;
  private count = 0;

  constructor(
    private readonly records: Records<Letter>,
    private readonly deliver: (letters: Letter[]) => void,
  ) {
    this.stopListening = records.onStored(() => void this.collect());
    this.round = this.collect();
  }

  /** Resolves when the clone has every letter that has been announced. It rejects if the mailbox is damaged. */
  caughtUp(): Promise<void> {
    return this.round.catch((error) => (hasCode(error, "unavailable") ? undefined : Promise.reject(error)));
  }

  /** Asks the broker, and again until there is a letter past `cursor` or the time is up. */
  async waitFor(cursor: number, waitMs: number): Promise<void> {
    const untilMs = performance.now() + waitMs;
    await this.collect();
    while (this.count <= cursor && performance.now() < untilMs) await this.bell.wait(untilMs - performance.now());
  }

  close(): void {
    clearInterval(this.timer);
    this.stopListening();
  }

  private collect(): Promise<void> {
    this.round = this.turns.run(async () => {
      for await (const letter of this.records.read()) {
        this.count += 1;
        this.deliver([letter]);
        this.bell.notify();
      }
    });
    return this.round;
  }
}
