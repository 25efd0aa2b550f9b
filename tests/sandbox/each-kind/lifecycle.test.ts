// @module-tag own-stack

import { execFile, spawnSync } from "node:child_process";
import { chownSync, cpSync, existsSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { join, relative } from "node:path";
import { promisify } from "node:util";
import {
  finish,
  freePort,
  installed,
  needsSandbox,
  processesWith,
  sandboxKinds,
  shell,
  signalProcess,
  test,
  until,
} from "@roslin/testkit";
import { describe, expect } from "vitest";

import { inEngine } from "../engine.ts";

const SERVER = (port) =>
  `perl -MIO::Socket::INET -e '$s = IO::Socket::INET->new(LocalPort => ${port}, Listen => 5, ReuseAddr => 1) or die; open F, ">up"; print F 1; close F; while ($c = $s->accept) { while (<$c>) { last if /^\\r/ } print $c "HTTP/1.0 200 OK\\r\\n\\r\\nhello"; close $c }'`;
const get = (port) =>
  fetch(`http://127.0.0.1:${port}`).then(
    (response) => response.text(),
    () => null,
  );

describe.for(sandboxKinds())("%s", (kind) => {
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
    // Those are the other swarm's sandbox and its relay.
    if (kind === "docker") await until(async () => (await inEngine(lab)).containers.length === 2);
    expect((await lab.json("ps", "other")).view.status).toBe("running");
    for (const swarm of ["test", "other"]) await lab.roslin("stop", swarm);
    await other.outcome;
    expect(processesWith(spared)).toEqual([]);
    if (kind === "docker") expect(await inEngine(lab)).toEqual({ containers: [], images: [] });
  });
});

// Root runs this as another user, because a file that wrongly belonged to root would look like its own.
test.for(sandboxKinds())(
  "%s: the files that a clone makes belong to the user, even those that it makes as root",
  async (kind, { lab, skip }) => {
    needsSandbox(skip, kind);
    const uid = process.getuid() || 23_456;
    const deb =
      "mkdir -p ~/p/DEBIAN ~/p/opt && touch ~/p/opt/installed && printf 'Package: p\\nVersion: 1\\nArchitecture: all\\nMaintainer: m\\nDescription: d\\n' > ~/p/DEBIAN/control && dpkg-deb -b ~/p /tmp/p.deb";
    const asRoot = [deb, "apt-get install -y /tmp/p.deb && test -e /opt/installed", "sudo touch by-root", "whoami"];
    // A sandbox's own network needs no root either.
    const { host } = await lab.site({ "/": "hello" });
    const commands = [`curl -fsS --noproxy '*' -o by-user ${host}`, ...(kind === "docker" ? asRoot : [])];
    lab.write("goal.yaml", JSON.stringify({ commands, sandbox: { network: { allow: host } } }));
    const user = uid === process.getuid() ? { cli: installed("dist", "cli.js") } : becomeUser(lab, uid);
    const args = [user.cli, "run", "goal.yaml", "--sandbox", kind];
    await promisify(execFile)(user.node ?? process.execPath, args, { cwd: lab.folder, env: lab.env, ...user.ids });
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
  copyDependencies(lab, installed());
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

/** Copies the packages that the one in `folder` needs to run, with pnpm's links. They are a tenth of `node_modules`. */
function copyDependencies(lab, folder) {
  const manifest = join(folder, "package.json");
  const { dependencies, optionalDependencies } = JSON.parse(readFileSync(manifest, "utf8"));
  const copyOf = (path) => lab.path("roslin", relative(installed(), path));
  for (const name of Object.keys({ ...dependencies, ...optionalDependencies })) {
    const places = createRequire(manifest)
      .resolve.paths("any")
      .map((modules) => join(modules, name));
    const link = places.find(existsSync);
    if (!link || existsSync(copyOf(link))) continue;
    const target = realpathSync(link);
    const isNew = !existsSync(copyOf(target));
    cpSync(link, copyOf(link), { recursive: true, verbatimSymlinks: true });
    if (!isNew) continue;
    cpSync(target, copyOf(target), { recursive: true });
    copyDependencies(lab, target);
  }
}
