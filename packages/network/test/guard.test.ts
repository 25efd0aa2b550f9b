import { expect, test } from "vitest";
import { Guard, loopbackPortsIn } from "../src/guard.ts";

// No test here connects to anything: the guard is only asked, and its names come from this table.
const NAMES = {
  "example.org": ["93.184.215.14"],
  "mixed.example.org": ["93.184.215.14", "10.0.0.5"],
  localhost: ["::1", "127.0.0.1"],
};
const admits = (url, spec = {}) =>
  new Guard(spec, async (host) => NAMES[host].map((address) => ({ address, family: address.includes(":") ? 6 : 4 })))
    .admit(new URL(url))
    .then(
      () => true,
      (error) => (error instanceof TypeError ? Promise.reject(error) : false),
    );

test.for([
  "localhost",
  "localhost.",
  "127.0.0.1",
  "127.1",
  "0x7f.1",
  "2130706433",
  "0177.0.0.1",
  "0.0.0.0",
  "10.1.2.3",
  "172.16.0.1",
  "192.168.1.1",
  "169.254.169.254",
  "100.64.0.1",
  "224.0.0.1",
  "198.18.0.1",
  "[::1]",
  "[::]",
  "[fe80::1]",
  "[fd00::1]",
  "[::ffff:127.0.0.1]",
  "[::127.0.0.1]",
  "[64:ff9b::a00:1]",
  "[2002:a00:1::]",
  "example.org@10.0.0.1",
  "mixed.example.org",
])("http://%s is refused", async (host) => expect(await admits(`http://${host}/`)).toBe(false));

test.for([
  ["https://example.org", {}, true],
  ["http://[2606:4700::1111]", {}, true],
  ["file:///etc/passwd", { allow: ["*"] }, false],
  ["http://localhost:3000", { allow: ["localhost:3000"] }, true],
  ["http://localhost:3001", { allow: ["localhost:3000"] }, false],
  ["http://[::1]:80", { allow: ["[::1]"] }, true],
  ["http://mixed.example.org", { allow: ["10.0.0.0/8"] }, true],
  ["http://192.168.0.1", { allow: ["10.0.0.0/8", "fd00::/8"] }, false],
  ["http://mixed.example.org", { allow: ["*.example.org"] }, true],
  ["http://192.168.0.1", { allow: ["*"] }, true],
  ["http://notexample.org", { only: ["*.example.org", "example.org"] }, false],
  ["http://127.0.0.1:3000", { allow: ["localhost:3000"] }, true],
  ["http://localhost:3000", { allow: ["127.0.0.1:3000"], only: ["[::1]"] }, true],
  ["http://127.0.0.2:3000", { allow: ["localhost:3000"] }, false],
  ["http://10.0.0.5", { allow: ["10.0.0.5"], only: ["example.org"] }, false],
  ["http://example.org", { only: [] }, false],
  ["http://example.org", { only: ["example.org"], within: { only: ["example.org:443"] } }, false],
  ["http://10.0.0.5", { within: { allow: ["*"] } }, false],
  ["http://localhost", { only: ["localhost"] }, false],
])("%s with %j: %s", async ([url, spec, expected]) => expect(await admits(url, spec)).toBe(expected));

test.for([
  [
    ["localhost:5432", "[::1]:6379", "127.0.0.2:53", "db.test:1", "10.0.0.0/8", "*.test"],
    [5432, 6379, 53],
  ],
  [["localhost"], "all"],
  [["127.0.0.0/8"], "all"],
  [["0.0.0.0/0"], "all"],
  [["localhost:80", "*"], "all"],
])("allow: %j opens these ports of the machine's loopback: %j", ([allow, ports]) =>
  expect(loopbackPortsIn(allow)).toEqual(ports),
);
