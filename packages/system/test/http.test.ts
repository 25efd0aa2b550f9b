// These use a lab only for its folder and its sites. With these tags, it starts no stack.
// @module-tag own-stack
// @module-tag core

import { createServer } from "node:net";
import { inspect } from "node:util";
import { Redactor } from "@roslin/base";
import { freePort, listen, startProxy, test } from "@roslin/testkit";
import fc from "fast-check";
import { expect } from "vitest";
import { httpFetch, proxyFor, proxyVariables, secretsIn } from "../src/index.ts";

const BOTH = { HTTP_PROXY: "plain.test:1", HTTPS_PROXY: "http://secure.test:2/" };
const hostFor = (url, env) => proxyFor(new URL(url), env)?.url.host ?? "direct";
const failureOf = (url, env) => httpFetch(url, {}, env).then(expect.unreachable, (error) => error);

test.for([
  ["http://a.test", {}, "plain.test:1"],
  ["https://a.test", {}, "secure.test:2"],
  ["https://a.test", { https_proxy: " lower.test:3\r" }, "lower.test:3"],
  ["https://a.test", { https_proxy: "" }, "secure.test:2"],
  ["https://a.test", { HTTPS_PROXY: "" }, "direct"],
  ...["localhost:1", "a.localhost", "LOCALHOST.", "127.9.0.1", "0x7f.1", "[::1]", "[::ffff:127.0.0.1]", "0.0.0.0"].map(
    (host) => [`http://${host}`, { NO_PROXY: "other.test" }, "direct"],
  ),
  ["http://localhost.test", {}, "plain.test:1"],
  ["http://127.0.0.1.test", {}, "plain.test:1"],
  ["https://a.test", { NO_PROXY: "b.test, *" }, "direct"],
  ["https://a.test", { no_proxy: "b.test", NO_PROXY: "a.test" }, "secure.test:2"],
  ...["a.test", ".a.test", "*.A.test", "b.test x.a.test.", "a.test:443"].map((no_proxy) => [
    "https://x.a.test",
    { no_proxy },
    "direct",
  ]),
  ["https://nota.test", { NO_PROXY: "a.test" }, "secure.test:2"],
  ["https://a.test", { NO_PROXY: "a.test:80,,." }, "secure.test:2"],
  ["http://192.0.2.7", { NO_PROXY: "192.0.2.0/24" }, "direct"],
  ["http://192.0.2.7", { NO_PROXY: "2.7,192.0.2.0/30,192.0.2.0/99" }, "plain.test:1"],
  ["http://[2001:db8::1]:81", { NO_PROXY: "[2001:db8:0::1]:81" }, "direct"],
  ["http://[2001:db8::1]", { NO_PROXY: "2001:db8::/32" }, "direct"],
])("%s with %j goes to %s", ([url, env, expected]) => expect(hostFor(url, { ...BOTH, ...env })).toBe(expected));

test("any password works typed as it is or encoded, and is masked", () => {
  const password = fc.string({ unit: fc.constantFrom(..."aZ9:@/#?é$&+"), minLength: 1 });
  fc.assert(
    fc.property(password, fc.boolean(), fc.constantFrom("", "http://"), (plain, isEncoded, scheme) => {
      fc.pre(!plain.startsWith("//"));
      const env = { HTTPS_PROXY: `${scheme}me:${isEncoded ? encodeURIComponent(plain) : plain}@proxy.test:3128` };
      const { url, headers } = proxyFor(new URL("https://a.test"), env);
      expect([url.href, headers["proxy-authorization"]]).toEqual([
        "http://proxy.test:3128/",
        `Basic ${Buffer.from(`me:${plain}`).toString("base64")}`,
      ]);
      expect(new Redactor(secretsIn(env)).text(env.HTTPS_PROXY)).toMatch(
        /^(http:\/\/)?(\[redacted\]|me:\[redacted\]@proxy\.test:3128)$/,
      );
    }),
  );
});

test("no list of exceptions is an error, or sends loopback to the proxy", () => {
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(..."019af.:/[]*%, ", "::", "127.0.0.1") }), (NO_PROXY) => {
      expect(hostFor("http://[::1]", { ...BOTH, NO_PROXY })).toBe("direct");
      for (const host of ["192.0.2.1", "[2001:db8::1]", "a.test"])
        expect(hostFor(`http://${host}`, { ...BOTH, NO_PROXY })).toMatch(/^(direct|plain\.test:1)$/);
    }),
  );
});

test("other programs get the settings in both cases, with loopback among the exceptions", () => {
  const [proxy, direct] = ["http://p.test:1", "a.test,localhost,127.0.0.1,::1"];
  expect(proxyVariables({ HTTP_PROXY: "p.test:1", NO_PROXY: "a.test, localhost" })).toEqual({
    http_proxy: proxy,
    HTTP_PROXY: proxy,
    no_proxy: direct,
    NO_PROXY: direct,
  });
  expect([proxyVariables({}), proxyVariables({ ...BOTH, no_proxy: "a.test,*" }).NO_PROXY]).toEqual([{}, "*"]);
});

test("a program's own proxy setting is not overridden by the machine's in the other case", () => {
  const given = proxyVariables({ https_proxy: "p.test:1" }, { HTTPS_PROXY: "", no_proxy: "a.test" });
  expect(given).toEqual({});
});

test("each redirect chooses its own way, and only the proxy is sent its password", async ({ lab }) => {
  const near = await lab.site({ "/": "arrived" });
  const far = await lab.site({ "/a": (_, response) => response.writeHead(307, { location: near.url }).end() });
  const proxy = await startProxy({ "far.test": far.url }, { login: "me:hunter2-hunter2" });
  const response = await httpFetch("http://far.test/a?b", { method: "POST", body: "words" }, { http_proxy: proxy.url });
  expect([await response.text(), proxy.asked]).toEqual(["arrived", ["POST http://far.test/a?b"]]);
  expect([far.visits[0].headers.host, near.visits[0].body]).toEqual(["far.test", "words"]);
  expect(near.visits[0].headers).not.toHaveProperty("proxy-authorization");
});

test("a proxy's failure names it and its variable, and never its password", async () => {
  const strict = await startProxy({}, { login: "me:right" });
  const open = await startProxy({});
  let hangUps = 0;
  const rude = await listen(createServer((socket) => socket.once("data", () => socket.end(() => hangUps++))));
  for (const [scheme, value, words] of [
    ["https", `me:hunter2@${strict.host}`, `${strict.host} (https_proxy) answered 407. Check the user name`],
    ["http", `me:hunter2@${strict.host}`, `${strict.host} (http_proxy) answered 407. Check the user name`],
    ["https", `me:hunter2@${open.host}`, "(https_proxy) answered 403 for a.test:443"],
    ["https", `me:hunter2@${rude}`, "did not connect to a.test:443: socket hang up"],
    ["http", `me:hunter2@127.0.0.1:${await freePort()}`, "(http_proxy) cannot be reached: connect ECONNREFUSED"],
    ["https", "socks5://me:hunter2@127.0.0.1:1", "https_proxy names a socks5 proxy"],
    ["https", "http://me:hunter2", "https_proxy is not a URL"],
  ]) {
    const error = await failureOf(`${scheme}://a.test`, { [`${scheme}_proxy`]: value });
    expect(error.cause.message).toContain(words);
    expect(inspect(error, { depth: null })).not.toMatch(new RegExp(`hunter2|${btoa("me:hunter2")}`));
  }
  expect(hangUps).toBe(1);
});
