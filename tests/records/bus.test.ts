// @module-tag own-stack
// @module-tag core
import {
  Brokers,
  Bus,
  NATS_SERVER,
  NotReady,
  obtain,
  pack,
  RoslinError,
  Session,
  subjects,
  test,
  until,
} from "@roslin/testkit";
import { expect } from "vitest";

async function connect(lab) {
  const client = await Session.connect(lab.context);
  const bus = await Bus.connect(client.connection, "test");
  return { bus, close: () => bus.close().then(() => client.close()) };
}

const record = (n) => ({ type: "asked", n });

async function all(records) {
  const found = [];
  for await (const record of records.read()) found.push(record);
  return found;
}

test("a writer that has been superseded is fenced, and a repeat of its own append is not", async ({ lab }) => {
  const { bus, close } = await connect(lab);
  const [old, repeater, successor] = [1, 2, 3].map(() => bus.journal("key", "clone"));
  await old.append([record(1)]);
  await repeater.append([record(1)]);
  await all(successor);
  await successor.append([record(2)]);
  await expect(old.append([record(3)])).rejects.toMatchObject({ code: "fenced" });
  expect(await all(bus.journal("key", "clone"))).toEqual([record(1), record(2)]);
  await close();
});

test("a node that comes before any supervisor gets the store's id, which then stays the same", async ({ lab }) => {
  const program = await obtain(NATS_SERVER, lab.env, () => {});
  const { url } = await Brokers.start({ program, folder: lab.folder, count: 1 });
  const bus = await Bus.connect({ url }, "test");
  const id = await bus.storeId();
  expect([await bus.ensureStreams(), await bus.storeId()]).toEqual([[], id]);
  await bus.close();
});

test("a long history with large records is read whole and in order", async ({ lab }) => {
  const { bus, close } = await connect(lab);
  const records = Array.from({ length: 300 }, (_, n) => ({
    ...record(n),
    text: "x".repeat(n === 99 ? 3e6 : n % 7 === 0 ? 2e5 : 1),
  }));
  const [journal, other] = [bus.journal("key", "a"), bus.journal("key", "b")];
  for (const each of records) await Promise.all([journal.append([each]), other.append([record(0)])]);
  expect(await all(bus.journal("key", "a"))).toEqual(records);
  await close();
});

test("small records with a rare large one among them are read in batches", async ({ lab }) => {
  const { bus, close } = await connect(lab);
  const records = Array.from({ length: 2000 }, (_, n) => ({ ...record(n), text: "x".repeat(n % 500 ? 10 : 100_000) }));
  const writer = bus.journal("key", "clone");
  for (const each of records) await writer.append([each]);
  const nats = await lab.nats();
  const requests = ["CONSUMER.MSG.NEXT", "STREAM.MSG.GET"].map((api) => nats.subscribe(`$JS.API.${api}.>`));
  await nats.flush();

  expect(await all(bus.journal("key", "clone"))).toEqual(records);
  await nats.flush();
  const [pulls, gets] = requests.map((each) => each.getReceived());
  expect(pulls).toBeGreaterThan(0);
  expect(pulls + gets).toBeLessThan(records.length / 10);
  await close();
});

test("a lease has one holder, and each holder has a higher epoch than the last", async ({ lab }) => {
  const { bus, close } = await connect(lab);
  const taken = (await Promise.all(["a", "b", "c"].map((holder) => bus.leases.take("seat", holder)))).filter(Boolean);
  expect(taken).toHaveLength(1);
  const usurper = await until(async () => bus.leases.take("seat", "d", await bus.leases.get("seat")));
  await until(() => taken[0].lost.aborted);
  await usurper.release();
  const last = await bus.leases.take("seat", "e");
  expect(taken[0].epoch < usurper.epoch && usurper.epoch < last.epoch).toBe(true);
  await last.release();
  await close();
});

test("a caller that gives up at once on silence keeps asking a handler that is not ready", async ({ lab }) => {
  const { bus, close } = await connect(lab);
  let asked = 0;
  const answer = (failure) => () => {
    if (++asked % 3 !== 0) throw failure;
    return asked;
  };
  bus.serve(subjects.worker("w"), {
    start: answer(new NotReady("Reading.")),
    forget: answer(new RoslinError("unavailable", "Down.")),
  });
  expect(await bus.worker("w", 0)("start", null)).toBe(3);
  await expect(bus.worker("w", 0)("forget", null)).rejects.toThrow("No answer from the worker w. Down.");
  await close();
});

test("a swarm stored by a newer Roslin is refused and left untouched", async ({ lab }) => {
  const { close } = await connect(lab);
  await (await lab.nats()).jetstream().publish("roslin.private.ledger.future", pack({ v: 99, body: {} }));
  await close();
  expect(await lab.roslin("ps", "future")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("written by a newer Roslin"),
  });
  const again = await connect(lab);
  await expect(again.bus.ledger("future").last()).rejects.toMatchObject({ code: "newer_format" });
  await again.close();
});

test("a follower gets every record once and in order, as its subject goes from quiet to busy and back", async ({
  lab,
}) => {
  const { bus, close } = await connect(lab);
  const [writer, over, seen] = [bus.journal("key", "a"), new AbortController(), []];
  const following = (async () => {
    for await (const { n } of bus.journal("key", "a").read(over.signal)) seen.push(n);
  })();
  let count = 0;
  for (const burst of [1, 200, 1, 200]) {
    for (let left = burst; left > 0; left--) await writer.append([record(count++)]);
    await until(() => seen.length >= count);
  }
  await writer.append([record(count++)]);
  over.abort();
  await following;
  expect(seen).toEqual([...Array(count).keys()]);
  await close();
});

test("an append that a cluster has stored twice is read once", async ({ lab }) => {
  const { bus, close } = await connect(lab);
  const [subject, nats] = ["roslin.private.journal.key.clone", await lab.nats()];
  await bus.journal("key", "clone").append([record(1)]);
  const { data } = await (await nats.jetstreamManager()).streams.getMessage("ROSLIN_JOURNAL", {
    last_by_subj: subject,
  });
  await nats.jetstream().publish(subject, data);
  const next = bus.journal("key", "clone");
  await all(next);
  await next.append([record(1)]);
  expect(await all(bus.journal("key", "clone"))).toEqual([record(1), record(1)]);
  await close();
});

test("records of two formats in one subject are read in the current one, also from a blob", async ({ lab }) => {
  const { bus, close } = await connect(lab);
  const stream = (await lab.nats()).jetstream();
  const store = (body) => stream.publish("roslin.private.journal.key.clone", pack({ v: 1, body }));
  const long = "x".repeat(300_000);
  const compacted = { type: "compacted", messages: [{ role: "user", text: long }] };
  await store({ value: [{ type: "done", text: null, failedCheck: true }], number: 1 });
  await bus.blobs.put("key", "large", Buffer.from(pack({ v: 1, body: { value: [compacted], number: 2 } })));
  await store({ blob: "key/large" });
  const writer = bus.journal("key", "clone");
  await all(writer);
  await writer.append([{ type: "done", text: null, kind: "reminded" }]);
  expect(await all(bus.journal("key", "clone"))).toEqual([
    { type: "done", text: null, kind: "rejected" },
    { type: "compacted", messages: [{ role: "user", content: [{ type: "text", text: long }] }] },
    { type: "done", text: null, kind: "reminded" },
  ]);
  await close();
});

test("an unknown event stops its reader, with a message that names it", async ({ lab }) => {
  const { bus, close } = await connect(lab);
  await bus.journal("key", "clone").append([record(1), { type: "teleported" }]);
  await expect(all(bus.journal("key", "clone"))).rejects.toThrow(/message \d+ of ROSLIN_JOURNAL.*"teleported"/);
  await bus.memories.open("notes").put("slot", { type: "teleported" });
  await expect(all(bus.memories.open("notes"))).rejects.toThrow(/stored memory.*"teleported"/);
  await close();
});

test("an existing stream is reconfigured, and keeps its messages and an operator's retention", async ({ lab }) => {
  const { bus, close } = await connect(lab);
  const { streams } = await (await lab.nats()).jetstreamManager();
  const configOf = async (name) => (await streams.info(name)).config;
  expect(await bus.ensureStreams()).toEqual([]);

  await bus.journal("key", "clone").append([record(1)]);
  await streams.update("ROSLIN_JOURNAL", { subjects: ["roslin.private.journal.key.*"] });
  await streams.update("ROSLIN_MEMORY", { max_msgs_per_subject: 5 });
  await streams.update("ROSLIN_LOGS", { max_bytes: 2 ** 29 });
  expect(await bus.ensureStreams()).toEqual([]);
  expect((await configOf("ROSLIN_JOURNAL")).subjects).toEqual(["roslin.private.journal.*.*"]);
  expect(await configOf("ROSLIN_MEMORY")).toMatchObject({ max_msgs_per_subject: 1 });
  expect(await configOf("ROSLIN_LOGS")).toMatchObject({ max_bytes: 2 ** 29 });
  expect(await all(bus.journal("key", "clone"))).toEqual([record(1)]);

  // Only newer servers can add `republish`. An older one's refusal must not hold back the other settings.
  await streams.delete("ROSLIN_MAIL");
  await streams.add({ name: "ROSLIN_MAIL", subjects: ["old"] });
  const warnings = await bus.ensureStreams();
  const { republish, subjects } = await configOf("ROSLIN_MAIL");
  expect(warnings).toEqual(republish ? [] : [expect.stringContaining("republish of the stream ROSLIN_MAIL")]);
  expect(subjects).toContain("roslin.private.mail.*.*");
  await close();
});

test("log lines are stored without being acknowledged one by one, and a flush stores nothing", async ({ lab }) => {
  const { bus, close } = await connect(lab);
  const nats = await lab.nats();
  const replies = [];
  nats.subscribe("roslin.v1.logs.>", { callback: (_error, { reply }) => replies.push(reply) });
  await nats.flush();
  const lines = Array.from({ length: 500 }, (_, time) => ({ level: 30, time, clone: "c", type: "notice", msg: "m" }));
  for (const line of lines) bus.writeLog("s", "c", JSON.stringify(line));
  await bus.logs.flush();
  const { state } = await (await nats.jetstreamManager()).streams.info("ROSLIN_LOGS");
  expect([state.messages, await all(bus.log("s", "c"))]).toEqual([500, lines]);
  await nats.flush();
  expect(replies).toEqual(Array(500).fill(""));
  await close();
});

test("a log line that is too large for the broker is given up alone", async ({ lab }) => {
  const { bus, close } = await connect(lab);
  const losses = [];
  bus.logs.onLoss = (error) => losses.push(error.code);
  for (const msg of ["before", "x".repeat(bus.maxPayloadBytes), "after"])
    bus.writeLog("s", "c", JSON.stringify({ level: 30, time: 1, clone: "c", type: "notice", msg }));
  await bus.logs.flush();
  expect((await all(bus.log("s", "c"))).map(({ msg }) => msg)).toEqual(["before", "after"]);
  expect(losses).toEqual(["MAX_PAYLOAD_EXCEEDED"]);
  await close();
});
