import type { Clone } from "@roslin/agent";
import type { Records } from "@roslin/bus";
import { Bell, type Letter } from "@roslin/protocol";

export function openMailbox(records: Records<Letter>): Clone["mailbox"] {
  const bell = new Bell();
  records.onStored(() => bell.ring());
  let unread: Letter[] = [];

  const collect = async (cursor: number) => {
    for await (const letter of records.read()) unread.push(letter);
    unread = unread.filter((letter) => letter.number > cursor);
    return [...unread];
  };
  return {
    async after(cursor, waitMs) {
      const untilMs = performance.now() + waitMs;
      for (;;) {
        const letters = await collect(cursor);
        const leftMs = untilMs - performance.now();
        if (letters.length > 0 || leftMs <= 0) return letters;
        await bell.wait(leftMs);
      }
    },
  };
}
