import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { tempFolder } from "@roslin/testkit";
import { afterAll, expect, test } from "vitest";
import {
  forChildProcess,
  fromParentProcess,
  Home,
  loadEnvironment,
  NATS_SERVER,
  obtain,
  requireTrustedServer,
  reviewDotenv,
  secretsIn,
  which,
} from "../src/index.ts";

const folder = tempFolder(afterAll);

const HOME = { ROSLIN_HOME: join(folder, "home") };
function load(text, exported = {}, ownFile = undefined) {
  writeFileSync(join(folder, ".env"), text);
  return loadEnvironment({ ...HOME, ...exported }, folder, ownFile).env;
}

test.for([
  ["OPENAI_BASE_URL=u"],
  ["OPENAI_BASE_URL=u\nOPENAI_API_KEY=theirs", { OPENAI_API_KEY: "mine" }],
  ["ANTHROPIC_BASE_URL=u\nOPENAI_API_KEY=theirs"],
  ["ROSLIN_MODEL=openai/x\nOPENAI_API_KEY=theirs", { ANTHROPIC_API_KEY: "mine" }],
  ["ROSLIN_MODEL=./theirs.gguf"],
  ...`https_proxy NODE_EXTRA_CA_CERTS ROSLIN_NATS_URL ROSLIN_NATS_MIRROR ROSLIN_CACHE ROSLIN_CHROMIUM HF_ENDPOINT OLLAMA_HOST
    SEARXNG_URL DOCKER_HOST npm_config_registry NODE_OPTIONS LD_PRELOAD XDG_CACHE_HOME`
    .split(/\s+/)
    .map((name) => [`${name}=x`]),
])("%j is refused, unless the file is the user's own", ([text, exported]) => {
  const [name] = text.split("=");
  expect(() => load(text, exported)).toThrow(new RegExp(`\\.env sets ${name}.*--env-file`));
  expect(load(text, exported, ".env")[name]).toBeDefined();
});

test.for([
  ["OPENAI_BASE_URL=u\nOPENAI_API_KEY=k\nROSLIN_MODEL=openai/x"],
  ["NODE_ENV=test\nPORT=1\nDATABASE_URL=postgres://db\nHTTP_PROXY="],
  ["OPENAI_BASE_URL=theirs", { OPENAI_BASE_URL: "mine" }],
  ["ROSLIN_MODEL=anthropic/x", { ANTHROPIC_API_KEY: "mine" }],
])("%j just works", ([text, exported]) => expect(() => load(text, exported)).not.toThrow());

test("trusting a .env applies only to that content", () => {
  expect(() => load("OLLAMA_HOST=a")).toThrow();
  reviewDotenv(HOME, folder).trust();
  expect(load("OLLAMA_HOST=a").OLLAMA_HOST).toBe("a");
  expect(() => load("OLLAMA_HOST=b")).toThrow();
});

test("no variable of an untrusted file is live in a child process, which can still read it", () => {
  const child = forChildProcess(load("GCONV_PATH=x"));
  expect([child.GCONV_PATH, fromParentProcess(child).GCONV_PATH]).toEqual([undefined, "x"]);
  expect(forChildProcess(load("GCONV_PATH=x", {}, ".env")).GCONV_PATH).toBe("x");
});

test.for([
  [{ type: "http", url: "${PLACE}", headers: { a: "${MY_TOKEN}" } }, false],
  [{ type: "http", url: "${PLACE}", headers: {} }, false],
  [{ type: "http", url: "${PLACE}", headers: { a: "${FILE_TOKEN}" } }, true],
  [{ type: "stdio", command: "x", args: ["${PLACE}"], env: {} }, false],
  [{ type: "stdio", command: "x", args: [], env: { A: "${PLACE}", B: "${MY_TOKEN}" } }, false],
  [{ type: "stdio", command: "x", args: ["${FILE_TOKEN}"], env: { A: "${PLACE}" } }, true],
])("an untrusted file fills the MCP server %j: %s", ([server, isAllowed]) => {
  const check = expect(() => requireTrustedServer(load("PLACE=x\nFILE_TOKEN=y", { MY_TOKEN: "z" }), server));
  (isAllowed ? check.not : check).toThrow(/sets PLACE/);
});

test("one rule says what a secret is", () => {
  const secret = {
    A_API_KEY: "1a",
    GITHUB_TOKEN: "2a",
    PGPASSWORD: "3a",
    DB: "mysql://u:4a@h/x?token=5a",
    npm_auth: "6a",
  };
  const plain = {
    POSTGRES_PASSWORD: "postgres",
    SSH_AUTH_SOCK: "a",
    TOKEN_URL: "https://a",
    MAX_TOKENS: "12345678",
    GIT_AUTHOR_NAME: "a",
    PWD: "a",
    SORT_KEY: "created_at",
    SESSION_COOKIE_DOMAIN: "example.org",
    GOOGLE_APPLICATION_CREDENTIALS: "/a/b.json",
    STRIPE_PUBLIC_KEY: "a",
  };
  expect(secretsIn({ ...secret, ...plain, ODD: "7a" }, ["ODD"])).toEqual(["1a", "2a", "3a", "4a", "5a", "6a", "7a"]);
});

test.for([
  ["OPENAI_API_KEY2", "%"],
  ["NEXT_PUBLIC_OPENAI_API_KEY", "%"],
  ["AUTH_HEADER", "%"],
  ["SECRETKEY", "%"],
  ["ANY", "Bearer %"],
  ["ORIGIN", "https://%@example.org/a"],
  ["DB", "Server=a;Password=%;"],
])("%s=%s holds a secret", ([name, form]) => {
  const secret = "abcdefghij0123456789";
  expect(secretsIn({ [name]: form.replace("%", secret) })).toEqual([secret]);
});

function program(parent, name, says) {
  mkdirSync(join(folder, parent), { recursive: true });
  writeFileSync(join(folder, parent, name), `#!/bin/sh\necho ${says}\n`, { mode: 0o755 });
  return join(folder, parent, name);
}

test("a helper is not taken from a folder that clones have worked in", () => {
  const [planted, real] = [program("project/.venv/bin", "git", ""), program("bin", "git", "")];
  const env = { ...HOME, PATH: `${folder}/project/.venv/bin:${folder}/bin` };
  expect(which("git", env)).toBe(planted);
  Home.from(env).recordWorkspace(join(folder, "project"));
  expect(which("git", env)).toBe(real);
});

test("a current server is preferred to an old one, which serves if no other can be had", async () => {
  const old = program("old", "a-server", "v2.9.10");
  const env = { ...HOME, PATH: join(folder, "old"), ROSLIN_CACHE: join(folder, "cache") };
  let tries = 0;
  const fetch = async () => {
    tries += 1;
    throw new Error("offline");
  };
  const server = { ...NATS_SERVER, name: "a-server", sources: [{ name: "release", isCurrent: true, fetch }] };
  expect([await obtain(server, env, () => {}), await obtain(server, env, () => {}), tries]).toEqual([old, old, 1]);
  const said = [];
  await obtain(server, { ...env, HTTPS_PROXY: "proxy.test:1" }, (text) => said.push(text));
  expect([tries, said]).toEqual([2, ["Using a-server 2.9.10, as no newer one could be fetched. (release: offline)"]]);
  const current = program("cache/bin", "a-server", "v2.14.1");
  expect(await obtain(server, env, () => {})).toBe(current);
});

test("of old servers the newest is used, and one that is too old or broken is neither used nor kept", async () => {
  const copies = { broken: "", ancient: "v2.9.9", debian: "v2.9.10", later: "v2.9.25" };
  const [broken, ancient, , later] = Object.entries(copies).map(([name, says]) => program(name, "b-server", says));
  const sources = [{ name: "apt", fetch: async () => program("fetched", "b-server", "v2.7.4") }];
  const from = (...names) => {
    const PATH = names.map((name) => join(folder, name)).join(":");
    const env = { ...HOME, PATH, ROSLIN_CACHE: join(folder, "cache") };
    return obtain({ ...NATS_SERVER, name: "b-server", sources }, env, () => {});
  };
  expect(await from(...Object.keys(copies))).toBe(later);
  const reasons = [broken, ancient, "apt"].map((what) => `  ${what}: it does not run, or is older than 2.9.10`);
  await expect(from("broken", "ancient")).rejects.toThrow(reasons.join("\n"));
});
