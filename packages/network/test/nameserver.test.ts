import dns from "dns-packet";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Guard, sandboxPolicy } from "../src/guard.ts";
import { MAX_NAMES, Nameserver, remembering } from "../src/nameserver.ts";

const FAILURES = { "missing.test": "ENOTFOUND", "slow.test": "EAI_AGAIN" };

function nameserver(lists = {}, hasProxy = false) {
  const [lookedUp, refusals] = [[], []];
  const resolve = async (name) => {
    lookedUp.push(name);
    if (FAILURES[name]) throw Object.assign(new Error(), { code: FAILURES[name] });
    return [{ address: name === "loop.test" ? "127.0.0.1" : "93.184.215.14", family: 4 }];
  };
  const guard = new Guard(sandboxPolicy(lists), remembering(resolve));
  const server = new Nameserver(guard, hasProxy, (why) => refusals.push(why));
  const ask = async (name, type = "A") => {
    let reply = null;
    await server.answer(dns.encode({ id: 7, type: "query", questions: [{ name, type }] }), (bytes) => {
      reply = dns.decode(bytes);
    });
    return reply.answers[0]?.data ?? reply.rcode;
  };
  return { server, ask, lookedUp, refusals };
}

test("names that share an address get one each, which leads back to the name, for one look-up", async () => {
  const { server, ask, lookedUp } = nameserver();
  const addresses = [await ask("a.test"), await ask("b.test"), await ask("A.Test")];
  expect(addresses.map((address) => server.nameOf(address))).toEqual(["a.test", "b.test", "a.test"]);
  expect([await ask("a.test", "AAAA"), lookedUp]).toEqual(["NOERROR", ["a.test", "b.test"]]);
  expect(["10.0.0.5", "198.19.200.1", "::1"].filter((address) => server.nameOf(address))).toEqual([]);
});

test("only keeps every kind of query for another name from leaving the machine", async () => {
  const { ask, lookedUp, refusals } = nameserver({ only: ["*.open.test:443"] });
  for (const type of ["A", "AAAA", "TXT", "SRV", "MX"]) expect(await ask("secret.evil.test", type)).toBe("NXDOMAIN");
  expect([lookedUp, refusals.length]).toEqual([[], 5]);
  expect(await ask("a.open.test")).toMatch(/^198\.19\./);
});

test.for([
  ["missing.test", {}, false, /NXDOMAIN/],
  ["slow.test", {}, false, /SERVFAIL/],
  ["missing.test", {}, true, /^198/],
  ["loop.test", {}, false, /^127.0.0.1$/],
  ["loop.test", { allow: ["loop.test:3000"] }, false, /^198/],
  ["0x7f.1", {}, true, /NXDOMAIN/],
  ["a.test/@10.0.0.5", {}, true, /NXDOMAIN/],
])("%s, with %j and a proxy: %s, is answered with %s", async ([name, lists, hasProxy, answer]) =>
  expect(await nameserver(lists, hasProxy).ask(name)).toMatch(answer),
);

test("when the stand-in addresses run out, the oldest is used again, and no name keeps another's", async () => {
  const server = new Nameserver(new Guard({}, async () => []), false, () => {});
  const first = await server.addressOf("first.test");
  let last = first;
  for (let at = 1; at < MAX_NAMES; at++) last = await server.addressOf(`${at}.test`);
  expect([last, await server.addressOf("new.test")]).toEqual(["198.19.255.255", first]);
  expect(server.nameOf(await server.addressOf("first.test"))).toBe("first.test");
  expect(server.nameOf(first)).toBe("new.test");
});

test("no bytes make it throw, or look a name up past only", async () => {
  const { server, lookedUp } = nameserver({ only: [] });
  const query = dns.encode({ type: "query", questions: [{ name: "a.test", type: "A" }] });
  const damage = fc.array(fc.tuple(fc.nat(query.length - 1), fc.nat(255)), { maxLength: 4 });
  await fc.assert(
    fc.asyncProperty(damage, fc.nat(query.length), async (changes, length) => {
      const bytes = Buffer.from(query);
      for (const [at, byte] of changes) bytes[at] = byte;
      for (const each of [bytes, bytes.subarray(0, length)]) await server.answer(each, dns.decode);
    }),
  );
  expect(lookedUp).toEqual([]);
});

test("behind a proxy, a name is answered even if the machine's own look-up never is", async () => {
  const server = new Nameserver(new Guard({}, () => new Promise(() => {})), true, () => {});
  expect(server.nameOf(await server.addressOf("far.test"))).toBe("far.test");
});
