import type { Caller, Letter, Mail } from "@roslin/protocol";
import type { Clone } from "../clone.ts";
import type { WorkerLink } from "./link.ts";

type Reading = Clone["mailbox"];

/** A clone's letters, which its worker brings as they come. */
export class Mailbox implements Reading {
  /** All of them, so that letter number N is at N - 1. */
  private readonly letters: Letter[] = [];
  private readonly watchers = new Set<() => void>();

  constructor(private readonly worker: Caller<WorkerLink>) {}

  add(letters: Letter[]): void {
    for (const letter of letters) this.letters.push(letter);
    for (const look of this.watchers) look();
  }

  known(cursor: number): Letter[] {
    return this.letters.slice(cursor);
  }

  async after(cursor: number, waitMs: number): Promise<Letter[]> {
    await this.worker("collect", { cursor, waitMs });
    return this.known(cursor);
  }

  watch(cursor: number, matters: (mail: Mail) => boolean, onMail: (mail: Mail) => void, againAtMs = 0): () => void {
    let isAlarmSet = false;
    const stop = () => void this.watchers.delete(look);
    const look = () => {
      if (!this.watchers.has(look) || this.letters.length <= cursor) return;
      const waitMs = againAtMs - Date.now();
      const found = this.known(cursor).findLast(({ mail }) => matters(mail));
      if (found) {
        stop();
        onMail(found.mail);
      } else if (waitMs > 0 && !isAlarmSet) {
        isAlarmSet = true;
        const ring = () => {
          isAlarmSet = false;
          look();
        };
        this.worker("sleep", waitMs).then(ring, stop);
      }
    };
    this.watchers.add(look);
    look();
    return stop;
  }
}
