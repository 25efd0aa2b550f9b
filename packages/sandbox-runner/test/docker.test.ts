// These use a lab only for its folder and its sites. With these tags, it starts no stack.
// @module-tag own-stack
// @module-tag core

import { createHash } from "node:crypto";
import { once } from "node:events";
import { chmodSync, linkSync, mkdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { dirname } from "node:path";
import { Readable } from "node:stream";
import { Redactor } from "@roslin/base";
import { test } from "@roslin/testkit";
import fc from "fast-check";
import { describe, expect, onTestFinished, vi } from "vitest";
import { readDockerConfig } from "../src/kinds/docker/config.ts";
import { endpointsOf } from "../src/kinds/docker/endpoints.ts";
import { connectEngine } from "../src/kinds/docker/engine.ts";
import { follow } from "../src/kinds/docker/events.ts";
import { ensureImage } from "../src/kinds/docker/images.ts";
import { DOCKER_HUB, loginFor, registryOf } from "../src/kinds/docker/logins.ts";

const base64 = (text) => Buffer.from(text).toString("base64");
const failure = (message) => [{ errorDetail: { message } }];

/** An engine on a socket of the lab, or with no `path` on a port. `answer` gives the events of a pull or a build. */
async function fakeEngine(lab, path, { answer = () => [], system = "Debian" } = {}) {
  const fetches = [];
  let hasImage = false;
  const server = createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, "http://engine");
    await once(request.resume(), "end");
    if (pathname === "/info") return response.end(JSON.stringify({ ServerVersion: "29", OperatingSystem: system }));
    if (pathname === "/networks") return response.end('[{"Name": "bridge"}]');
    if (request.method === "GET") return response.writeHead(hasImage ? 200 : 404).end("{}");
    const header = request.headers["x-registry-auth"] ?? request.headers["x-registry-config"];
    const login = /^[\w-]+=*$/.test(header ?? "") ? JSON.parse(Buffer.from(header, "base64url")) : null;
    fetches.push({ ...Object.fromEntries(searchParams), login });
    const events = answer(login);
    hasImage = events !== null && !events.some((event) => event.errorDetail);
    response.end((events ?? []).map((event) => `${JSON.stringify(event)}\r\n`).join(""));
  });
  if (path) mkdirSync(dirname(lab.path(path)), { recursive: true });
  await once(path ? server.listen(lab.path(path)) : server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { server, fetches, host: path ? `unix://${lab.path(path)}` : `tcp://127.0.0.1:${server.address().port}` };
}

function addContext(lab, name, Host, folder = ".docker") {
  const id = createHash("sha256").update(name).digest("hex");
  lab.write(`${folder}/contexts/meta/${id}/meta.json`, JSON.stringify({ Name: name, Endpoints: { docker: { Host } } }));
}

function configOf(lab, config) {
  lab.write(".docker/config.json", JSON.stringify(config));
  return readDockerConfig({ HOME: lab.folder }, expect.unreachable);
}

function addHelper(lab, name, script) {
  chmodSync(lab.write(`bin/docker-credential-${name}`, `#!/bin/sh\nread -r registry\n${script}`), 0o755);
}

describe("finding the engine", () => {
  /** The machine's own socket is left out, so that only the test's engines are asked. */
  function find(lab, variables = {}) {
    const env = { HOME: lab.folder, XDG_RUNTIME_DIR: lab.path("run"), ...variables };
    const config = readDockerConfig(env, expect.unreachable);
    const endpoints = endpointsOf(env, config).filter(({ where }) => where !== "/var/run/docker.sock");
    return connectEngine(endpoints, config).then(
      ({ version }) => version.replace(`${lab.folder}/`, "").replace("Docker 29 at ", ""),
      (error) => error.message,
    );
  }

  test("DOCKER_HOST comes before DOCKER_CONTEXT, the current context and the usual sockets", async ({ lab }) => {
    const [named, colima, podman] = await Promise.all(
      ["named.sock", "colima.sock", null, "run/docker.sock"].map((path) => fakeEngine(lab, path)),
    );
    expect(await find(lab)).toBe("run/docker.sock");
    addContext(lab, "colima", colima.host);
    addContext(lab, "podman", podman.host);
    addContext(lab, "other", named.host, "elsewhere");
    configOf(lab, { currentContext: "colima" });
    lab.write("elsewhere/config.json", '\ufeff{"currentContext": "other"}\r\n');
    expect([
      await find(lab),
      await find(lab, { DOCKER_CONFIG: lab.path("elsewhere") }),
      await find(lab, { DOCKER_CONTEXT: "podman" }),
      await find(lab, { DOCKER_CONTEXT: "default" }),
      await find(lab, { DOCKER_CONTEXT: "podman", DOCKER_HOST: named.host }),
    ]).toEqual([
      "unix://colima.sock (context colima)",
      "unix://named.sock (context other)",
      `${podman.host} (context podman)`,
      "run/docker.sock",
      "unix://named.sock",
    ]);
  });

  test("an engine that has stopped is passed over, unless a variable names it", async ({ lab }) => {
    const { server } = await fakeEngine(lab, "was.sock");
    mkdirSync(lab.path(".docker/run"), { recursive: true });
    linkSync(lab.path("was.sock"), lab.path(".docker/run/docker.sock"));
    await once(server.close(), "close");
    addContext(lab, "colima", `unix://${lab.path("gone.sock")}`);
    configOf(lab, { currentContext: "colima" });
    expect(await find(lab)).toMatch(/gone\.sock \(context colima\)\. .*run\/docker\.sock does not answer/);
    await fakeEngine(lab, "run/docker.sock");
    expect(await find(lab)).toBe("run/docker.sock");
    expect(await find(lab, { DOCKER_CONTEXT: "colima" })).toMatch(/^No Docker engine is running at .*gone\.sock/);
    expect(await find(lab, { DOCKER_CONTEXT: "typo" })).toContain("context typo cannot be used: it does not exist");
  });

  test("a context on another machine is never an endpoint", ({ lab }) => {
    for (const host of ["ssh://me@server.test", "tcp://server.test:2376", "tcp://localhost.test"]) {
      addContext(lab, "far", host);
      expect(endpointsOf({ DOCKER_CONTEXT: "far" }, configOf(lab, {}))).toEqual([
        { problem: expect.stringContaining("not on this machine") },
      ]);
    }
  });

  test("a damaged config.json is a warning, which does not quote it", ({ lab }) => {
    const path = lab.write(".docker/config.json", '{"auths": {"a.test": {"auth": c2VjcmV0}}}');
    const warnings = [];
    expect(readDockerConfig({ HOME: lab.folder }, (text) => warnings.push(text))).toEqual({ folder: dirname(path) });
    expect(warnings).toEqual([`Docker's context and logins are not used: ${path} is not the JSON that Docker expects`]);
  });
});

describe("logins", () => {
  test.for([
    ...["node:22", "me/app:1.2", "docker.io/me/app", "index.docker.io/a", "a@sha256:1"].map((a) => [a, DOCKER_HUB]),
    ["ghcr.io/me/app", "ghcr.io"],
    ["localhost/app", "localhost"],
    ["registry:5000/app:1", "registry:5000"],
    ["docker.io.test/app", "docker.io.test"],
  ])("%s is in %s", ([image, registry]) => expect(registryOf(image)).toBe(registry));

  test("a stored password of any form is found for its registry, and for no other", () =>
    fc.assert(
      fc.asyncProperty(
        fc.string({ unit: "grapheme", minLength: 1 }),
        fc.constantFrom("a.test", "https://a.test", "http://a.test/v1/"),
        async (password, key) => {
          const config = { auths: { [key]: { auth: base64(`me:${password}`) }, "b.test": {} } };
          const registries = ["a.test", "a.test:5000", "x.a.test", "b.test", DOCKER_HUB];
          const [own, ...others] = await Promise.all(registries.map((each) => loginFor(each, config, {})));
          expect([own, new Set(others)]).toEqual([
            { serveraddress: "a.test", username: "me", password },
            new Set([null]),
          ]);
        },
      ),
    ));

  test("a registry's own helper comes before the store, and either before the file", async ({ lab }) => {
    addHelper(lab, "cloud", `echo '{"Username": "<token>", "Secret": "refresh"}'`);
    addHelper(
      lab,
      "store",
      `[ "$1 $registry" = "get ${DOCKER_HUB}" ] || { echo credentials not found in native keychain; exit 1; }
      echo '{"Username": "me", "Secret": "stored"}'`,
    );
    const config = configOf(lab, {
      credsStore: "store",
      credHelpers: { "a.test": "cloud", "path.test": "x/../docker-credential-cloud" },
      auths: { [DOCKER_HUB]: { auth: base64("me:stale") } },
    });
    const login = (registry) => loginFor(registry, config, { ...lab.env, PATH: lab.path("bin") });
    expect([await login("a.test"), await login(DOCKER_HUB), await login("b.test")]).toEqual([
      { serveraddress: "a.test", identitytoken: "refresh" },
      { serveraddress: DOCKER_HUB, username: "me", password: "stored" },
      null,
    ]);
    await expect(login("path.test")).rejects.toThrow("is not on the PATH");
  });
});

describe("fetching an image", () => {
  const STORED = { auths: { "a.test": { auth: base64("me:right-password") } } };

  async function fetchImage(lab, wanted, { config = {}, env = {}, mayLogIn = true, ...behaviour }) {
    const { host, fetches } = await fakeEngine(lab, null, behaviour);
    addContext(lab, "test", host);
    const read = configOf(lab, config);
    const engine = await connectEngine(endpointsOf({ DOCKER_CONTEXT: "test" }, read), read);
    const context = {
      env: { HOME: lab.folder, PATH: lab.path("bin"), ...env },
      progress() {},
      mayLogIn: () => mayLogIn,
    };
    return { outcome: await ensureImage(engine, wanted, context).catch((error) => error.message), fetches };
  }

  test("a private image is pulled with the user's login, and a refusal says what to do", async ({ lab }) => {
    const answer = (login) =>
      login?.password === "right-password" ? [] : failure(`unauthorized: ${login?.password ?? "anonymous"}`);
    const pull = async (settings) => (await fetchImage(lab, "a.test/app", { answer, ...settings })).outcome;
    addHelper(lab, "locked", "echo the keychain is locked; exit 1");
    expect([
      await pull({ config: STORED }),
      await pull({}),
      await pull({ config: STORED, mayLogIn: false }),
      await pull({ config: { credsStore: "locked" } }),
      await pull({ config: { auths: { "a.test": { auth: base64("me:wrong-password") } } } }),
    ]).toEqual([
      "a.test/app",
      expect.stringMatching(/anonymous\. If the image is private, run: docker login a\.test$/),
      expect.stringMatching(/anonymous\. .*accepts "variables"$/),
      expect.stringMatching(/docker-credential-locked failed: the keychain is locked$/),
      expect.stringMatching(/unauthorized: \[redacted\]\. .*docker login a\.test$/),
    ]);
  });

  test("a public image is pulled although the login has expired, or its helper is missing", async ({ lab }) => {
    const answer = (login) => (login ? failure("unauthorized: incorrect username or password") : []);
    for (const config of [STORED, { credsStore: "desktop" }])
      expect((await fetchImage(lab, "a.test/app", { answer, config })).outcome).toBe("a.test/app");
  });

  test("a pull that ends in silence without the image is an error", async ({ lab }) => {
    expect((await fetchImage(lab, "app", { answer: () => null })).outcome).toContain("before it had the image");
  });

  test("a build gets the Hub's login and the proxy, by a way that reaches it", async ({ lab }) => {
    const config = { auths: { [DOCKER_HUB]: { auth: base64("me:???>>>???") } } };
    const build = async (proxy, system) => {
      const env = { HTTP_PROXY: `http://me:secret@${proxy}`, ALL_PROXY: "socks5://me:secret@p.test" };
      const [{ buildargs, networkmode, login }] = (await fetchImage(lab, null, { config, env, system })).fetches;
      expect(login[DOCKER_HUB].password).toBe("???>>>???");
      const { http_proxy, ...others } = JSON.parse(buildargs);
      expect(Object.keys(others)).toEqual(["HTTP_PROXY", "no_proxy", "NO_PROXY"]);
      return [http_proxy.split("@")[1], networkmode];
    };
    const moved = ["host.docker.internal:3128", undefined];
    expect([
      await build("p.test:3128"),
      await build("localhost:3128"),
      await build("[::1]:3128", "Docker Desktop"),
    ]).toEqual([["p.test:3128", undefined], process.platform === "linux" ? ["localhost:3128", "host"] : moved, moved]);
    // A declared argument would be recorded in the image's history.
    expect(readFileSync(new URL("../../../docker/sandbox/Dockerfile", import.meta.url), "utf8")).not.toMatch(/_proxy/i);
  });

  test("a failed build shows what its command printed, without the proxy's password or advice to log in", async ({
    lab,
  }) => {
    const env = { HTTP_PROXY: "http://me:secret@p.test" };
    const printed = [`\u001b[91mE: 403 from ${env.HTTP_PROXY}\n`, "Removing intermediate container 1a\n"];
    const answer = () => [...printed.map((stream) => ({ stream })), ...failure("returned a non-zero code: 100")];
    expect((await fetchImage(lab, null, { answer, env })).outcome).toMatch(
      /failed: returned a non-zero code: 100\. It printed: E: 403 from http:\/\/\[redacted\]$/,
    );
  });

  test("progress adds up the layers", async () => {
    let nowMs = 0;
    const clock = vi.spyOn(performance, "now").mockImplementation(() => (nowMs += 5000));
    onTestFinished(() => clock.mockRestore());
    const layer = (id, current, total) => ({ id, status: "Downloading", progressDetail: { current, total } });
    const events = [layer("a", 1e6, 10e6), layer("b", 5e6, 30e6), { id: "a", status: "Download complete" }];
    const shown = [];
    const lines = [...events, { status: "Extracting" }].map((event) => `${JSON.stringify(event)}\n`);
    await follow(Readable.from(lines), new Redactor([]), (text) => shown.push(text));
    expect(shown).toEqual(["1 of 10 MB", "6 of 40 MB", "15 of 40 MB", "Extracting"]);
  });
});
