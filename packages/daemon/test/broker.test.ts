// These use a lab only for its folder and its sites. With these tags, it starts no stack.
// @module-tag own-stack
// @module-tag core

import { chmodSync, readFileSync } from "node:fs";
import { Home } from "@roslin/system";
import { test } from "@roslin/testkit";
import { expect } from "vitest";
import { Broker } from "../src/home/broker.ts";

/** Starts a stand-in for a version of nats-server, which exits at once. Returns the error. */
function start(lab, version) {
  const script = `#!/bin/sh\n[ "$1" = --version ] && echo "nats-server: v${version}" || echo "ran ${version}"`;
  const program = lab.write(`nats-${version}`, script);
  chmodSync(program, 0o755);
  return new Broker(new Home(lab.path("own")), program).start().catch((error) => error.message);
}

test("only a server that knows the setting is told to flush each record", async ({ lab }) => {
  const flushes = async (version) => {
    await start(lab, version);
    return readFileSync(lab.path("own/broker/nats.conf"), "utf8").includes("sync_interval: always");
  };
  expect([await flushes("2.9.10"), await flushes("2.10.0"), await flushes("3.0.0")]).toEqual([false, true, true]);
});

test("a server that would misread the store of a newer one is not started", async ({ lab }) => {
  const outcomes = [];
  for (const version of ["2.9.10", "2.14.11", "2.9.21", "2.9.22", "2.9.10"]) outcomes.push(await start(lab, version));
  const refused = expect.stringMatching(/^A newer nats-server has written to .*2\.10 or later on your PATH/);
  const ran = (version) => expect.stringContaining(`ran ${version}`);
  expect(outcomes).toEqual([ran("2.9.10"), ran("2.14.11"), refused, ran("2.9.22"), refused]);
});
