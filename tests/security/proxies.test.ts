// @module-tag own-stack

import { call, finish, needsProgram, shell, startProxy, test, together } from "@roslin/testkit";
import { expect } from "vitest";
import { issueCertificate } from "../../packages/daemon/src/cluster/gateway/certificates.ts";

const PASSWORD = "p@ss/word#0123";

/** Replaces any proxy settings that the lab has from this machine. */
function setProxies(lab, variables) {
  for (const name of Object.keys(lab.env)) if (/_proxy$/i.test(name)) lab.env[name] = undefined;
  Object.assign(lab.env, variables);
}

/** A proxy that stands for `hosts`, with a certificate for `names` that the lab trusts. */
async function behindProxy(lab, hosts, names = Object.keys(hosts)) {
  const { ca, ...tls } = await issueCertificate(lab.context.home, names);
  const proxy = await startProxy(hosts, { login: `me:${PASSWORD}`, tls });
  setProxies(lab, { NODE_EXTRA_CA_CERTS: lab.write("ca.pem", ca), HTTPS_PROXY: proxy.url });
  return proxy;
}

test("models, searches and pages go through the user's proxy, whose password is masked", { tags: "core" }, async ({
  lab,
}) => {
  const site = await lab.site({
    "/search": () => ({ results: [{ title: "Tides", url: "https://a.test", content: "" }] }),
    "/page": "<p>High water</p>",
  });
  const calls = together(
    call("search", { query: "tides" }),
    call("browse", { url: "https://192.0.2.1/page" }),
    call("browse", { url: "https://192.0.2.2/page" }),
    shell("echo $https_proxy $NO_PROXY"),
  );
  const model = await lab.model({ lead: [calls, finish()] });
  const hosts = { "model.test": model.url, "search.test": site.url, "192.0.2.1": site.url };
  const proxy = await behindProxy(lab, { ...hosts, "192.0.2.2": site.url }, Object.keys(hosts));
  Object.assign(lab.env, { OPENAI_BASE_URL: "https://model.test/v1", SEARXNG_URL: "https://search.test" });
  expect((await lab.run("goal: g\nweb: {allow: [192.0.2.0/24]}\nsandbox: {network: host}")).code).toBe(0);
  expect(model.turns[1].heard.slice(1)).toEqual([
    expect.stringContaining("Tides"),
    expect.stringContaining("High water"),
    expect.stringContaining("does not match certificate"),
    `http://me:[redacted]@${proxy.host} localhost,127.0.0.1,::1\n[exit code 0]`,
  ]);
  expect((await lab.roslin("logs", "test")).stdout).not.toContain(PASSWORD);
});

test("Chromium's requests pass the guard, and then the user's proxy", async ({ lab, skip }) => {
  needsProgram(skip, "Chromium", "chromium", "--version");
  const site = await lab.site({
    "/": `<p id=app></p><script>fetch("http://198.51.100.1/").catch(() => {}).then(() => fetch("/data"))
      .then((answer) => answer.text()).then((text) => { app.textContent = text; })</script>`,
    "/data": "High tide at six",
  });
  const model = await lab.model({ lead: [call("browse", { url: "http://192.0.2.1/", scripts: true }), finish()] });
  const proxy = await startProxy({ "192.0.2.1": site.url }, { login: `me:${PASSWORD}` });
  setProxies(lab, { HTTP_PROXY: proxy.url, HTTPS_PROXY: proxy.url });
  await lab.run("goal: g\nweb: {allow: [192.0.2.0/24], only: [192.0.2.1, 198.51.100.1]}");
  expect(model.turns[1].news).toContain("High tide at six");
  expect(proxy.asked.filter((line) => !line.startsWith("GET http://192.0.2.1/"))).toEqual([]);
});

test("a folder's .env sets a proxy only once the user trusts it", async ({ lab }) => {
  const model = await lab.model(() => finish());
  const proxy = await startProxy({ "model.test": model.url });
  setProxies(lab, {});
  lab.env.OPENAI_BASE_URL = "http://model.test/v1";
  lab.write(".env", `http_proxy=${proxy.url}\n`);
  expect([(await lab.run("goal: g")).view.error.code, proxy.asked]).toEqual(["untrusted", []]);
  expect((await lab.run("goal: g", "--env-file", ".env")).code).toBe(0);
  expect(proxy.asked).toContain("POST http://model.test/v1/chat/completions");
});
