import fc from "fast-check";
import { expect, test } from "vitest";
import { callCodec, migrate, PROTOCOL_VERSION, pack, STORAGE_VERSION } from "../src/index.ts";

/** A clone with planned children. The variable named `stays` is the user's, and must keep its name. */
const { clone } = fc.letrec((tie) => ({
  clone: fc.record({
    isChat: fc.boolean(),
    children: fc.oneof({ maxDepth: 3 }, fc.constant([]), fc.array(tie("clone"), { maxLength: 2 })),
  }),
}));

function specOf({ isChat, children }, key) {
  const planned = children.map((child) => ({ action: "clone", child: specOf(child, key) }));
  return {
    [key]: isChat,
    sandbox: { env: { stays: "1" } },
    commands: ["ls", { action: "wait", names: [] }, ...planned],
  };
}

test("every spec in a ledger of format 1 is migrated, however deeply it is nested", () => {
  fc.assert(
    fc.property(clone, clone, fc.option(fc.constant("node")), (first, second, host) => {
      const ledger = (chatKey, hostKey, sandboxState, limits) => {
        const [spec, defaults] = [specOf(first, chatKey), specOf(second, chatKey)];
        return [
          { type: "created", [hostKey]: host, spec: { name: "goal", clones: [spec, defaults], defaults, limits } },
          { type: "resumed", [hostKey]: host, id: "1" },
          { type: "spawned", spec },
          { type: "enlisted", spec },
          { type: "revised", clones: [{ spec, isNewWork: true }] },
          { type: "revised", clones: [], swarm: { vars: {}, defaults, limits } },
          { type: "sandboxed", state: sandboxState },
          { type: "sandboxed", state: "idle" },
          { type: "stalled" },
        ];
      };
      const migrated = ledger("stays", "holder", "shelved", { steps: 1 }).map((record) => migrate("ledger", record, 1));
      expect(migrated).toEqual(ledger("isChat", "swarmHost", "hibernated", { steps: 1, outageTimeMs: 86_400_000 }));
    }),
  );
});

test("a clone of format 1 that searched with Google is left with the default service, and its other settings", () => {
  const spawned = (web) => {
    const child = { stays: false, commands: [], web };
    const { spec } = migrate("ledger", { type: "spawned", spec: { ...child, commands: [{ child }] } }, 1);
    return [spec.web, spec.commands[0].child.web];
  };
  const addresses = { allow: ["localhost"], only: ["a.test"] };
  expect(spawned({ search: "google", searchUrl: "https://g.test", ...addresses })).toEqual([addresses, addresses]);
  const other = { search: "searxng", searchUrl: "https://s.test" };
  expect(spawned(other)).toEqual([other, other]);
});

test.for([
  ["ledger", { type: "teleported" }],
  ["journal", { type: "teleported" }],
  ["journal", { type: "done", kind: "teleported" }],
  ["mail", { number: 1, mail: { type: "teleported" } }],
  ["memory", { type: "teleported" }],
])("an unknown event of the %s is an error: %j", ([store, record]) => {
  expect(() => migrate(store, record, STORAGE_VERSION)).toThrow(`the ${store} event "teleported"`);
});

test("a record that is not what its format says is damaged", () => {
  const records = [null, 7, { type: "toString" }, { type: "replied" }];
  for (const record of records)
    expect(() => migrate("journal", record, 1)).toThrow(expect.objectContaining({ code: "corrupt" }));
  expect(() => migrate("journal", { type: "arrived" }, 2)).toThrow('"arrived"');
});

test("a call is refused unless both sides have the same protocol", () => {
  expect(callCodec.decode(callCodec.encode("hello")).body).toBe("hello");
  for (const v of [PROTOCOL_VERSION - 1, PROTOCOL_VERSION + 1])
    expect(() => callCodec.decode(pack({ v, body: {} }))).toThrow("Upgrade the older one");
});
