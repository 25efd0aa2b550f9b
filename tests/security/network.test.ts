// @module-tag own-stack

import {
  call,
  finish,
  Internet,
  needsProgram,
  needsSandbox,
  shell,
  signalProcess,
  test,
  UNSHARE,
  until,
} from "@roslin/testkit";
import { expect, onTestFinished } from "vitest";

// The tests of tests/sandbox/each-kind/network.test.ts are for every kind. These are for bwrap alone.

async function setUp(lab, skip) {
  needsSandbox(skip, "bwrap");
  needsProgram(skip, "network namespaces, and ip from iproute2", ...UNSHARE, "ip", "link");
  const internet = await Internet.open(lab);
  onTestFinished(() => internet.close());
  return internet;
}

test("the machine's abstract sockets and loopback are in reach only with network: host", async ({ lab, skip }) => {
  const internet = await setUp(lab, skip);
  for (const where of ["@desktop", "127.0.0.1:5432"]) await internet.listen(where, (socket) => socket.end("open "));
  const client = `for (const to of ["\\0desktop", 5432]) require("net").connect(to).on("error", (e) => console.log(e.code)).pipe(process.stdout, { end: false })`;
  lab.write("workspace/client.cjs", client);
  const own = await lab.run("commands: node client.cjs > own");
  const shared = await lab.run("commands: node client.cjs > shared\nsandbox: {network: host}", "--name", "shared");
  expect([lab.read("own"), lab.read("shared")]).toEqual(["ECONNREFUSED\nECONNREFUSED\n", "open open "]);
  expect([own.clone("lead").hosts, shared.clone("lead").hosts]).toEqual([[], null]);
});

test("where the boundary cannot be built, nothing runs until the goal asks for network: host", async ({
  lab,
  skip,
}) => {
  const internet = await setUp(lab, skip);
  await internet.run("mount", "--bind", "/bin/false", "/usr/bin/perl");
  const refused = await lab.run("commands: echo ran > ran");
  expect([refused.code, lab.read("ran")]).toEqual([2, ""]);
  expect(refused.view.error.message).toMatch(/cannot have a network of its own here: .*"sandbox: \{network: host\}"/);
  for (const network of ["host", "no"])
    expect((await lab.run(`commands: "true"\nsandbox: {network: ${network}}`, "--name", network)).code).toBe(0);
});

test("a sandbox whose relay has died is replaced", async ({ lab, skip }) => {
  const internet = await setUp(lab, skip);
  await internet.listen("93.184.215.14:7", (socket) => socket.end("back\n"));
  const commands = [
    "echo 1 > up; until [ -e killed ]; do sleep 0.05; done",
    "bash -c 'cat </dev/tcp/93.184.215.14/7 >got'",
  ];
  const { outcome } = lab.launch(JSON.stringify({ commands }));
  await until(() => lab.read("up"));
  const [relay] = lab.processes("roslin relay");
  signalProcess(relay.pid, "SIGKILL");
  await until(() => lab.processes("roslin relay").length === 0);
  lab.write("workspace/killed", "");
  expect([(await outcome).code, lab.read("got")]).toEqual([0, "back\n"]);
});

test("the network of a sandbox that is kept running cannot change", async ({ lab, skip }) => {
  needsSandbox(skip, "bwrap");
  const goal = (network) => `commands: "${lab.sleep} &"\nsandbox: {keep: true, network: ${network}}`;
  await lab.run(goal("yes"));
  const { view } = await lab.json("resume", "test", "--file", lab.write("closed.yaml", goal("no")));
  expect(view.error.message).toContain('sandbox is running, so its "network" cannot change');
});

test("the machine's own public addresses, and its IPv6 neighbours', count as local", async ({ lab, skip }) => {
  const internet = await setUp(lab, skip);
  const device = `ip link add eth0 type veth peer name peer && ip link set eth0 up && ip link set peer up
    ip address add 93.184.215.1/24 dev eth0 && ip address add 2606:4700::1/64 dev eth0 nodad`;
  await internet.run("sh", "-ec", device);
  const targets = ["93.184.215.1:7", "[2606:4700::2]:7", "93.184.215.2:7", "[2606:4700:1::1]:7"];
  for (const where of targets) await internet.listen(where, (socket) => socket.end());
  await lab.run(JSON.stringify({ commands: targets.map((where) => `curl ${where}; true`) }));
  expect(internet.connections).toEqual(targets.slice(2));
});

test("look-ups go on when the sandbox's resolv.conf names loopback, as the machine's may", async ({ lab, skip }) => {
  const internet = await setUp(lab, skip);
  internet.name("93.184.215.14", "www.test");
  lab.write(
    "workspace/ask.cjs",
    'const dns = require("dns"); dns.setServers(["127.0.0.53"]); dns.resolve4("www.test", console.log)',
  );
  await lab.run("commands: node ask.cjs > answer");
  expect(lab.read("answer")).toContain("198.19.");
});

test("a job's refusals come with the news of its end", async ({ lab, skip }) => {
  const internet = await setUp(lab, skip);
  const job = shell("until [ -e go ]; do sleep 0.05; done; curl -s 10.0.0.5", 0);
  const model = await lab.model({ lead: [job, call("wait"), finish()] });
  await internet.expose(new URL(model.url).host, model.url);
  const { outcome } = lab.launch("goal: g");
  await until(() => model.turns.length === 2);
  lab.write("workspace/go", "");
  await outcome;
  const notice = expect.stringContaining("10.0.0.5:80 is a private or local address");
  expect([model.turns[2].news, lab.said("lead").join()]).toEqual([notice, notice]);
});

test("a shell that is resumed in another kind of network keeps its exports, but not its proxy", async ({
  lab,
  skip,
}) => {
  await setUp(lab, skip);
  lab.env.HTTPS_PROXY = "http://proxy.test:3128";
  const goal = (network) =>
    `commands: [export A=1, 'echo "$A $https_proxy" >> seen; false']\nsandbox: {network: ${network}}`;
  await lab.run(goal("host"));
  for (const network of ["yes", "host"])
    await lab.roslin("resume", "test", "--failed", "--file", lab.write("changed.yaml", goal(network)));
  expect(lab.read("seen")).toBe("1 http://proxy.test:3128\n1 \n1 http://proxy.test:3128\n");
});
