import { expect, test, vi } from "vitest";
import { paced } from "../src/paced.ts";

test("a long loop of synchronous work lets other work run, and a short one does not wait", async () => {
  vi.useFakeTimers({ toFake: ["performance"] });
  const turnsDuring = async (msEach) => {
    let turns = 0;
    for await (const _ of paced([1, 2, 3, 4])) {
      setImmediate(() => turns++);
      vi.advanceTimersByTime(msEach);
    }
    return turns;
  };
  const turns = [await turnsDuring(1), await turnsDuring(50)];
  vi.useRealTimers();
  expect(turns).toEqual([0, 4]);
});
