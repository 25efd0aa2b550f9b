// @module-tag own-stack

import { Brokers, call, finish, NATS_SERVER, obtain, pack, test, unpack, until } from "@roslin/testkit";
import { expect } from "vitest";

async function up(lab) {
  const running = lab.start(["up"]);
  await until(() => running.output.stderr.includes("Roslin is up"));
  const nats = await lab.nats();
  const send = async (verb, payload) =>
    (await nats.request(`roslin.v1.api.${verb}`, payload, { timeout: 30_000 })).data;
  const ask = async (verb, request) => JSON.parse(Buffer.from(await send(verb, JSON.stringify(request))).toString());
  const reaches = (swarm, status) => until(() => ask("ps", { swarm }).then((view) => view.status === status && view));
  return { running, nats, send, ask, reaches };
}

test("a plain JSON client runs, watches, tells, pauses, resumes and stops a swarm", { tags: "core" }, async ({
  lab,
}) => {
  const model = await lab.model({ lead: [call("wait"), call("wait"), ({ news }) => finish(news)] });
  const { running, nats, ask, reaches } = await up(lab);
  const lines = [];
  nats.subscribe("roslin.v1.logs.nightly.>", { callback: (_error, message) => lines.push(message.json()) });

  const request = {
    yaml: `goal: \${{ vars.what }}\nsandbox: ${lab.sandbox}`,
    vars: { what: "listen" },
    name: "nightly",
    id: "once",
  };
  expect(await ask("run", request)).toEqual({ ok: true, swarm: "nightly", warnings: [] });
  expect(await ask("run", request)).toMatchObject({ ok: true, swarm: "nightly" });
  await reaches("nightly", "paused");
  for (const _ of [1, 2]) await ask("tell", { swarm: "nightly", text: "héllo", id: 7 });
  expect((await reaches("nightly", "succeeded")).clones).toMatchObject([
    { result: "Instruction from the user:\nhéllo", round: 1 },
  ]);
  expect(model.turns.map(({ step }) => step)).toEqual([1, 2, 3]);
  await until(() => lines.at(-1)?.type === "outcome");
  for (const line of lines)
    expect(line).toMatchObject({ clone: "lead", type: expect.any(String), time: expect.any(Number) });

  await ask("run", { yaml: `commands: [sleep 600]\nsandbox: ${lab.sandbox}`, name: "sleeper" });
  for (const [verb, status] of [
    ["pause", "paused"],
    ["resume", "running"],
    ["stop", "stopped"],
  ]) {
    expect(await ask(verb, { swarm: "sleeper" })).toMatchObject({ ok: true });
    await reaches("sleeper", status);
  }
  expect((await ask("ps", {})).swarms.map(({ swarm }) => swarm)).toEqual(["sleeper", "nightly"]);
  running.kill("SIGINT");
  expect((await running.ended).code).toBe(0);
  expect(lab.processes()).toEqual([]);
});

test("a bad request gets an error in its own encoding, and harms nothing", async ({ lab }) => {
  const { send, ask } = await up(lab);
  const refusals = [
    ["frob", {}, "not_found", "There is no verb"],
    ["tell", { swarm: "x" }, "bad_input", "text"],
    ["stop", { swarm: "x", clones: "a" }, "bad_input", "stop takes: swarm, clone, id"],
    ["stop", { swarm: "*.>" }, "not_found", "No swarm is named"],
    ["run", { yaml: "goal: g", name: "a.b" }, "bad_input", "A swarm's name is"],
    ["run", { yaml: "goal: ${{ env.HOME }}" }, "bad_input", "goal:1:7: A goal sent over the API may not read"],
    ["run", { yaml: "goal: g\nworkspace: /" }, "bad_input", "may not name local files"],
    ["run", { yaml: "clones: {a: {goal: g, each: {glob: '*'}}}" }, "bad_input", "may not name local files"],
    ["run", { yaml: "goal: g\nmcp: {a: {command: sh}}" }, "bad_input", "may not name local files"],
    [
      "run",
      { yaml: "goal: g\nmcp: {a: {url: 'http://127.0.0.1:1/${HOME}'}}" },
      "bad_input",
      "may not name local files",
    ],
    ["ps", [], "bad_input", "expected object"],
  ];
  for (const [verb, request, code, words] of refusals) {
    expect(await ask(verb, request)).toEqual({ ok: false, error: { code, message: expect.stringContaining(words) } });
  }
  expect(Buffer.from(await send("ps", "{nonsense")).toString()).toContain('"bad_input"');
  expect(unpack(await send("ps", Buffer.from([0x81, 0xa1, 0x61, 0xdd, 0xff, 0xff, 0xff, 0xff])))).toMatchObject({
    ok: false,
  });
  expect(unpack(await send("ps", pack({})))).toEqual({ ok: true, swarms: [] });
});

test("with ROSLIN_NATS_URL a command is only a client, and the broker wants its password", async ({ lab }) => {
  const { running } = await up(lab);
  const url = /'(.*)'/.exec(running.output.stdout)[1];
  lab.env.ROSLIN_NATS_URL = url;
  expect((await lab.run("commands: [echo remote > f]")).code).toBe(0);
  expect([lab.read("f"), lab.processes("worker.js").length]).toEqual(["remote\n", 1]);
  lab.env.ROSLIN_NATS_URL = `nats://${new URL(url).host}`;
  expect(await lab.roslin("ps")).toMatchObject({ code: 2, stderr: expect.stringMatching(/Authorization Violation/i) });
});

test("up runs a supervisor on a broker that has none", async ({ lab }) => {
  const program = await obtain(NATS_SERVER, lab.env, () => {});
  const brokers = await Brokers.start({ program, folder: lab.path("nats"), count: 1 });
  lab.env.ROSLIN_NATS_URL = brokers.url;
  await lab.serve("up", "--accept", "all", "--slots", "1");
  expect((await lab.run("commands: [true]")).code).toBe(0);
  await brokers.close();
});
