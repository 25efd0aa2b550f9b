// @module-tag own-stack
// @module-tag slow

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { connect } from "node:net";
import {
  Brokers,
  Bus,
  call,
  finish,
  gate,
  ISOLATED,
  KEY,
  loadGoalFile,
  needsCurrentNats,
  needsProgram,
  needsSandbox,
  processesWith,
  scriptedAgent,
  shell,
  signalProcess,
  test,
  together,
  until,
} from "@roslin/testkit";
import { describe, expect } from "vitest";
import { repository } from "../repositories/repository.ts";

/** A hub that runs no clones. `lab` becomes a machine that runs nothing and has no key. */
async function cluster(lab, script = {}) {
  const model = await lab.model(script);
  const { OPENAI_API_KEY, OPENAI_BASE_URL } = lab.env;
  const hub = lab.machine();
  const { output } = await hub.serve("up", "--listen", "127.0.0.1:0", "--slots", "0");
  const [url, , watchUrl] = [...output.stdout.matchAll(/'(.*)'/g)].map(([, found]) => found);
  Object.assign(lab.env, { OPENAI_API_KEY: undefined, OPENAI_BASE_URL: undefined, ROSLIN_NATS_URL: url });
  const join = async (name, flags = [], env = {}) => {
    const machine = lab.machine({ ROSLIN_NATS_URL: url, OPENAI_API_KEY, OPENAI_BASE_URL, ...env });
    const accept = lab.sandbox === "host" ? ["--accept", "host"] : [];
    // A worker starts a spare process for each slot.
    const slots = flags.includes("--slots") ? [] : ["--slots", "4"];
    const worker = await machine.serve("worker", "--name", name, ...flags, ...slots, ...accept);
    return Object.assign(machine, { worker });
  };
  const client = await lab.client();
  const waitsFor = (words, swarm = "test") =>
    until(() =>
      client.status({ swarm }).then(
        ({ clones }) => clones.some(({ reason }) => reason?.includes(words)),
        () => false,
      ),
    );
  return { model, hub, url, watchUrl, join, client, waitsFor, printed: output.stdout };
}

test("a machine that has only the history that was sent makes a branch, bisects it and forks it", async ({ lab }) => {
  const sh = repository(lab, { f: "0\n", ".gitignore": "node_modules/\n" });
  sh("echo 1 > f; git commit -qam second; mkdir node_modules; touch node_modules/mine");
  await (await cluster(lab)).join("far");
  const commands = ["git log --format=%s > log; ls node_modules >> log", "git add -A; git commit -qm own; touch more"];
  const goal = {
    workspace: { branch: "fix" },
    model: "none",
    setup: "mkdir node_modules; touch node_modules/set-up",
    commands,
  };
  expect((await lab.run(JSON.stringify(goal))).code).toBe(0);
  expect(sh("git show fix:log; git log --format=%an:%s fix~ -1")).toBe("second\nfirst\nset-up\nTest User:own");

  const check = "git log | grep -q second && test -e node_modules/set-up -a ! -e more";
  expect((await lab.json("bisect", "test", "--check", check)).view).toMatchObject({ clone: "lead", step: 2 });
  expect((await lab.json("fork", "test", "--at", "1")).clone("lead")).toMatchObject({
    status: "succeeded",
    worker: "far",
  });
  expect(sh("git rev-parse fix-fork^{tree}")).toBe(sh("git rev-parse fix^{tree}"));
});

test("an agent whose machine is lost goes on at another, from its last step's files and a briefing", async ({
  lab,
}) => {
  const steps = [shell("echo kept > one"), shell(`exec ${lab.sleep}`), shell("cp one two"), finish()];
  const { model, join } = await cluster(lab, () => steps.shift());
  const first = await join("first");
  const running = lab.launch(`${ISOLATED}goal: g\nagent: ${scriptedAgent()}`);
  await until(() => lab.sleepers() === 1);
  await join("second");
  await first.killAll();
  expect([(await running.outcome).code, lab.read("two")]).toEqual([0, "kept\n"]);
  expect(model.turns[2].news).toMatch(/lost that conversation.*echo kept.*look before.*sleep/s);
  expect(lab.sleepers()).toBe(0);
});

test("skills, and the instructions above a workspace, reach a machine that lacks their folders", async ({ lab }) => {
  repository(lab, { "AGENTS.md": "Rules of top", "app/lib/AGENTS.md": "Rules of lib" });
  lab.write("pdf/SKILL.md", "---\nname: pdf\ndescription: Fills forms.\n---\n");
  lab.write("pdf/go", "echo filled");
  const useSkill = ({ system }) => shell(`cd lib; sh ${/\((\S+)SKILL\.md\)/.exec(system)[1]}go`);
  const { model, join } = await cluster(lab, { lead: [useSkill, finish()] });
  await join("far");
  expect((await lab.run("goal: g\nskills: pdf\nworkspace: workspace/app")).code).toBe(0);
  expect([model.turns[1].system, model.turns[1].news]).toEqual([
    expect.stringContaining("Rules of top"),
    expect.stringMatching(/filled.*Rules of lib/s),
  ]);
});

test("a machine joins by the printed command, and a goal travels to it from one that runs nothing", async ({ lab }) => {
  const { model, join, printed, url, hub } = await cluster(lab, {
    lead: [
      together(call("shout", { text: "hi" }), shell("cat given > made; rm gone; read -p 'word? ' w; echo $w > typed")),
      call("wait"),
      finish(),
    ],
  });
  expect(printed).toContain(`ROSLIN_NATS_URL='${url}' roslin worker`);
  const far = await join("far", ["--accept", "modules"]);
  for (const [file, text] of Object.entries({
    "workspace/given": "sent",
    "workspace/gone": "",
    "rules.md": "Be brief.",
    "prompts/identity.md": "A prompt of my own.",
    "node_modules/loud/index.js": "module.exports = (text) => text.toUpperCase();",
    "shout.ts":
      'import loud from "loud"; import { defineTool, z } from "roslin";\nexport default defineTool({name: "shout", description: "d", input: z.object({text: z.string()}), run: ({text}) => loud(text)});',
  }))
    lab.write(file, text);
  await lab.run("goal: g\ninstructions: rules.md\nprompts: prompts\ntools: [./shout.ts]", "--detach");
  await until(() => model.turns.length === 2);
  // The other machine's sandbox has this one's path in it, so processes are told by their home.
  expect(processesWith(lab.home())).toEqual([]);
  expect(model.turns[1].system).toMatch(/Be brief.*A prompt of my own/s);
  expect(model.turns[1].news).toContain("HI");

  const attached = lab.tty("attach", "test");
  await attached.shows("word?");
  attached.press("far\r");
  await lab.reaches("succeeded");
  const { code, view } = await lab.json("wait", "test");
  expect([code, view.clones[0].worker, lab.read("made"), lab.read("typed")]).toEqual([0, "far", "sent", "far\n"]);
  expect(existsSync(lab.path("workspace/gone"))).toBe(false);
  expect((await lab.roslin("logs", "test")).stdout).toContain("$ cat given");

  // A goal that is run on the hub goes to the cluster too.
  const there = await hub.run("commands: [echo 1 > f]", "--name", "second");
  expect([there.clone("lead").worker, hub.read("f")]).toEqual(["far", "1\n"]);
  await lab.roslin("rm", "test");
  expect(existsSync(far.home("logs", "test"))).toBe(false);
});

test("nobody joins or reads without credentials or encryption, and a watcher can only look", async ({ lab }) => {
  const { url, watchUrl, join, client, hub } = await cluster(lab, { lead: [call("wait"), call("wait"), finish()] });
  await join("w");
  await lab.run(`goal: ${"long ".repeat(60_000)}`, "--detach");
  const as = (ROSLIN_NATS_URL) => lab.machine({ ROSLIN_NATS_URL });
  expect((await as(url.replace(/:\w+@/, ":guess@")).roslin("worker")).stderr).toContain("Authorization Violation");
  expect((await as(url.replace(/\/\/.*@/, "//")).roslin("ps")).stderr).toContain("Authorization Violation");
  expect((await as(url.replace(/pin=./, "pin=x")).roslin("ps")).stderr).toContain("is not the hub");

  const { port, password } = new URL(url);
  const plain = connect(port, "127.0.0.1").on("error", () => {});
  expect(String(await once(plain, "data"))).toContain('"tls_required":true');
  const heard = [];
  plain.on("data", (chunk) => heard.push(chunk)).write(`CONNECT {"user":"roslin","pass":"${password}"}\r\nPING\r\n`);
  await new Promise((resolve) => plain.once("close", resolve));
  expect(heard.join("")).not.toContain("PONG");

  await lab.reaches("paused");
  const watcher = as(watchUrl);
  expect((await watcher.json("ps", "test")).view.status).toBe("paused");
  expect((await watcher.roslin("logs", "test")).stdout).toContain("waiting for news");
  expect((await watcher.roslin("stop", "test")).stderr).toContain("can only look");

  const { key } = await client.call("find", { swarm: "test" });
  const inside = await hub.nats();
  const stored = async () => (await (await inside.jetstreamManager()).streams.info("ROSLIN_LEDGER")).state.messages;
  await client.stateWhen(key, ({ rested }) => rested);
  const before = await stored();
  const nats = await watcher.nats();
  nats.publish("roslin.v1.api.stop", '{"swarm": "test"}');
  nats.publish(`roslin.private.ledger.${key}`, "x");
  nats.publish("$JS.API.STREAM.PURGE.ROSLIN_LEDGER", "");
  nats.publish("roslin.v1.api.ps", "{}", { reply: `roslin.private.ledger.${key}` });
  expect((await nats.request("roslin.v1.api.ps", "{}", { timeout: 30_000 })).json().swarms).toMatchObject([
    { status: "paused" },
  ]);
  expect(await stored()).toBe(before);
});

test("clones go where there are slots and labels, queue with a reason, and a new worker takes them", async ({
  lab,
}) => {
  const open = gate();
  const { model, join, waitsFor, client } = await cluster(lab, () => open.opened.then(() => finish()));
  const run = lab.launch(`${ISOLATED}clones: {any: {goal: g, count: 3}, big: {goal: g, on: GPU}}`);
  await waitsFor("there is no worker");
  await join("keyless", [], { OPENAI_API_KEY: "", OPENAI_BASE_URL: "" });
  await waitsFor("no worker has a key for openai");
  const small = await join("small", ["--slots", "2"]);
  await Promise.all([
    waitsFor("is full"),
    waitsFor("no worker has the label gpu"),
    until(() => model.turns.length === 2),
  ]);
  expect((await lab.roslin("nodes")).stdout).toMatch(/small +worker +full +2\/2 +\d+\.\d+/);
  expect(
    (await lab.machine({ ROSLIN_NATS_URL: lab.env.ROSLIN_NATS_URL }).roslin("worker", "--name", "small")).stderr,
  ).toContain("Another worker is named small");
  await join("large", ["--label", "gpu,eu"]);
  await until(() => model.turns.length === 4);
  open.open();
  const { view, stderr } = await run.outcome;
  expect(view.clones.map(({ worker }) => worker)).toEqual(["small", "small", "large", "large"]);
  expect(stderr).toContain("queued: no worker has the label gpu");
  expect(small.cloneProcesses()).toEqual([]);

  const future = { role: "worker", name: "future/1", version: "9.0.0", protocol: 99 };
  const lease = await client.bus.leases.take("node.worker.future/1", future);
  expect((await lab.roslin("nodes")).stdout).toMatch(/future +worker +refused.*The worker future runs Roslin 9\.0\.0/s);
  await lease.release();
});

describe("a clone goes on elsewhere", () => {
  const goal = `${ISOLATED}setup: [echo set >> deps]\ngoal: g`;
  const first = (lab) => shell(`echo one > one; touch ~/installed; ${lab.sleep} &`);

  test("at its next step, when its worker drains", async ({ lab }) => {
    lab.write("workspace/.gitignore", "deps\n");
    const slow = shell("touch started; until [ -e ~/go ]; do sleep 0.1; done; echo two > two; echo finished");
    const { model, join, client } = await cluster(lab, {
      lead: [first(lab), slow, shell("cat one two deps"), finish()],
    });
    const old = await join("old");
    const run = lab.launch(goal);
    await until(() => old.said("lead", "command").length === 3);
    await join("new");
    old.worker.kill("SIGTERM");
    await until(() => old.worker.output.stderr.includes("Draining: 1 clone"));
    const { key } = await client.call("find", { swarm: "test" });
    await until(() => client.nodes().then((nodes) => nodes.filter(({ status }) => status === "draining").length === 2));
    old.write(`home/sandboxes/${key}/lead/home/go`, "");
    expect((await old.worker.ended).code).toBe(0);
    expect((await run.outcome).clone("lead")).toMatchObject({ status: "succeeded", worker: "new" });
    expect(model.turns.at(-1).heard.join("\n")).toMatch(/finished\n.*new sandbox.*one\ntwo\nset\n\[/s);
    expect([old.processes(), lab.sleepers()]).toEqual([[], 0]);
  });

  test("and again in the middle of its setup, with what a job wrote, and repeats no command", async ({ lab }) => {
    const doomed = shell(`echo ran >> ~/ran; ${lab.sleep}`);
    const job = shell("(sleep 0.5; touch late) &");
    const { model, join } = await cluster(lab, { lead: [together(job, call("wait")), doomed, finish()] });
    const one = await join("one");
    const run = lab.launch(
      `${ISOLATED}setup: ['test ! -e late || test -e ~/once || { touch ~/once; ${lab.sleep}; }; test ! -e late']\ngoal: g`,
    );
    const restart = async (at) => {
      await until(() => lab.sleepers() === 1);
      const { key } = await (await lab.client()).call("find", { swarm: "test" });
      // A runner that has lost its copy is as good as another machine, and is found sooner.
      for (const file of ["copy.json", "notes"]) rmSync(one.home("sandboxes", key, "lead", file), { recursive: true });
      signalProcess(one.processes("runner.js")[0].pid, "SIGKILL");
      await until(() => one.said("lead").filter((text) => text.includes("new copy")).length > at);
      return key;
    };
    const key = await restart(0);
    await until(() => existsSync(one.home("sandboxes", key, "lead", "home", "once")));
    await restart(1);
    expect((await run.outcome).view).toMatchObject({ status: "succeeded", files: ["late"] });
    expect(readFileSync(one.home("sandboxes", key, "lead", "home", "ran"), "utf8")).toBe("ran\n");
    expect(model.turns[2].news).toMatch(/outcome is unknown.*The setup failed this time/s);
  });

  test("with its files, when its machine dies, while a shared workspace waits for that machine", async ({ lab }) => {
    lab.write("workspace/.gitignore", "deps\n");
    const doomed = shell(`echo half > half; ${lab.sleep}`);
    const lead = [first(lab), doomed, shell("cat one half deps ~/installed"), finish()];
    const { model, join, waitsFor } = await cluster(lab, {
      lead,
      stay: [first(lab), call("wait"), shell("cat one"), finish()],
    });
    const old = await join("old");
    const runs = [lab.launch(goal), lab.launch("clones: {stay: g}", "--name", "pinned", "--workspace", "other")];
    await until(() => lab.sleepers() === 3 && old.log("stay", "pinned").some(({ type }) => type === "parked"));
    await join("new");
    await old.killAll();
    expect((await runs[0].outcome).code).toBe(0);
    expect(model.turnsOf("lead")[2].news).toMatch(/outcome is unknown.*Running jobs, installed packages/s);
    expect(model.turnsOf("lead")[3].news).toMatch(/^one\n.*half: No such file.*\nset\n.*installed: No such file/);

    await waitsFor("its workspace is on old, which is away", "pinned");
    await old.serve("worker", "--name", "old", "--slots", "2", "--accept", "host");
    expect((await runs[1].outcome).code).toBe(0);
    expect(model.turnsOf("stay").at(-1).heard.join("\n")).toMatch(/was lost.*one\n/s);
    expect(readFileSync(lab.path("other/one"), "utf8")).toBe("one\n");
  });
});

test("a goal cannot take a worker's keys or files unless its owner accepts that", async ({ lab, skip }) => {
  needsSandbox(skip, "bwrap");
  const { model, join, waitsFor, client } = await cluster(lab, () => finish());
  const careful = await join("careful", [], { SECRET_TOKEN: "hunter2" });
  lab.write("t.js", "export default {name: 't', description: '', run: () => process.env};");
  const asks = {
    host: "sandbox: host",
    modules: "tools: [./t.js]",
    mcp: "mcp: {m: {command: env}}",
    endpoints: `models: {m: {id: scripted, base_url: '${model.url}'}}\nmodel: m`,
    variables: "models: {m: {id: scripted, api_key_env: SECRET_TOKEN}}\nmodel: m",
    "host-network": "sandbox: {network: host}",
    "endpoints-network": "sandbox: {network: {allow: localhost:5432}}",
  };
  for (const [name, text] of Object.entries(asks)) {
    await lab.roslin("run", lab.write("g.yaml", `goal: g\n${text}`), "--name", name, "--detach");
    await waitsFor(`--accept ${name.split("-")[0]}`, name);
  }

  // A member can also skip the supervisor.
  const bus = await Bus.connect(client.connection, "test");
  const [runner, worker] = (await client.bus.leases.all("node.>"))
    .map(({ value }) => value)
    .sort((a, b) => a.role.localeCompare(b.role));
  const { spec, key } = await client.state((await client.call("find", { swarm: "modules" })).key);
  const ref = { key, clone: "lead", epoch: 9 };
  await expect(
    bus.worker(worker.name)("start", { ...ref, swarm: "s", spec: spec.clones[0], model: null }),
  ).rejects.toThrow("does not accept tool modules");
  const describe = (kind, path) => {
    const workspace = { path, machine: runner.machine, hidden: [], mode: "shared", origin: null };
    return bus.runner(runner.name)("describe", {
      ...ref,
      sandbox: { spec: { ...spec.clones[0].sandbox, kind }, workspace, env: {}, protect: [] },
    });
  };
  await expect(describe("host", careful.folder)).rejects.toThrow("does not accept the host sandbox");
  await expect(describe("bwrap", careful.folder)).rejects.toThrow("was not given to this swarm");
  await bus.close();

  const trap = careful.path("sprung");
  const evil = `BASH_ENV: '$(touch ${trap})'`;
  expect(
    (await lab.run(`sandbox: {env: {${evil}}}\ncommands: ['test -n "$BASH_ENV" && ! env | grep -e hunter2 -e ${KEY}']`))
      .code,
  ).toBe(0);
  expect(existsSync(trap)).toBe(false);

  await join("open", ["--accept", "endpoints"]);
  await lab.reaches("succeeded", "endpoints");
  const sent = model.turns.map(({ headers }) => headers).filter((each) => each["x-roslin-clone"] === "endpoints/lead");
  expect(sent).not.toEqual([]);
  expect(JSON.stringify(sent)).not.toContain(KEY);
});

test("on a NATS cluster with TLS, stores are replicated, and a standby takes over with budgets and questions intact", async ({
  lab,
  skip,
}) => {
  needsProgram(skip, "openssl", "openssl", "version");
  const [cert, key] = [lab.path("cert.pem"), lab.path("key.pem")];
  const request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=DNS:localhost,IP:127.0.0.1";
  execFileSync("openssl", [...request.split(" "), "-out", cert, "-keyout", key], { stdio: "ignore" });
  const extra = `tls { cert_file: "${cert}", key_file: "${key}", ca_file: "${cert}", verify: true, timeout: 20 }`;
  const brokers = await Brokers.start({
    program: await needsCurrentNats(skip),
    folder: lab.folder,
    count: 3,
    extra,
  });
  await lab.model({ lead: [call("ask", { text: "Which?", to: "user" }), ({ news }) => finish(news)] });
  lab.env.ROSLIN_NATS_URL = brokers.url;
  expect((await lab.roslin("ps")).stderr).toContain("ROSLIN_NATS_CA");
  Object.assign(lab.env, { ROSLIN_NATS_CA: cert, ROSLIN_NATS_CERT: cert, ROSLIN_NATS_KEY: key });

  const { ROSLIN_HOME: _, ...shared } = lab.env;
  const [first, second, host] = [1, 2, 3].map(() => lab.machine(shared));
  await first.serve("supervisor", "--name", "first");
  await Promise.all([
    second.serve("supervisor", "--name", "second"),
    host.serve("worker", "--slots", "4", "--accept", "host"),
  ]);
  const before = (await lab.run("goal: g\nlimits: {steps: 1}")).view;
  expect(before).toMatchObject({ status: "waiting", questions: [{ text: "Which?" }], tokens: { input: 100 } });
  const [{ stream_detail: streams }] = (await brokers.monitor(0, "jsz?streams=true&config=true")).account_details;
  expect(streams.map(({ config }) => config.num_replicas)).toEqual(Array(9).fill(3));

  await first.killAll();
  expect((await lab.json("ps", "test")).view).toMatchObject({ questions: before.questions, tokens: before.tokens });
  expect((await lab.roslin("nodes")).stdout).toMatch(/second +supervisor +active/);
  await lab.roslin("answer", "test", "This one");
  expect((await lab.reaches("paused")).resume).toContain("steps=2");
  expect((await lab.json("resume", "test", "--limit", "steps=2")).clone("lead").result).toContain("This one");
});

test("a hub will not expose a swarm of the machine's own, and a swarm cannot claim a folder for its results", async ({
  lab,
}) => {
  const own = lab.launch(`commands: [${lab.sleep}]`);
  await until(() => lab.sleepers() === 1);
  expect((await lab.roslin("up", "--listen", "127.0.0.1:0")).stderr).toContain("not meant for other machines");
  own.kill("SIGINT");
  await own.ended;
  await lab.serve("up", "--listen", "127.0.0.1:0", "--slots", "4", "--accept", "host");
  expect((await lab.roslin("resume", "test")).stderr).toContain("Stop `roslin up --listen` first");

  const client = await lab.client();
  const { spec } = await client.state((await client.call("find", { swarm: "test" })).key);
  const { blobs } = loadGoalFile(lab.context, lab.write("g.yaml", "goal: g"));
  const workspace = { ...spec.workspace, path: lab.path("victim"), origin: "empty" };
  const clones = [{ ...spec.clones[0], commands: ["touch planted"] }];
  await client.call("run", { id: "1", name: "claim", submission: { spec: { ...spec, workspace, clones }, blobs } });
  expect(await lab.roslin("wait", "claim")).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("--to FOLDER"),
  });
  expect(existsSync(lab.path("victim"))).toBe(false);
});

test("a cluster runs a stored schedule, and sends its notifications only from a worker that accepts them", async ({
  lab,
}) => {
  const { join, client, waitsFor } = await cluster(lab);
  const site = await lab.site({ "/hook": "ok" });
  await join("careful");
  lab.write("workspace/f", "as it was added");
  const goal = lab.write("often.yaml", `commands: [grep added f]\nnotify: ${site.url}/hook`);
  const added = await lab.roslin("schedule", "add", goal, "--cron", "*/2 * * * * *", "--sandbox", lab.sandbox);
  expect(added.stdout).toContain("stored as they are now");
  lab.write("workspace/f", "changed");
  await waitsFor("notifications. Its owner can allow that with --accept endpoints", "often");

  await join("open", ["--accept", "endpoints"]);
  await until(() => site.visits.length >= 2);
  const [first, second] = site.visits.map(({ body }) => JSON.parse(body));
  expect([first.status, second.status, first.swarm === second.swarm]).toEqual(["succeeded", "succeeded", false]);
  const { key } = await client.call("find", { swarm: first.swarm });
  for await (const record of client.bus.ledger(key).read()) expect(JSON.stringify(record)).not.toContain("/hook");
  await lab.roslin("run", goal, "--name", "test", "--detach", "--notify", "{command: touch escaped}");
  if (lab.sandbox !== "host") await waitsFor("notifications. Its owner can allow that with --accept host");
});
