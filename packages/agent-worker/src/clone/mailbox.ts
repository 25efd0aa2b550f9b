import type { Clone } from "@roslin/agent";
import type { Records } from "@roslin/bus";
import { Bell, type Letter, Serial } from "@roslin/protocol";

const LOOK_MS = 250;
/** An announcement can be lost, so a watcher also asks the broker this often. */
const POLL_MS = 2000;

export function openMailbox(records: Records<Letter>): Clone["mailbox"] {
  const bell = new Bell();
  const turns = new Serial();
  /** All of them, so that letter number N is at N - 1. */
  const letters: Letter[] = [];
  let collectedAtMs = -Infinity;
  records.onStored(() => {
    collectedAtMs = -Infinity;
    bell.ring();
  });

  const collect = () =>
    turns.run(async () => {
      collectedAtMs = performance.now();
      for await (const letter of records.read()) letters.push(letter);
    });
  const known = async (cursor: number) => {
    if (performance.now() - collectedAtMs >= POLL_MS) await collect();
    return letters.slice(cursor).map(({ mail }) => mail);
  };
  return {
    known,
    async after(cursor, waitMs) {
      const untilMs = performance.now() + waitMs;
      for (;;) {
        await collect();
        const leftMs = untilMs - performance.now();
        if (letters.length > cursor || leftMs <= 0) return letters.slice(cursor);
        await bell.wait(leftMs);
      }
    },
    async watch(cursor, matters, signal) {
      while (!signal.aborted) {
        const found = (await known(cursor)).findLast(matters);
        if (found) return found;
        await bell.wait(LOOK_MS, signal);
      }
      return null;
    },
  };
}
