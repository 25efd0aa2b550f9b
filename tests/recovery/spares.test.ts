// @module-tag own-stack

import { existsSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { finish, gate, signalProcess, skipFor, test, until } from "@roslin/testkit";
import { expect } from "vitest";

test("a clone takes a process that is ready and holds no key or connection, and a spare that dies is passed over", async ({
  lab,
  skip,
}) => {
  skipFor(skip, !existsSync("/proc/net/tcp") && "This needs Linux's /proc.");
  const released = gate();
  const model = await lab.model(() => released.opened.then(() => finish()));
  lab.env.ROSLIN_NATS_URL = JSON.parse((await lab.serve("up", "--slots", "2", "--json")).output.stdout).url;
  const spares = () => lab.processes("clone.js").map(({ pid }) => pid);
  const [dead, ready] = await until(() => spares().length === 2 && spares());
  signalProcess(dead, "SIGKILL");
  await until(() => !existsSync(`/proc/${dead}`));

  const run = lab.launch("goal: g");
  expect(await lab.pidOf("lead")).toBe(ready);
  await until(() => model.turns.length === 1);
  const connections = readFileSync("/proc/net/tcp", "utf8");
  const sockets = readdirSync(`/proc/${ready}/fd`).flatMap(
    (fd) => /^socket:\[(\d+)/.exec(readlinkSync(`/proc/${ready}/fd/${fd}`))?.[1] ?? [],
  );
  expect(sockets.filter((inode) => connections.includes(` ${inode} `))).toEqual([]);
  expect(readFileSync(`/proc/${ready}/environ`, "utf8")).toBe("");
  released.open();
  expect((await run.outcome).code).toBe(0);
  await until(() => spares().length === 2);
});
