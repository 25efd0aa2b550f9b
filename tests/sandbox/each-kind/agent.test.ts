import { chmodSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { finish, installed, needsSandbox, sandboxKinds, shell, test, until } from "@roslin/testkit";
import { expect } from "vitest";

test.for(sandboxKinds())(
  "%s is lent an agent that is installed on the machine, and ends it",
  async (kind, { lab, skip }) => {
    needsSandbox(skip, kind);
    lab.sandbox = kind;
    const source = readFileSync(installed("packages", "testkit", "src", "acp-agent.cjs"), "utf8");
    lab.write("tools/node_modules/sibling/index.js", source);
    chmodSync(lab.write("tools/node_modules/agent/cli.js", '#!/usr/bin/env node\nrequire("sibling");'), 0o755);
    mkdirSync(lab.path("tools/node_modules/.bin"));
    symlinkSync("../agent/cli.js", lab.path("tools/node_modules/.bin/my-agent"));
    lab.env.PATH = `${lab.path("tools/node_modules/.bin")}:${lab.env.PATH}`;
    await lab.model({ lead: [shell(`${lab.sleep} >/dev/null 2>&1 & echo hi > f`), finish()] });
    const { code } = await lab.run(`goal: g\nagent: {command: my-agent}\nsandbox: {network: ${kind === "host"}}`);
    expect([code, lab.read("f")]).toEqual([0, "hi\n"]);
    await until(() => lab.sleepers() === 0);
  },
);
