// @module-tag own-stack
import { execFile, execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, readdirSync, readFileSync, realpathSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import {
  BWRAP,
  call,
  finish,
  freePort,
  httpError,
  installed,
  KEY,
  NATS_SERVER,
  needsHarbor,
  needsSandbox,
  obtain,
  shell,
  test,
  together,
} from "@roslin/testkit";
import { expect } from "vitest";

const FIXTURES = installed("tests", "fixtures", "harbor");
const INSTRUCTION = `Serve "it's $HOME" and \${{ env.X }}:\n  - on a port # really\n\nCafé \\n 😀`;
const USAGE = { input: 1000, output: 10, cached: 400 };
const readJson = (...path) => JSON.parse(readFileSync(join(...path), "utf8"));

/** A container with this machine's system, and a mirror of Node's releases whose archive links to this Node. */
async function containerOf(lab) {
  const [bwrap, nats] = await Promise.all([BWRAP, NATS_SERVER].map((each) => obtain(each, lab.env, () => {})));
  const node = dirname(process.execPath);
  const [version] = /v\d+\.\d+\.\d+/.exec(readFileSync(installed("integrations", "harbor", "install.sh"), "utf8"));
  const [release, name] = [lab.path("mirror", version), `node-${version}-linux-${process.arch}`];
  mkdirSync(join(release, name, "bin"), { recursive: true });
  for (const program of ["node", "npm"]) symlinkSync(join(node, program), join(release, name, "bin", program));
  execFileSync("sh", ["-c", `tar -czf ${name}.tar.gz ${name} && sha256sum *.gz >SHASUMS256.txt`], { cwd: release });
  // The lab ends the processes that name its folder. The broker then does in its command, and the others in their PATH.
  copyFileSync(nats, lab.path("mirror", "nats-server"));
  const certificates = process.env.NODE_EXTRA_CA_CERTS;
  return {
    bwrap,
    root: lab.path("container"),
    lent: [lab.path("mirror"), dirname(node), certificates && realpathSync(certificates)].filter(Boolean),
    variables: {
      PATH: `/usr/bin:/bin:${lab.path("mirror")}`,
      HOME: "/home/user",
      FROM_THE_IMAGE: lab.folder,
      EMPTY: "",
      ODD: "a\n${{ b }}=c",
      ROSLIN_NATS_MIRROR: "none:",
      NODE_EXTRA_CA_CERTS: certificates,
      npm_config_registry: execFileSync("npm", ["config", "get", "registry"], { encoding: "utf8" }).trim(),
    },
  };
}

test("Harbor installs Roslin in a task's container, runs it, and gets its score, cost and trajectory", {
  timeout: 400_000,
}, async ({ lab, skip }) => {
  const bin = needsHarbor(skip);
  needsSandbox(skip, "bwrap");
  const [container, port] = [await containerOf(lab), await freePort()];
  const solution = [
    shell('echo "$PWD $HOME $FROM_THE_IMAGE" >~/answer; env | grep -c API_KEY >>~/answer'),
    together(call("clone", { name: "kid", goal: "Help" }), call("wait")),
    shell(`${process.execPath} -e 'http.createServer((_, out) => out.end("up")).listen(${port}, "127.0.0.1")'`, 0),
    shell(`curl -s --retry 60 --retry-connrefused --retry-delay 1 127.0.0.1:${port}`),
    finish(),
  ];
  const model = await lab.model(({ clone, step, heard }) => {
    const says = (word) => heard[0].includes(`Case: ${word}`);
    if (says("bad key")) return httpError(401, "Incorrect API key provided", {}, "invalid_api_key");
    const other = says("limit") ? shell(lab.sleep, 0) : says("timeout") && shell(`touch /tmp/cancel; ${lab.sleep}`);
    return { ...(other || (clone === "kid" ? finish() : solution[step - 1])), usage: USAGE };
  });
  lab.write("task/instruction.md", INSTRUCTION);
  lab.write("task/task.toml", 'version = "1.0"\n[environment]\nworkdir = "/app"\n');
  lab.write("task/environment/Dockerfile", "FROM scratch\n");
  const answer = `/app /home/user ${lab.folder} 0 up`;
  lab.write(
    "task/tests/test.sh",
    `#!/bin/bash\n[ "$(echo $(cat ~/answer; curl -s 127.0.0.1:${port}))" = "${answer}" ]; echo $((!$?)) >/logs/verifier/reward.txt\n`,
  );
  lab.write("skills/pdf/SKILL.md", "---\nname: pdf\ndescription: Fills forms.\n---\n");

  // Harbor and LiteLLM would report to their makers and fetch prices. The proxy is a closed port, in case they still try.
  const offline = {
    HARBOR_TELEMETRY: "0",
    LITELLM_LOCAL_MODEL_COST_MAP: "True",
    HTTPS_PROXY: `http://127.0.0.1:${await freePort()}`,
  };
  const env = {
    ...offline,
    PATH: `${bin}:${dirname(process.execPath)}:/usr/bin:/bin`,
    HOME: lab.path("user"),
    PYTHONPATH: `${FIXTURES}:${installed("integrations", "harbor")}`,
    OPENAI_API_KEY: KEY,
  };
  const run = (program, ...args) => promisify(execFile)(program, args, { cwd: lab.folder, env });
  const config = { models: { harbor: { price: { input: 10, cached: 1, output: 100 } } } };
  await run(
    installed("scripts", "harbor"),
    ...["--path", "task", "--job-name", "job", "--yes", "--skill", "skills/pdf"],
    ...["--model", "openai/scripted", "--base-url", model.url, "--effort", "high"],
    ...["--ak", `node_mirror=file://${lab.path("mirror")}`, "--ak", `config=${JSON.stringify(config)}`],
    ...["--env", "bwrap_environment:BwrapEnvironment"],
    ...Object.entries(container).flatMap(([name, value]) => ["--ek", `${name}=${JSON.stringify(value)}`]),
  );

  const trial = lab.path(
    "jobs/job",
    readdirSync(lab.path("jobs/job")).find((name) => name.startsWith("task")),
  );
  const result = readJson(trial, "result.json");
  expect(result.exception_info).toBe(null);
  expect(result).toMatchObject({
    verifier_result: { rewards: { reward: 1 } },
    agent_info: { name: "roslin", version: readJson(installed("package.json")).version },
    agent_result: {
      n_input_tokens: 6000,
      n_cache_tokens: 2400,
      n_output_tokens: 60,
      cost_usd: expect.closeTo(6 * 0.0074, 6),
      model_usage: { "openai/scripted": { n_input_tokens: 6000 } },
    },
  });
  const [first] = model.turnsOf("lead");
  expect(first.news).toContain(INSTRUCTION);
  expect([first.headers.authorization, first.body.reasoning_effort]).toEqual([`Bearer ${KEY}`, "high"]);
  expect(first.system).toMatch(/disposable container.*- pdf \(/s);
  expect(first.system).not.toMatch(/user's own machine|cannot install/);
  const trajectory = join(trial, "agent", "trajectory.json");
  expect(readJson(trajectory).subagent_trajectories).toHaveLength(1);
  await expect(run("grep", "-rl", KEY, "jobs")).rejects.toMatchObject({ code: 1 });

  const agent = { model_name: "openai/scripted", base_url: model.url, config: { limits: { steps: 2 } } };
  const instructions = ["Case: limit", "Case: timeout", "Case: bad key"];
  const { stdout } = await run(
    join(bin, "python"),
    join(FIXTURES, "drive.py"),
    JSON.stringify({ container, agent, instructions }),
  );
  expect(JSON.parse(stdout)).toEqual({
    "Case: limit": [null, 2000],
    "Case: timeout": ["cancelled", 1000],
    "Case: bad key": ["AgentAuthenticationError", 0],
  });
  // Nothing works on while the task is scored.
  expect([lab.processes("roslin clone"), lab.sleepers()]).toEqual([[], 0]);
});
