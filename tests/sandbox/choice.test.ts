import { chmodSync, existsSync, rmSync } from "node:fs";
import { needsSandbox, test, until } from "@roslin/testkit";
import { expect } from "vitest";

test("a setting that a kind cannot keep is refused", async ({ lab, skip }) => {
  needsSandbox(skip, "bwrap");
  const refusal = async (settings, kind) =>
    (await lab.run(`commands: [true]\nsandbox: ${settings}`, "--sandbox", kind)).view.error.message;
  expect(await refusal("{image: debian}", "bwrap")).toContain('cannot honour "image"');
  expect(await refusal("{network: no}", "host")).toContain('cannot enforce "network: false"');
  expect(await refusal("{network: {only: a.test}}", "host")).toContain('cannot enforce "network.only"');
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

test("a sandbox starts although a folder on the PATH has gone since the run began", async ({ lab, skip }) => {
  needsSandbox(skip, "bwrap");
  lab.write("tools/.bin/tool", "");
  lab.env.PATH = `${lab.path("tools/.bin")}:${lab.env.PATH}`;
  const run = lab.launch(`
clones:
  first: {commands: ["echo up > up; until [ -e go ]; do sleep 0.05; done"]}
  second: {after: first, commands: ["true"]}`);
  await until(() => lab.read("up"));
  rmSync(lab.path("tools"), { recursive: true });
  lab.write("workspace/go", "");
  expect((await run.outcome).clone("second").status).toBe("succeeded");
});

test("where no sandbox can start, auto says why and offers the host, and doctor agrees", { tags: "own-stack" }, async ({
  lab,
}) => {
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
