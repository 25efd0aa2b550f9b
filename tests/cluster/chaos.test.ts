// @module-tag slow

import { execFile } from "node:child_process";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { promisify } from "node:util";
import { Trial } from "@roslin/bench/chaos";
import {
  gate,
  installed,
  NATS_SERVER,
  needsCurrentNats,
  needsProgram,
  needsSandbox,
  obtain,
  until,
} from "@roslin/testkit";
import { test } from "vitest";

test.concurrent("a cluster keeps every promise through one fault of each kind", { timeout: 600_000 }, async ({
  skip,
  expect,
}) => {
  needsSandbox(skip, "bwrap");
  const asRoot = process.getuid() === 0 ? [] : ["--map-root-user"];
  const cable = "PATH=$PATH:/usr/sbin:/sbin; ip link add near type veth peer name far";
  needsProgram(skip, "network namespaces, and ip from iproute2", "unshare", "--net", ...asRoot, "sh", "-c", cable);
  const seed = process.env.ROSLIN_TEST_SEED ?? "1";
  const { stdout } = await promisify(execFile)(process.execPath, [
    installed("scripts", "bench.js"),
    "chaos",
    "--faults=10",
    `--seed=${seed}`,
    `--nats=${await needsCurrentNats(skip)}`,
  ]);
  expect(stdout).toMatch(/^10 faults, .*\nEvery promise held/m);
  // No fault and no kind of work was left out.
  expect(stdout).not.toMatch(/\| 0 \||, 0 /);
  if (process.env.ROSLIN_TEST_NO_SKIPS) expect(stdout).not.toContain("power cuts lost nothing");
});

/** Matches every fencing header except that of the supervisor's lease, without which no swarm would start. */
const FENCE = /(?<!leases\.supervisor .*\r\n.*\r\n)Nats-Expected/g;

/** The broker is not told to fence a write, and no worker is told to halt a process that has been replaced. */
function unfenced(chunk) {
  return chunk.toString("latin1").replace(FENCE, "Nats-Disabled").replaceAll(".halt ", ".idle ");
}

async function withoutFencing(url) {
  const target = new URL(url);
  const { port, hostname } = target;
  const proxy = createServer({ noDelay: true }, (client) => {
    const broker = connect({ port, host: hostname, noDelay: true });
    for (const socket of [client, broker])
      socket.on("error", () => {}).on("close", () => [client, broker].map((each) => each.destroy()));
    client.on("data", (chunk) => broker.write(unfenced(chunk), "latin1"));
    broker.pipe(client);
  });
  await once(proxy.unref().listen(0, "127.0.0.1"), "listening");
  target.port = proxy.address().port;
  return target.href;
}

// The test above has the same fault with fencing on.
test.concurrent("with fencing switched off, the checker finds that a host which thaws runs a command again", async ({
  skip,
  expect,
}) => {
  needsSandbox(skip, "bwrap");
  const program = await obtain(NATS_SERVER, process.env, () => {});
  const trial = await Trial.open({
    program,
    brokers: 1,
    hosts: 2,
    isNetworked: false,
    modelMs: 0,
    through: withoutFencing,
  });
  try {
    const [asked, frozen] = [gate(), gate()];
    trial.stage.hooks.beforeReply = async (clone, step) => {
      if (clone !== "a" || step !== 2) return;
      asked.open();
      await frozen.opened;
    };
    const subject = await trial.add("single");
    await asked.opened;
    const { worker } = await until(() => trial.lives()[0]);
    const host = trial.stage.hosts.find(({ name }) => worker.startsWith(name));
    host.signal("SIGSTOP");
    frozen.open();
    // A runner that was sent the new process's first request would refuse the old one's, with no help from the broker.
    const client = await trial.stage.user.client();
    await until(async () => {
      const [lease] = (await client.bus.leases.all("node.runner.>")).filter(({ value }) =>
        value.name.startsWith(host.name),
      );
      return !lease || client.bus.leases.revoke(lease);
    });
    await until(() => subject.isOver);
    host.signal("SIGCONT");
    await until(() => host.lab.cloneProcesses().length === 0);
    // Its runner was never told to stop that sandbox, and the checker would wait a minute for it.
    host.signal("SIGKILL", "bwrap");
    expect((await trial.verdict()).join("\n")).toContain("no command ran twice: single-1: single-1/a/2 ran 2 times");
  } finally {
    await trial.close();
  }
});
