import { existsSync, readdirSync, rmSync, statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { Redactor } from "@roslin/base";
import { applyToJournal, emptyJournal, fromPlainJournal } from "@roslin/state";
import { Home } from "@roslin/system";
import { tempFolder } from "@roslin/testkit";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Blobs } from "../../bus/src/blobs.ts";
import { Records } from "../../bus/src/records.ts";
import { JournalCache, MIN_UNCACHED_MESSAGES } from "../src/incarnation/journal-cache.ts";
import { Journals } from "../src/incarnation/journals.ts";
import { journalRecord } from "./journal-records.ts";

const ID = { key: "key", swarm: "swarm", clone: "ann" };

/** One journal's subject. It counts the messages that are fetched from it. */
class MemoryStream {
  kind = "journal";
  messages = [];
  fetched = 0;

  async append(_subject, data, { after }) {
    return after === this.messages.length ? this.messages.push({ sequence: after + 1, data }) : null;
  }

  async next(_subject, after) {
    this.fetched += 1;
    return this.messages[after] ?? null;
  }

  async *read(subject, after) {
    for (let at = after; at < this.messages.length; at++) yield await this.next(subject, at);
  }
}

function setUp() {
  const home = new Home(tempFolder());
  const stream = new MemoryStream();
  const bus = { journal: () => new Records(stream, new Blobs(null, null, 1), ID.key, "subject") };
  const start = (build = "build", clone = ID.clone) =>
    new Journals(bus, new JournalCache(home, build), { ...ID, clone }, new Redactor([]), () => {});
  return {
    home,
    stream,
    start,
    file: join(home.path, "sandboxes", "key", ".journals", "swarm", "ann.json"),
    /** Runs one incarnation, which stores each record as a message. */
    async append(records) {
      const { calls } = start();
      await calls.readOwn(null);
      for (const record of records) await calls.append([record]).then(() => setImmediate());
    },
    async replay(count = Infinity) {
      const state = emptyJournal();
      for await (const record of bus.journal().read()) if (state.count < count) applyToJournal(state, record);
      return state;
    },
    /** What a clone gets through its pipe, and how many messages were fetched for that. */
    async wake(read = () => start().calls.readOwn(null)) {
      stream.fetched = 0;
      return { state: fromPlainJournal(JSON.parse(JSON.stringify(await read()))), fetched: stream.fetched };
    },
  };
}

const remarks = (count, text = "a") =>
  Array.from({ length: count }, (_, at) => ({ type: "effects_reported", note: `${text}${at}`, atMs: at }));

test("the cache and the records after it fold to the same state as the whole journal, at any record", async () => {
  const records = (minLength) => fc.array(journalRecord, { minLength, maxLength: minLength + 60, size: "max" });
  const property = fc.asyncProperty(
    records(MIN_UNCACHED_MESSAGES),
    records(0),
    fc.nat(230),
    async (first, later, count) => {
      const { append, wake, replay, start } = setUp();
      await append(first);
      await append(later);
      const { state, fetched } = await wake();
      expect(fetched).toBeLessThanOrEqual(MIN_UNCACHED_MESSAGES);
      expect(state).toEqual(await replay());
      const forked = await wake(() => start("build", "child").calls.read({ clone: "ann", count }));
      expect(forked.state).toEqual(await replay(count));
    },
  );
  await fc.assert(property, { numRuns: 60 });
});

test("a wake fetches as much after 2,000 steps as after 200, and no step is read back", async () => {
  const { append, wake, stream, file } = setUp();
  const steps = (count) => remarks(count).flatMap((remark) => [remark, { type: "compacted", messages: [], atMs: 0 }]);
  await append(steps(210));
  const [early, bytes] = [(await wake()).fetched, statSync(file).size];
  stream.fetched = 0;
  await append(steps(1800));
  expect(stream.fetched).toBe(21);
  expect([early, (await wake()).fetched]).toEqual([21, 21]);
  expect(statSync(file).size).toBeLessThan(bytes + 10);
});

test("a short journal is not read back, and gets no file", async () => {
  const { append, home, stream } = setUp();
  await append(remarks(MIN_UNCACHED_MESSAGES - 1));
  expect([stream.fetched, readdirSync(home.path)]).toEqual([0, []]);
});

test.each([
  ["is missing", ({ file }) => rmSync(file)],
  ["is torn", ({ file }) => truncateSync(file, 300)],
  ["is from another build", ({ start }) => start("other").calls.readOwn(null)],
  ["is ahead of the journal", ({ stream }) => stream.messages.splice(150)],
  [
    "is of records that were lost, and whose sequences others now have",
    async ({ stream, start }) => {
      stream.messages.splice(150);
      const journals = start();
      journals.close();
      await journals.calls.readOwn(null);
      for (const record of remarks(70, "b")) await journals.calls.append([record]);
    },
  ],
])("a cache that %s is ignored, and made again", async (_, spoil) => {
  const parts = setUp();
  await parts.append(remarks(210));
  await spoil(parts);
  const { state, fetched } = await parts.wake();
  expect(fetched).toBeGreaterThanOrEqual(parts.stream.messages.length);
  expect(state).toEqual(await parts.replay());
  expect((await parts.wake()).fetched).toBe(1);
});

test("incarnations that start from the cache are still fenced", async () => {
  const { append, start } = setUp();
  await append(remarks(MIN_UNCACHED_MESSAGES));
  const [old, successor] = [start().calls, start().calls];
  const claim = (epoch) => ({ type: "claimed", epoch, atMs: 0 });
  await Promise.all([old.readOwn(null), successor.readOwn(null)]);
  expect([await old.claim(claim(2)), await successor.claim(claim(3))]).toEqual([true, false]);
  expect((await successor.readOwn(null)).epoch).toBe(2);
  expect(await successor.claim(claim(3))).toBe(true);
  await expect(old.append(remarks(1))).rejects.toMatchObject({ code: "fenced" });
});

test("a worker with no runner beside it deletes the cache of a removed swarm, and no other's", async () => {
  const { append, home, file } = setUp();
  await append(remarks(MIN_UNCACHED_MESSAGES));
  const cache = new JournalCache(home, "build");
  await cache.remove("other");
  expect(existsSync(file)).toBe(true);
  await cache.remove("swarm");
  expect(readdirSync(join(home.path, "sandboxes"))).toEqual([]);
});
