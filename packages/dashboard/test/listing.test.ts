import { RoslinError } from "@roslin/client";
import { expect, test } from "vitest";
import { listSwarms } from "../src/server/listing.ts";

const DAY_MS = 86_400_000;
const NOW_MS = 100 * DAY_MS;
const daysAgo = (days) => new Date(NOW_MS - days * DAY_MS).toISOString();
const summary = (swarm, status, rest = {}) => ({
  ...{ swarm, status, answer: null, failures: 0, failure: null, chat: false, created: daysAgo(30), ended: null },
  ...rest,
});
const FAILURES = { failures: 3, failure: "a: it gave up" };

test("recent failures come first, then unfinished swarms, and a swarm that has just been removed breaks nothing", async () => {
  const { swarms } = await listSwarms(
    [
      summary("won", "succeeded", { ended: daysAgo(0) }),
      summary("chat", "paused", { chat: true }),
      summary("old", "failed", { ...FAILURES, ended: daysAgo(8) }),
      summary("busy", "running"),
      summary("recent", "failed", { ended: daysAgo(6) }),
      summary("removed", "running", { ...FAILURES, answer: "roslin answer" }),
    ],
    () => Promise.reject(new RoslinError("not_found", "It has gone.")),
    NOW_MS,
  );
  expect(swarms.map(({ swarm, marks }) => [swarm, ...marks.map(({ text }) => text)])).toEqual([
    ["removed", "a: it gave up (and 2 others)"],
    ["recent", "its clones were skipped"],
    ["busy"],
    ["won"],
    ["chat"],
    ["old", "a: it gave up (and 2 others)"],
  ]);
});
