import { execFileSync, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, chownSync, cpSync, existsSync, readdirSync, statSync } from "node:fs";
import { createServer } from "node:http";
import {
  call,
  finish,
  freePort,
  installed,
  needsSandbox,
  processesWith,
  shell,
  signalProcess,
  test,
  until,
} from "@roslin/testkit";
import Docker from "dockerode";
import { describe, expect, onTestFinished } from "vitest";

const SERVER = (port) =>
  `perl -MIO::Socket::INET -e '$s = IO::Socket::INET->new(LocalPort => ${port}, Listen => 5, ReuseAddr => 1) or die; open F, ">up"; print F 1; close F; while ($c = $s->accept) { while (<$c>) { last if /^\\r/ } print $c "HTTP/1.0 200 OK\\r\\n\\r\\nhello"; close $c }'`;
const get = (port) =>
  fetch(`http://127.0.0.1:${port}`).then(
    (response) => response.text(),
    () => null,
  );

/** The containers and saved systems of the swarms in a lab. */
async function inEngine(lab) {
  const docker = new Docker();
  const keys = existsSync(lab.path("home/sandboxes")) ? readdirSync(lab.path("home/sandboxes")) : [];
  const isOurs = ({ Labels }) => keys.includes(Labels?.["roslin.swarm"]);
  return {
    containers: (await docker.listContainers({ all: true })).filter(isOurs),
    images: (await docker.listImages()).filter(isOurs),
  };
}

describe.for(["bwrap", "docker", "host"])("%s", (kind) => {
  test("a web server with ports and keep outlives the run, until stop", async ({ lab, skip }) => {
    needsSandbox(skip, kind);
    lab.sandbox = kind;
    const [outside, inside] = [await freePort(), await freePort()];
    await lab.model({ lead: [shell(SERVER(inside), 0), shell("until [ -e up ]; do sleep 0.05; done"), finish()] });
    const { code, stderr } = await lab.run(`goal: serve\nsandbox: {keep: true, ports: ["${outside}:${inside}"]}`);
    expect([code, await get(outside)]).toEqual([0, "hello"]);
    expect(stderr).toContain(`publishes 127.0.0.1:${outside}`);
    expect((await lab.roslin("ps", "test")).stdout).toContain(`127.0.0.1:${outside} → ${inside} (lead)`);

    await lab.roslin("stop", "test");
    expect([await get(outside), lab.read("up")]).toEqual([null, "1"]);
    await until(() => lab.processes().length === 0);
    if (kind === "docker") expect(await inEngine(lab)).toEqual({ containers: [], images: [] });
  });

  test("a killed runner leaves no process or container, and touches nobody else's", async ({ lab, skip }) => {
    needsSandbox(skip, kind);
    lab.sandbox = kind;
    const [doomed, spared] = [`sleep 8${await freePort()}1`, `sleep 8${await freePort()}2`];
    const goal = (sleep, file) => `commands:\n  - nohup ${sleep} >/dev/null 2>&1 &\n  - echo 1 > ${file}; ${sleep}`;
    const run = lab.launch(goal(doomed, "a"));
    await until(() => lab.read("a"));
    const [runner] = lab.processes("runner.js");
    const other = lab.launch(goal(spared, "b"), "--name", "other");
    await until(() => lab.read("b"));

    signalProcess(runner.pid, "SIGKILL");
    expect((await run.outcome).code).toBe(3);
    await until(() => processesWith(doomed).length === 0);
    if (kind === "docker") await until(async () => (await inEngine(lab)).containers.length === 1);
    expect((await lab.json("ps", "other")).view.status).toBe("running");
    for (const swarm of ["test", "other"]) await lab.roslin("stop", swarm);
    await other.outcome;
    expect(processesWith(spared)).toEqual([]);
    if (kind === "docker") expect(await inEngine(lab)).toEqual({ containers: [], images: [] });
  });
});

test("a setting that a kind cannot keep is refused", async ({ lab, skip }) => {
  needsSandbox(skip, "bwrap");
  const refusal = async (settings, kind) =>
    (await lab.run(`commands: [true]\nsandbox: ${settings}`, "--sandbox", kind)).view.error.message;
  expect(await refusal("{image: debian}", "bwrap")).toContain('cannot honour "image"');
  expect(await refusal("{network: no}", "host")).toContain('cannot honour "network: false"');
  expect(await refusal("{network: no, ports: [80]}", "bwrap")).toContain("cannot publish");
  lab.env.DOCKER_HOST = "unix:///none";
  for (const kind of ["bwrap", "auto"])
    expect(await refusal("{memory: 1G}", kind)).toContain('cannot enforce "memory"');
});

test("in bwrap the machine's tools are read-only, and its home and temp folders are not there", async ({
  lab,
  skip,
}) => {
  needsSandbox(skip, "bwrap");
  chmodSync(lab.write("user/.nvm/v1/bin/tool", '#!/bin/sh\ncat "${0%/*}/../lib/data"'), 0o755);
  lab.write("user/.nvm/v1/lib/data", "from my home");
  lab.write("user/.ssh/id", "private");
  Object.assign(lab.env, { HOME: lab.path("user"), PATH: `${lab.path("user/.nvm/v1/bin")}:${lab.env.PATH}` });
  const { clone } = await lab.run(`
sandbox: {env: {MINE: ${lab.path("user")}}}
commands:
  - test ! -e "$MINE/.ssh" && ! touch /usr/x && ! touch "$MINE/.nvm/v1/lib/x" && test ! -w /proc/sys/kernel/core_pattern
  - tool`);
  expect(clone("lead")).toMatchObject({ status: "succeeded", result: "from my home" });
});

test("where no sandbox can start, auto says why and offers the host, and doctor agrees", async ({ lab }) => {
  chmodSync(
    lab.write("bin/bwrap", "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1"),
    0o755,
  );
  Object.assign(lab.env, {
    PATH: `${lab.path("bin")}:${lab.env.PATH}`,
    DOCKER_HOST: `unix://${lab.path("none.sock")}`,
  });
  const { code, view } = await lab.run("commands: [touch ran]", "--sandbox", "auto");
  expect([code, existsSync(lab.path("workspace"))]).toEqual([2, false]);
  expect(view.error.message).toMatch(
    /docker: No Docker engine.*bwrap: .*(Permission denied|only on Linux).*--sandbox host/s,
  );
  const doctor = await lab.json("doctor");
  const statuses = Object.fromEntries(doctor.view.findings.map(({ name, status }) => [name, status]));
  expect([doctor.code, statuses]).toMatchObject([
    2,
    { "nats-server": "ok", stack: "ok", bwrap: "broken", host: "ok", model: "absent" },
  ]);
});

describe("docker", () => {
  test("auto takes it, with its limits and variables, and the prompt says that packages can be installed", async ({
    lab,
    skip,
  }) => {
    needsSandbox(skip, "docker");
    let limits = null;
    const inspect = async () => {
      limits = (await new Docker().getContainer((await inEngine(lab)).containers[0].Id).inspect()).HostConfig;
      // What the kernel enforces, under either version of cgroups.
      return shell(
        "echo $A; cd /sys/fs/cgroup; cat memory.max memory/memory.limit_in_bytes pids.max pids/pids.max 2>&-; :",
      );
    };
    const model = await lab.model({ lead: [inspect, finish()] });
    await lab.run("goal: g\nsandbox: {memory: 128M, cpus: 0.5, processes: 64, env: {A: b}}", "--sandbox", "auto");
    expect(limits).toMatchObject({ Memory: 2 ** 27, NanoCpus: 5e8, PidsLimit: 64 });
    expect(model.turns[0].system).toMatch(/Debian.*install system packages with apt-get/s);
    expect(model.turns[1].news).toBe(`b\n${2 ** 27}\n64\n[exit code 0]`);
    expect(await inEngine(lab)).toEqual({ containers: [], images: [] });
  });

  test("a pause leaves no container and keeps the system, and a reset replaces a wrecked one", async ({
    lab,
    skip,
  }) => {
    needsSandbox(skip, "docker");
    const look = shell("cat /installed kept; ls /usr/bin/git");
    const wreck = shell("echo kept > kept; $(command -v sudo) sh -c 'echo installed > /installed; rm /usr/bin/git'");
    const model = await lab.model({ lead: [wreck, look, call("reset"), look, finish()] });
    expect((await lab.run("goal: g\nlimits: {steps: 1}", "--sandbox", "docker")).code).toBe(3);
    expect((await inEngine(lab)).containers).toEqual([]);
    await lab.json("resume", "test", "--limit", "steps=9");
    expect(model.turns[2].news).toMatch(/^installed\nkept\n.*No such file/);
    expect(model.turns[4].news).toMatch(/No such file.*\nkept\n\/usr\/bin\/git\n/);
    expect(await inEngine(lab)).toEqual({ containers: [], images: [] });
  });

  test("an image with nothing but sh works", async ({ lab, skip }) => {
    needsSandbox(skip, "docker");
    const docker = new Docker();
    const image = `roslin-test-sh:${await freePort()}`;
    const container = await docker.createContainer({
      Image: "debian:bookworm-slim",
      Cmd: ["rm", "/usr/bin/bash", "/usr/bin/script"],
      HostConfig: { NetworkMode: "none" },
    });
    await container.start().then(() => container.wait());
    await container.commit({ repo: image.split(":")[0], tag: image.split(":")[1] }).finally(() => container.remove());
    onTestFinished(() => docker.getImage(image).remove());
    const model = await lab.model({
      lead: [
        shell("cd /usr; export A='b c'; exit 3"),
        shell("read x; echo $PWD $A $x"),
        call("job", { input: "d" }),
        finish(),
      ],
    });
    await lab.run(`goal: g\nsandbox: {image: "${image}"}`, "--sandbox", "docker");
    expect(model.turns[0].system).toContain("your shell is /bin/sh");
    expect([model.turns[1].news, model.turns[3].news]).toEqual(["[exit code 3]", "d\n/usr b c d\n[exit code 0]"]);
  });

  test("an image that cannot be had is an error before anything starts", async ({ lab, skip }) => {
    needsSandbox(skip, "docker");
    const registry = createServer((_request, response) => response.writeHead(404).end()).listen(0, "127.0.0.1");
    await once(registry, "listening");
    onTestFinished(() => void registry.close());
    const { code, view } = await lab.run(
      `commands: [true]\nsandbox: {image: "127.0.0.1:${registry.address().port}/none"}`,
      "--sandbox",
      "auto",
    );
    expect([code, view.error.message]).toEqual([2, expect.stringMatching(/docker: Pulling .* failed/)]);
  });
});

test.for(["bwrap", "docker"])(
  "%s: the files of a user who is not root are theirs, whoever installed what",
  async (kind, { lab, skip }) => {
    needsSandbox(skip, kind);
    const uid = process.getuid() || 23_456;
    const deb =
      "mkdir -p ~/p/DEBIAN ~/p/opt && touch ~/p/opt/installed && printf 'Package: p\\nVersion: 1\\nArchitecture: all\\nMaintainer: m\\nDescription: d\\n' > ~/p/DEBIAN/control && dpkg-deb -b ~/p /tmp/p.deb";
    const asRoot = [deb, "apt-get install -y /tmp/p.deb && test -e /opt/installed", "sudo touch by-root", "whoami"];
    lab.write("goal.yaml", JSON.stringify({ commands: ["touch by-user", ...(kind === "docker" ? asRoot : [])] }));
    const user = uid === process.getuid() ? { cli: installed("dist", "cli.js") } : becomeUser(lab, uid);
    const { status, stderr } = spawnSync(
      user.node ?? process.execPath,
      [user.cli, "run", "goal.yaml", "--sandbox", kind],
      { cwd: lab.folder, env: lab.env, encoding: "utf8", ...user.ids },
    );
    expect(status, stderr).toBe(0);
    const files = readdirSync(lab.path("workspace"));
    expect(files.map((file) => statSync(lab.path("workspace", file)).uid)).toEqual(
      kind === "docker" ? [uid, uid] : [uid],
    );
  },
);

/** Gives the lab to another user, with a copy of Roslin and its programs: root's own may be closed to them. */
function becomeUser(lab, uid) {
  for (const part of ["dist", "configs", "docker", "package.json"])
    cpSync(installed(part), lab.path("roslin", part), { recursive: true });
  // Links are far quicker, where the two folders are on one file system.
  execFileSync("sh", ["-c", 'cp -al "$@" 2>&- || cp -an "$@"', "sh", installed("node_modules"), lab.path("roslin")]);
  const programs = `${lab.env.ROSLIN_CACHE}/bin`;
  if (existsSync(programs)) cpSync(programs, lab.path("cache", "bin"), { recursive: true });
  // A Node that finds its libraries by its own path cannot be copied, so it is used in place where it can be.
  const node = spawnSync(process.execPath, ["--version"], { uid }).status === 0 ? process.execPath : lab.path("node");
  if (node !== process.execPath) cpSync(process.execPath, node);
  Object.assign(lab.env, { HOME: lab.path("user"), ROSLIN_CACHE: lab.path("cache") });
  chownSync(lab.folder, uid, uid);
  const socket = lab.env.DOCKER_HOST?.replace("unix://", "") ?? "/var/run/docker.sock";
  const gid = existsSync(socket) ? statSync(socket).gid : uid;
  return { node, cli: lab.path("roslin/dist/cli.js"), ids: { uid, gid } };
}
