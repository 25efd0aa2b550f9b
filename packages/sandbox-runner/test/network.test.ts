// These use a lab only for its folder. With these tags, it starts no stack.
// @module-tag own-stack
// @module-tag core

import { symlinkSync } from "node:fs";
import { runnerEnvironment } from "@roslin/system";
import { test } from "@roslin/testkit";
import { expect } from "vitest";
import { Notices } from "../src/network/notices.ts";
import { registriesOf } from "../src/network/registries.ts";

/** A machine's own files in /etc may name others. */
function registries(lab, env, workspace = "workspace") {
  const found = registriesOf(
    runnerEnvironment({ HOME: lab.path("user"), ...env }),
    lab.path(workspace),
    lab.path("apt"),
  );
  return found.filter((host) => /\.test:|^\[/.test(host)).sort();
}

test("registries are found in each tool's settings, as people save them", ({ lab }) => {
  const files = {
    "user/.npmrc":
      "\ufeff@team:registry = https://me:pw@NPM.test/a/\r\n; registry=http://off.test\r\ninit-author-url=http://no.test\r\n",
    "user/.yarnrc.yml": 'npmRegistryServer: "http://yarn.test:4873"\n',
    "user/.config/pip/pip.conf": "[global]\nextra-index-url =\n  http://pip.test/simple\n  https://[fd00::5]/simple\n",
    "user/.cargo/config.toml": '[source.m]\nregistry = "sparse+https://cargo.test/"\n',
    "apt/sources.list": "deb [arch=amd64] http://apt.test/debian x main # http://no.test\n# deb http://off.test x\n",
    "apt/sources.list.d/a.sources": "Types: deb\nURIs: http://deb822.test\n",
    "apt/sources.list.d/b.list.disabled": "deb http://off.test x\n",
  };
  for (const [file, text] of Object.entries(files)) lab.write(file, text);
  expect(registries(lab, { GOPROXY: "https://go.test|http://go.test:81,direct", SITE: "http://no.test" })).toEqual([
    ...["[fd00::5]:443", "apt.test:80", "cargo.test:443", "deb822.test:80", "go.test:443", "go.test:81"],
    ...["npm.test:443", "pip.test:80", "yarn.test:4873"],
  ]);
});

test("no registry counts that a workspace could have named", ({ lab }) => {
  const planted = lab.write("workspace/.npmrc", "registry=http://planted.test");
  lab.write("user/.yarnrc", 'registry "http://home.test"');
  symlinkSync(planted, lab.path("user/.npmrc"));
  const exported = { npm_config_registry: "http://env.test" };
  expect([
    registries(lab, exported),
    registries(lab, { NPM_CONFIG_USERCONFIG: planted }),
    registries(lab, { ...exported, npm_config_user_agent: "pnpm/10" }),
    registries(lab, {}, "."),
  ]).toEqual([["env.test:80", "home.test:80"], ["home.test:80"], ["home.test:80"], []]);
});

test("a scan gives a few notices and a count, and a closed port is explained once, for a failure", () => {
  const notices = new Notices();
  for (let port = 1; port <= 1000; port++) for (const _ of [1, 2]) notices.addFailure(`refused ${port}`);
  expect(notices.take(false)).toEqual([
    ...[1, 2, 3, 4, 5].map((n) => `refused ${n}`),
    "And 1,990 more attempts failed.",
  ]);
  const told = [false, true, true].map((hasFailed) => {
    notices.addClosedPort(5432);
    return notices.take(hasFailed).length;
  });
  expect(told).toEqual([0, 1, 0]);
});
