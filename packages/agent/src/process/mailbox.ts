import type { Caller, Letter, Mail } from "@roslin/protocol";
import type { Clone } from "../clone.ts";
import type { CloneToWorker } from "./calls.ts";

type CloneMailbox = Clone["mailbox"];

/** A clone's letters, which its worker delivers as they arrive. */
export class Mailbox implements CloneMailbox {
  /** Every letter from the first, so letter number N is at index N - 1. */
  private readonly letters: Letter[] = [];
  private readonly watchers = new Set<() => void>();

  constructor(private readonly worker: Caller<CloneToWorker>) {}

  add(letters: Letter[]): void {
    for (const letter of letters) this.letters.push(letter);
    for (const check of this.watchers) check();
  }

  known(cursor: number): Letter[] {
    return this.letters.slice(cursor);
  }

  async after(cursor: number, waitMs: number): Promise<Letter[]> {
    await this.worker("waitForMail", { cursor, waitMs });
    return this.known(cursor);
  }

  watch(cursor: number, matters: (mail: Mail) => boolean, onMail: (mail: Mail) => void, againAtMs = 0): () => void {
    let isTimerSet = false;
    const stop = () => void this.watchers.delete(check);
    const check = () => {
      if (!this.watchers.has(check) || this.letters.length <= cursor) return;
      const waitMs = againAtMs - Date.now();
      const found = this.known(cursor).findLast(({ mail }) => matters(mail));
      if (found) {
        stop();
        onMail(found.mail);
      } else if (waitMs > 0 && !isTimerSet) {
        isTimerSet = true;
        const checkAgain = () => {
          isTimerSet = false;
          check();
        };
        this.worker("sleep", waitMs).then(checkAgain, stop);
      }
    };
    this.watchers.add(check);
    check();
    return stop;
  }
}
