// @module-tag own-stack
// @module-tag slow

import { execFile, spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { call, finish, installed, needsProgram, needsSandbox, shell, test, until } from "@roslin/testkit";
import { expect } from "vitest";

const run = promisify(execFile);

async function up(lab) {
  const running = lab.start(["up"]);
  await until(() => running.output.stderr.includes("Roslin is up"));
  return {
    ...lab.env,
    HOME: lab.folder,
    NATS_URL: /'(.*)'/.exec(running.output.stdout)[1],
    PYTHONDONTWRITEBYTECODE: "1",
  };
}

/** Uses `send` to apply every verb of the API to one swarm. */
async function driveEveryVerb(lab, model, send) {
  const ask = async (verb, request) => {
    const answer = await send(verb, { swarm: "api", ...request });
    expect(answer, verb).toMatchObject({ ok: true });
    return answer;
  };
  const question = (number) => until(async () => (await ask("ps")).questions.find((each) => each.number === number));
  const yaml = `goal: g\napprove: always\nsandbox: ${lab.sandbox}`;
  await ask("run", { swarm: undefined, name: "api", yaml });
  expect(await question(1)).toMatchObject({ clone: "lead", kind: "approval", text: "touch bad" });
  await ask("deny", { feedback: "Touch good" });
  await question(2);
  for (const _ of [1, 2]) expect(await ask("approve", { id: "once" })).toMatchObject({ clone: "lead", question: 2 });
  await question(3);
  await ask("pause", { clone: "lead" });
  await ask("answer", { clone: "lead", question: 3, text: "Blå" });
  await ask("spawn", { name: "extra", goal: "Wait" });
  await ask("resume", { clone: "lead" });
  await until(() => model.turnsOf("extra").length > 0 && model.turnsOf("lead").length === 4);
  await ask("tell", { text: "Finish", now: true });
  await lab.reaches("succeeded", "api/lead");
  expect(await ask("stop")).toMatchObject({ clones: ["extra"] });
  expect(model.turnsOf("lead").at(-1).heard.join("\n")).toMatch(/Touch good.*exit code 0.*answered:\nBlå.*Finish/s);

  const refusal = async (verb, request) => (await send(verb, request)).error.code;
  expect(await refusal("approve", { swarm: "api" })).toBe("conflict");
  expect(await refusal("spawn", { swarm: "api", name: "a.>", goal: "g" })).toBe("bad_input");
  expect(await refusal("tell", { swarm: "api", text: "x".repeat(600_000) })).toBe("too_large");
  expect((await ask("ps")).status).toBe("stopped");
}

const SCRIPT = {
  lead: [
    shell("touch bad"),
    shell("touch good"),
    call("ask", { text: "Colour?" }),
    ({ news }) => (news.includes("Finish") ? finish() : call("wait", { seconds: 600 })),
    finish(),
  ],
  extra: [call("wait", { seconds: 600 })],
};

test("the official nats command drives every verb", async ({ lab, skip }) => {
  needsProgram(skip, "the nats command: go install github.com/nats-io/natscli/nats@v0.5.0", "nats", "--version");
  const model = await lab.model(SCRIPT);
  const env = await up(lab);
  const request = async (verb, body) => {
    const running = run(
      "nats",
      ["request", "--raw", "--force-stdin", "--no-templates", "--timeout", "30s", `roslin.v1.api.${verb}`],
      { env },
    );
    running.child.stdin.end(body);
    return JSON.parse((await running).stdout);
  };
  await driveEveryVerb(lab, model, (verb, fields) => request(verb, JSON.stringify(fields)));
  expect(await request("tell", "{swarm: api")).toMatchObject({ ok: false, error: { code: "bad_input" } });
});

const RELAY = `
import asyncio, json, os, sys, nats
async def main():
    client = await nats.connect(os.environ["NATS_URL"])
    while line := await asyncio.to_thread(sys.stdin.readline):
        verb, fields = json.loads(line)
        reply = await client.request("roslin.v1.api." + verb, json.dumps(fields).encode(), timeout=30)
        print(json.dumps(json.loads(reply.data)), flush=True)
asyncio.run(main())`;

test("nats-py drives every verb, and the example in the docs runs a goal", async ({ lab, skip }) => {
  needsProgram(skip, "Python with nats-py: pip install nats-py", "python3", "-c", "import nats");
  const model = await lab.model(SCRIPT);
  const env = { ...(await up(lab)), HOME: process.env.HOME, PYTHONPATH: process.env.PYTHONPATH };
  const python = spawn("python3", ["-c", RELAY], { env, stdio: ["pipe", "pipe", "inherit"] });
  const answers = createInterface({ input: python.stdout })[Symbol.asyncIterator]();
  await driveEveryVerb(lab, model, async (verb, fields) => {
    python.stdin.write(`${JSON.stringify([verb, fields])}\n`);
    return JSON.parse((await answers.next()).value);
  });
  python.stdin.end();

  needsSandbox(skip, "bwrap");
  const example = run("python3", [installed("docs", "client.py"), "Paint it"], { env });
  example.child.stdin.end("Touch good\ny\nFinish in blue\n");
  expect((await example).stdout).toMatch(/run 'touch bad'\? .*answer 'Colour\?'\? .*lead outcome 'succeeded/s);
});
