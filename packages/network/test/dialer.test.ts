// These use a lab only for its folder and its sites. With these tags, it starts no stack.
// @module-tag own-stack
// @module-tag core

import { text } from "node:stream/consumers";
import { startProxy, test } from "@roslin/testkit";
import { expect } from "vitest";
import { Dialer } from "../src/dialer.ts";
import { Guard } from "../src/guard.ts";

// These addresses are reserved for examples. Only the test's proxy is told them, and it connects to loopback.
const NAMES = {
  "site.test": ["2001:db8::1", "192.0.2.1", "192.0.2.2"],
  "private.test": ["198.51.100.1"],
  "mine.test": ["127.0.0.1"],
};
const RANGES = ["192.0.2.0/24", "2001:db8::/32"];

async function resolve(host) {
  if (!NAMES[host]) throw Object.assign(new Error("ENOTFOUND"), { syscall: "getaddrinfo" });
  return NAMES[host].map((address) => ({ address, family: address.includes(":") ? 6 : 4 }));
}

function get(url, spec, proxy) {
  return new Dialer(new Guard({ ...spec, setting: "web" }, resolve), { HTTP_PROXY: proxy, HTTPS_PROXY: proxy })
    .request(new URL(url), { headers: {} }, new AbortController().signal)
    .then(text, (error) => error.message);
}

test("the proxy is given the addresses that the guard checked, and never a name to look up again", async ({ lab }) => {
  const site = await lab.site({ "/a": ({ headers }) => headers.host });
  const proxy = await startProxy({ "192.0.2.2": site.url }, { login: "me:secret" });
  expect(await get("http://site.test/a", { allow: RANGES }, proxy.url)).toBe("site.test");
  expect(proxy.asked).toEqual(["CONNECT 192.0.2.1:80", "CONNECT 192.0.2.2:80"]);
  expect(site.visits[0].headers).not.toHaveProperty("proxy-authorization");
});

test("what the guard refuses or cannot check does not reach the proxy", async () => {
  const { url, asked } = await startProxy({});
  expect([
    await get("http://private.test", { allow: RANGES }, url),
    await get("https://unknown.test", { only: ["unknown.test"] }, url),
    await get("https://unknown.test", { allow: ["*"], only: ["site.test"] }, url),
    asked,
  ]).toEqual([
    expect.stringContaining("is a private or local address"),
    expect.stringMatching(/cannot look up unknown\.test.*"web\.allow"/),
    expect.stringContaining("not among the hosts"),
    [],
  ]);
});

test("a host that `allow` lists goes to the proxy by name, as a proxy that refuses addresses is told", async ({
  lab,
}) => {
  const site = await lab.site({ "/a": "page" });
  const proxy = await startProxy({ "unknown.test": site.url, "site.test": site.url }, { login: "me:secret" });
  expect(await get("https://site.test/a", { allow: RANGES }, proxy.url)).toMatch(
    /answered 403 for 192\.0\.2\.1:443.*"web\.allow"/,
  );
  expect(proxy.asked.splice(0).at(-1)).toBe("CONNECT [2001:db8::1]:443");
  for (const host of ["site.test", "unknown.test"])
    expect(await get(`http://${host}/a`, { allow: ["*.test"] }, proxy.url)).toBe("page");
  expect(proxy.asked).toEqual(["GET http://site.test/a", "GET http://unknown.test/a"]);
  expect(await get("http://site.test/a", { allow: ["*.test"] }, proxy.host)).toContain("answered 407");
});

test("a name for loopback is not proxied", async ({ lab }) => {
  const site = await lab.site({ "/": "mine" });
  const { url, asked } = await startProxy({});
  const page = await get(site.url.replace("127.0.0.1", "mine.test"), { allow: ["mine.test"] }, url);
  expect([page, asked]).toEqual(["mine", []]);
});
