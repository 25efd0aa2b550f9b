// @module-tag own-stack

import { execFileSync } from "node:child_process";
import { createHash, randomBytes } from "node:crypto";
import { readdirSync, readFileSync, statSync } from "node:fs";
import {
  call,
  finish,
  Internet,
  needsProgram,
  needsSandbox,
  sandboxKinds,
  shell,
  startProxy,
  test,
  together,
  UNSHARE,
} from "@roslin/testkit";
import { describe, expect, onTestFinished } from "vitest";
import { issueCertificate } from "../../../packages/daemon/src/cluster/gateway/certificates.ts";

// Every address here is one of a network namespace that the test makes, and that has no way out.
const [PUBLIC, OTHER_PUBLIC, PUBLIC_6] = ["93.184.215.14", "93.184.215.15", "2606:4700::1111"];

/** Sends its input over plain TCP, closes its own half, and prints the answer. */
const tcp = (host, port) =>
  `python3 -c 'import socket,sys,threading; s=socket.create_connection(("${host}",${port})); threading.Thread(target=lambda: (s.sendall(sys.stdin.buffer.read()), s.shutdown(1))).start(); [sys.stdout.buffer.write(b) for b in iter(lambda: s.recv(65536), b"")]'`;
const serve = (port, text, address = "127.0.0.1") =>
  `mkdir -p ~/${port}; echo ${text} > ~/${port}/index.html; python3 -m http.server ${port} -b ${address} -d ~/${port} >/dev/null 2>&1 &`;
const fetchWhenUp = (url) => `until curl -fs ${url}; do sleep 0.05; done`;
const echo = (socket) => socket.pipe(socket);

describe.for(sandboxKinds().filter((kind) => kind !== "host"))("%s", (kind) => {
  async function setUp(lab, skip) {
    needsSandbox(skip, kind);
    needsProgram(skip, "network namespaces, and ip from iproute2", ...UNSHARE, "ip", "link");
    needsProgram(skip, "curl, and Python with pip", "sh", "-c", "curl --version && python3 -m pip --version");
    lab.sandbox = kind;
    const internet = await Internet.open(lab);
    onTestFinished(() => internet.close());
    const site = await lab.site({ "/": ({ headers }) => `hello ${headers.host}\n` });
    return { internet, site };
  }

  /** Has a model make these calls in one reply. Returns what it was told of each. */
  async function attempt(lab, internet, settings, calls) {
    const steps = calls.map((each) => (typeof each === "string" ? shell(each) : each));
    const model = await lab.model({ lead: [together(...steps), finish()] });
    await internet.expose(new URL(model.url).host, model.url);
    const outcome = await lab.run(`goal: g\n${settings}`);
    expect(outcome.code, outcome.stderr).toBe(0);
    return { ...outcome, model, heard: model.turns[1].heard.slice(-calls.length) };
  }

  async function certify(lab, ...names) {
    const { ca, ...tls } = await issueCertificate(lab.context.home, names);
    const file = lab.write("ca.pem", ca);
    for (const name of [
      "SSL_CERT_FILE",
      "CURL_CA_BUNDLE",
      "GIT_SSL_CAINFO",
      "REQUESTS_CA_BUNDLE",
      "PIP_CERT",
      "NODE_EXTRA_CA_CERTS",
    ])
      lab.env[name] = file;
    return tls;
  }

  /** Serves a git repository, an npm registry and a Python index, each with a package `tide`. */
  function publishPackages(lab, site, origin) {
    lab.write("source/package/package.json", '{"name": "tide", "version": "1.0.0"}');
    lab.write("source/tide.py", "print('high water')");
    lab.write("source/tide-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: tide\nVersion: 1\n");
    lab.write("source/tide-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n");
    lab.write("source/tide-1.dist-info/RECORD", "");
    const script = `mkdir ../www && tar czf ../www/tide.tgz package && python3 -m zipfile -c ../www/tide-1-py3-none-any.whl tide*
      git init -q && git add . && git -c user.name=a -c user.email=a@example.org commit -qm first
      git clone -q --bare . ../www/tide.git && git -C ../www/tide.git update-server-info`;
    execFileSync("sh", ["-ec", script], { cwd: lab.path("source") });
    for (const file of readdirSync(lab.path("www"), { recursive: true })) {
      if (statSync(lab.path("www", file)).isFile())
        site.routes[`/${file}`] = (_, response) => response.end(readFileSync(lab.path("www", file)));
    }
    const version = { name: "tide", version: "1.0.0", dist: { tarball: `${origin}/tide.tgz` } };
    site.routes["/tide"] = () => ({ name: "tide", "dist-tags": { latest: "1.0.0" }, versions: { "1.0.0": version } });
    site.routes["/simple/tide/"] = '<a href="/tide-1-py3-none-any.whl">tide-1-py3-none-any.whl</a>';
  }
  const PIP = "python3 -m pip install -q --disable-pip-version-check --retries 0 --target lib tide";

  test("everyday clients reach public hosts with no settings, and the report lists them", { tags: "core" }, async ({
    lab,
    skip,
  }) => {
    const { internet, site } = await setUp(lab, skip);
    internet.name(PUBLIC, "www.test", "git.test", "packages.test", "unused.test");
    internet.name(PUBLIC_6, "six.test");
    await internet.expose(`${PUBLIC}:443`, site.url, await certify(lab, "www.test", "git.test", "packages.test"));
    await internet.expose(`[${PUBLIC_6}]:80`, site.url);
    await internet.listen(`${PUBLIC}:7`, echo);
    publishPackages(lab, site, "https://packages.test");
    // The default image has no Node.
    const withNode = {
      "node -e 'fetch(`https://www.test`).then((r) => r.text()).then(console.log)'": "hello www.test",
      "npm install --silent --no-audit --prefix . --registry https://packages.test tide; ls node_modules": "tide",
    };
    const expected = {
      "curl -sS https://www.test": "hello www.test",
      [`curl -sS http://six.test 'http://[${PUBLIC_6}]'`]: `hello six.test\nhello [${PUBLIC_6}]`,
      "git clone -q https://git.test/tide.git && cat tide/tide.py": "high water",
      [`${PIP} -i https://packages.test/simple; python3 lib/tide.py`]: "high water",
      [`echo raw | ${tcp(PUBLIC, 7)}`]: "raw",
      "curl -sS http://missing.test": "Could not resolve host",
      'getent ahostsv4 localhost "$(hostname)"': "127.0.0.1",
      ...(kind === "bwrap" && withNode),
    };
    const { heard, view, clone } = await attempt(lab, internet, "", Object.keys(expected));
    expect(heard).toEqual(Object.values(expected).map((text) => expect.stringContaining(text)));
    expect(heard.join()).not.toContain("[Roslin");
    const hosts = ["www.test", "six.test", `[${PUBLIC_6}]`, "git.test", "packages.test", `${PUBLIC}:7`];
    expect(clone("lead").hosts).toEqual(hosts);
    expect(readFileSync(view.report, "utf8")).toContain(`<b>lead</b> ${hosts.join(", ")}`);
  });

  test("private addresses are refused, and the model and the log are told what would open each", {
    tags: "core",
  }, async ({ lab, skip }) => {
    const { internet, site } = await setUp(lab, skip);
    const places = ["10.0.0.5:80", "169.254.169.254:80", "[fd00::5]:80", "127.0.0.1:5432", "127.0.0.1:5433"];
    for (const where of places) await internet.expose(where, site.url);
    internet.name("10.0.0.5", "db.test");
    internet.name("127.0.0.1", "loop.test");
    const fix = `the user has to list it in the goal's "sandbox.network.allow"`;
    const refusal = (what) => `A connection was refused: ${what}. To open it, ${fix}.`;
    const closed = (port) =>
      `Nothing answered at localhost:${port}. This sandbox has its own localhost. To reach the machine's, ${fix}.`;
    const expected = {
      "curl http://db.test": refusal("db.test:80 is a private or local address (10.0.0.5)"),
      "curl http://169.254.169.254": refusal("169.254.169.254:80 is a private or local address"),
      "curl 'http://[::ffff:10.0.0.5]'": refusal("10.0.0.5:80 is a private or local address"),
      "curl 'http://[fd00::5]'": refusal("[fd00::5]:80 is a private or local address"),
      "curl http://localhost:5432": closed(5432),
      "curl http://loop.test:5433": closed(5433),
    };
    const quiet = ["curl http://0.0.0.0:5432", "curl http://127.0.0.1:997", "bash -c 'echo >/dev/udp/10.0.0.5/161'"];
    const { heard, clone } = await attempt(lab, internet, "", [...Object.keys(expected), ...quiet]);
    expect(heard).toEqual([
      ...Object.values(expected).map((notice) => expect.stringContaining(`[Roslin: ${notice}]`)),
      ...quiet.map(() => expect.stringMatching(/\[exit code [1-9]\d*\]$/)),
    ]);
    expect(lab.said("lead")).toEqual(expect.arrayContaining(Object.values(expected)));
    expect([internet.connections.filter((where) => places.includes(where)), clone("lead").hosts]).toEqual([[], []]);
  });

  test("allow opens exactly what it names to any TCP client, and a sandbox's own server comes first", async ({
    lab,
    skip,
  }) => {
    const { internet, site } = await setUp(lab, skip);
    internet.name("10.0.0.5", "db.test");
    for (const where of ["10.0.0.5:80", "10.0.0.5:81", "10.1.2.3:80", "127.0.0.1:5433", "127.0.0.1:3000"])
      await internet.expose(where, site.url);
    await internet.listen("127.0.0.1:5432", (socket) => socket.end("the server speaks first\n"));
    const allow = "[localhost:5432, 127.0.0.1:3000, localhost:3001, db.test:80, 10.1.0.0/16]";
    const expected = {
      [`${tcp("localhost", 5432)} </dev/null; ${tcp("127.0.0.1", 5432)} </dev/null`]: "first\nthe server speaks first",
      "curl -sS db.test 10.1.2.3 localhost:3000": "hello db.test\nhello 10.1.2.3\nhello localhost:3000",
      "curl db.test:81": "db.test:81 is a private or local address",
      "curl localhost:5433": "Nothing answered at localhost:5433",
      "curl localhost:3001": "localhost:3001 could not be reached: connect ECONNREFUSED",
      [`${serve(3000, "mine")} until curl -s localhost:3000 | grep mine; do sleep 0.05; done`]: "mine",
    };
    const { heard, model } = await attempt(
      lab,
      internet,
      `sandbox: {network: {allow: ${allow}}}`,
      Object.keys(expected),
    );
    expect(heard).toEqual(Object.values(expected).map((text) => expect.stringContaining(text)));
    expect(internet.connections).not.toEqual(expect.arrayContaining([expect.stringMatching(/:(81|5433)$/)]));
    expect(JSON.stringify(model.turns[0])).toContain("except: localhost:5432, 127.0.0.1:3000");
  });

  test("only closes all the rest, for look-ups, browse and search too", async ({ lab, skip }) => {
    const { internet, site } = await setUp(lab, skip);
    internet.name(PUBLIC, "a.open.test", "closed.test");
    for (const where of [`${PUBLIC}:80`, `${PUBLIC}:81`, "10.0.0.5:80"]) await internet.expose(where, site.url);
    const refusal = (host) =>
      `${host} is not among the hosts that the goal allows. To open it, the user has to list it in the goal's "sandbox.network.only"`;
    const settings = `sandbox: {network: {only: ["*.open.test:80"], allow: 10.0.0.5}}\nweb: {search: searxng, search_url: "http://closed.test"}`;
    const { heard, clone } = await attempt(lab, internet, settings, [
      "curl -sS a.open.test",
      "getent hosts closed.test",
      "curl a.open.test:81",
      `curl ${PUBLIC}`,
      "curl 10.0.0.5",
      call("browse", { url: "http://closed.test" }),
      call("search", { query: "tides" }),
      call("browse", { url: "http://a.open.test" }),
    ]);
    const closed = ["closed.test", "a.open.test:81", `${PUBLIC}:80`, "10.0.0.5:80", "closed.test:80", "closed.test:80"];
    expect(heard).toEqual(
      ["hello a.open.test", ...closed.map(refusal), "hello a.open.test"].map((text) => expect.stringContaining(text)),
    );
    expect(heard[1]).toMatch(/^\[exit code 2\]/);
    expect([site.visits.length, clone("lead").hosts]).toEqual([2, ["a.open.test"]]);
  });

  test("a private registry is open if the user has configured it, and not if the workspace has", async ({
    lab,
    skip,
  }) => {
    const { internet, site } = await setUp(lab, skip);
    internet.name("10.0.0.5", "mirror.test", "planted.test");
    for (const where of ["10.0.0.5:80", "10.0.0.5:81", "127.0.0.1:4873"]) await internet.expose(where, site.url);
    publishPackages(lab, site, "http://localhost:4873");
    lab.write("user/.npmrc", "registry=http://localhost:4873/\n");
    lab.write("workspace/.npmrc", "@team:registry=http://planted.test/\n");
    const pip = { PIP_INDEX_URL: "http://mirror.test/simple", PIP_TRUSTED_HOST: "mirror.test" };
    Object.assign(lab.env, { NPM_CONFIG_USERCONFIG: lab.path("user/.npmrc"), ...pip });
    const expected = {
      [`${PIP}; python3 lib/tide.py`]: "high water",
      [kind === "bwrap" ? "npm view tide" : "curl -sS localhost:4873/tide"]: "tide.tgz",
      "curl mirror.test:81": "mirror.test:81 is a private or local address",
      "curl planted.test": "planted.test:80 is a private or local address",
    };
    const { heard } = await attempt(lab, internet, "", Object.keys(expected));
    expect(heard).toEqual(Object.values(expected).map((text) => expect.stringContaining(text)));
  });

  test("the user's proxy is used after the rule, and the sandbox never has its password", async ({ lab, skip }) => {
    const { internet, site } = await setUp(lab, skip);
    internet.name(PUBLIC, "www.test");
    internet.name("10.0.0.5", "db.test");
    const hosts = { [PUBLIC]: site.url, "far.test": site.url, "db.test": site.url, "unlisted.test": site.url };
    const proxy = await startProxy(hosts, {
      login: "me:hunter2-0123",
      tls: await certify(lab, "www.test", "far.test"),
    });
    await internet.expose(proxy.host, proxy.url);
    await internet.listen("10.0.0.5:5432", echo);
    await internet.expose(`${OTHER_PUBLIC}:80`, site.url);
    Object.assign(lab.env, { HTTPS_PROXY: proxy.url, HTTP_PROXY: proxy.url, NO_PROXY: OTHER_PUBLIC });
    const expected = {
      "curl -sS https://www.test https://far.test": "hello www.test\nhello far.test",
      "curl -sS -H 'Host: db.test' http://far.test/ http://far.test:8080/": "hello far.test\nhello far.test:8080",
      [`curl -sS ${OTHER_PUBLIC}; echo raw | ${tcp("db.test", 5432)}`]: `hello ${OTHER_PUBLIC}\nraw`,
      "curl http://db.test": "db.test:80 is a private or local address",
      // The server ends only when it has been told that the client has.
      [`${tcp("db.test", 5432)} </dev/null`]: "[exit code 0]",
      "curl -sS -H 'Connection: upgrade' -H 'Upgrade: websocket' far.test:81": "hello far.test:81",
      "curl -X TRACE far.test": "TRACE requests are not passed on",
      "curl https://unlisted.test": "cannot look up unlisted.test",
      [`curl -x ${proxy.host} http://db.test`]: "Nothing answered",
      "cat /proc/*/environ 2>/dev/null | grep -aci _proxy=": "0\n",
    };
    const settings = "sandbox: {network: {allow: [far.test, db.test:5432]}}";
    const { heard } = await attempt(lab, internet, settings, Object.keys(expected));
    expect(heard).toEqual(Object.values(expected).map((text) => expect.stringContaining(text)));
    expect(proxy.asked).toEqual([
      `CONNECT ${PUBLIC}:443`,
      "CONNECT far.test:443",
      "GET http://far.test/",
      "GET http://far.test:8080/",
      "CONNECT far.test:81",
    ]);
  });

  test("three clones that listen on one port each meet their own server", { tags: "core" }, async ({ lab, skip }) => {
    await setUp(lab, skip);
    const commands = (name) => [
      serve(8080, name, "0.0.0.0"),
      `${fetchWhenUp("localhost:8080")} >/dev/null; touch up-${name}`,
      `until [ -e up-a -a -e up-b -a -e up-c ]; do sleep 0.05; done; curl -s localhost:8080 > met-${name}`,
    ];
    const names = ["a", "b", "c"];
    await lab.run(
      JSON.stringify({ clones: Object.fromEntries(names.map((name) => [name, { commands: commands(name) }])) }),
    );
    expect(names.map((name) => lab.read(`met-${name}`))).toEqual(["a\n", "b\n", "c\n"]);
  });

  test("ports publishes what it names to the user and to siblings, and to no other swarm", async ({ lab, skip }) => {
    const { internet } = await setUp(lab, skip);
    const clones = {
      // Its sandbox is running before the port is published.
      client: { commands: [`touch early; ${fetchWhenUp("localhost:9090")} > got`, "! curl localhost:8081"] },
      gate: { commands: "until [ -e early ]; do sleep 0.05; done" },
      server: {
        after: "gate",
        sandbox: { ports: ["9090:8080"], keep: true },
        commands: [serve(8080, "open"), serve(8081, "shut", "0.0.0.0"), fetchWhenUp("localhost:8081")],
      },
    };
    const { code } = await lab.run(JSON.stringify({ clones }));
    expect([code, lab.read("got"), await internet.run("curl", "-s", "localhost:9090")]).toEqual([
      0,
      "open\n",
      "open\n",
    ]);
    for (const port of [8080, 8081])
      await expect(internet.run("curl", "-sS", `localhost:${port}`)).rejects.toThrow(/connect/);
    expect((await lab.run("commands: curl localhost:9090", "--name", "other")).view.status).toBe("failed");
    await lab.roslin("stop", "test");
  });

  test("bytes arrive whole, a stalled connection holds up no other, and a cut one is not taken for whole", async ({
    lab,
    skip,
  }) => {
    const { internet } = await setUp(lab, skip);
    const bytes = randomBytes(20_000_000);
    lab.write("workspace/sent", bytes);
    await internet.listen(`${PUBLIC}:7`, echo);
    await internet.listen(`${PUBLIC}:19`, (socket) => socket.write(Buffer.alloc(100_000_000)));
    await internet.listen(`${PUBLIC}:80`, (socket) =>
      socket.once("data", () => socket.write("HTTP/1.0 200 OK\r\n\r\nhalf", () => socket.resetAndDestroy())),
    );
    const { heard } = await attempt(lab, internet, "", [
      `exec 3</dev/tcp/${PUBLIC}/19; for n in 1 2 3; do ${tcp(PUBLIC, 7)} <sent | sha256sum & done; wait`,
      `curl -sS ${PUBLIC}`,
    ]);
    expect(heard[0].split(createHash("sha256").update(bytes).digest("hex"))).toHaveLength(4);
    expect(heard[1]).toMatch(/half.*\[exit code 56\]/s);
  });

  test("a server's answer arrives although it closes in the middle of an upload", async ({ lab, skip }) => {
    const { internet } = await setUp(lab, skip);
    await internet.listen(`${PUBLIC}:80`, (socket) =>
      socket.once("data", () => socket.pause().write("too large\n", () => socket.resetAndDestroy())),
    );
    const upload = [
      "import socket",
      "for _ in range(20):",
      `  s = socket.create_connection(("${PUBLIC}", 80))`,
      "  try: s.sendall(bytes(100_000_000))",
      "  except OSError: print(s.recv(99).decode(), end='')",
    ];
    lab.write("workspace/upload.py", upload.join("\n"));
    await lab.run("commands: python3 upload.py > answers");
    expect(lab.read("answers")).toBe("too large\n".repeat(20));
  });

  test("a resumed swarm goes on with the network of its changed goal file, and its children do too", async ({
    lab,
    skip,
  }) => {
    const { internet, site } = await setUp(lab, skip);
    await internet.expose("10.0.0.5:80", site.url);
    const goal =
      "commands: [{clone: child}, {wait: child}]\nclones: {child: {optional: true, commands: curl -sS 10.0.0.5}}";
    expect((await lab.run(goal)).clone("child").reason).toContain('"sandbox.network.allow"');
    const file = lab.write("open.yaml", `${goal}\nsandbox: {network: {allow: 10.0.0.5}}`);
    await lab.roslin("resume", "test", "--file", file);
    const { clone } = await lab.json("resume", "test/child", "--failed");
    expect([clone("child").status, site.visits.length]).toEqual(["succeeded", 1]);
  });
});
