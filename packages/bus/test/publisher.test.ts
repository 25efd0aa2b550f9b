import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { Publisher } from "../src/publisher.ts";

/** A broker that stores each id once. What is sent on a connection is lost with it, unless it has been `delivered`. */
function broker() {
  const stored = new Map();
  let [connection, inFlight] = [1, []];
  const store = ({ id, data }) => stored.has(id) || stored.set(id, data[0]);
  const deliver = () => inFlight.splice(0).forEach(store);
  const stream = {
    publish: (_subject, data, id) => inFlight.push({ id, data }),
    sync: vi.fn(async () => !deliver()),
    append: vi.fn(async (_subject, data, { id }) => [deliver(), store({ id, data })]),
  };
  const reconnect = () => {
    [connection, inFlight] = [connection + 1, []];
  };
  return { stream, deliver, reconnect, id: () => String(connection), stored: () => [...stored.values()] };
}

test("however often the connection breaks, each message is stored once and in order", async () => {
  const moves = fc.array(fc.constantFrom("publish", "publish", "deliver", "reconnect", "flush", "yield"), {
    size: "medium",
  });
  const property = fc.asyncProperty(moves, async (script) => {
    const { stream, deliver, reconnect, id, stored } = broker();
    const publisher = new Publisher(stream, id);
    const sent = [];
    const publish = () => publisher.publish("s", [sent.push(sent.length) - 1]);
    const actions = { publish, deliver, reconnect, flush: () => void publisher.flush() };
    for (const move of script) {
      if (move === "yield") await null;
      else actions[move]();
    }
    await publisher.flush();
    expect(stored()).toEqual(sent);
  });
  await fc.assert(property, { numRuns: 500 });
});

test.for([
  ["a single server", "1", 1, 0],
  ["a cluster", null, 0, 50],
])("on %s, messages are confirmed with as few requests as is safe", async ([, connection, syncs, appends]) => {
  const { stream, stored } = broker();
  const publisher = new Publisher(stream, () => connection);
  for (let at = 0; at < 50; at++) publisher.publish("s", [at]);
  await publisher.flush();
  expect([stored().length, stream.sync.mock.calls.length, stream.append.mock.calls.length]).toEqual([
    50,
    syncs,
    appends,
  ]);
});
