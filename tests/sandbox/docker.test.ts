// @module-tag own-stack

import { createServer } from "node:http";
import { call, finish, freePort, listen, needsSandbox, shell, test } from "@roslin/testkit";
import Docker from "dockerode";
import { describe, expect, onTestFinished } from "vitest";

import { inEngine } from "./engine.ts";

describe("docker", () => {
  test("auto takes it, with its limits and variables, and the prompt says that packages can be installed", async ({
    lab,
    skip,
  }) => {
    needsSandbox(skip, "docker");
    let limits = null;
    const inspect = async () => {
      const { Id } = (await inEngine(lab)).containers.find(({ Labels }) => Labels["roslin.clone"]);
      limits = (await new Docker().getContainer(Id).inspect()).HostConfig;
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

  test("a paused clone's image holds no proxy and no secret, and its commands get them", async ({ lab, skip }) => {
    needsSandbox(skip, "docker");
    lab.env.https_proxy = "http://me:hunter2-proxy@127.0.0.1:1";
    const look = shell("echo $https_proxy $TOKEN | tr a-z A-Z");
    const model = await lab.model({ lead: [look, look, finish()] });
    await lab.run(
      "goal: g\nlimits: {steps: 1}\nsandbox: {network: host, env: {TOKEN: hunter2-token}}",
      "--sandbox",
      "docker",
    );
    const image = new Docker().getImage((await inEngine(lab)).images[0].Id);
    expect(JSON.stringify([await image.inspect(), await image.history()])).not.toMatch(/hunter2|_proxy/i);
    await lab.json("resume", "test", "--limit", "steps=9");
    for (const turn of [1, 2]) expect(model.turns[turn].news).toContain("ME:HUNTER2-PROXY@127.0.0.1:1 HUNTER2-TOKEN");
  });

  test("a private image is pulled with the user's login", async ({ lab, skip }) => {
    needsSandbox(skip, "docker");
    const auth = Buffer.from("me:???>>>???").toString("base64");
    const registry = createServer(({ headers }, response) =>
      headers.authorization === `Basic ${auth}`
        ? response
            .writeHead(404, { "content-type": "application/json" })
            .end('{"errors": [{"code": "MANIFEST_UNKNOWN", "message": "welcome, me"}]}')
        : response.writeHead(401, { "www-authenticate": 'Basic realm="test"' }).end(),
    );
    const host = await listen(registry);
    const refusal = async () =>
      (await lab.run(`commands: [true]\nsandbox: {image: "${host}/app"}`, "--sandbox", "docker")).view.error.message;
    lab.env.DOCKER_CONFIG = lab.path("docker");
    expect(await refusal()).toContain(`docker login ${host}`);
    lab.write("docker/config.json", JSON.stringify({ auths: { [host]: { auth } } }));
    expect(await refusal()).toContain("welcome, me");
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
    const registry = createServer((_request, response) => response.writeHead(404).end());
    const { code, view } = await lab.run(
      `commands: [true]\nsandbox: {image: "${await listen(registry)}/none"}`,
      "--sandbox",
      "auto",
    );
    expect([code, view.error.message]).toEqual([2, expect.stringMatching(/docker: Pulling .* failed/)]);
  });
});
