import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { sleep } from "@roslin/base";
import { Roslin } from "@roslin/cli/library";
import { summarize } from "@roslin/state";
import { exitOf, installed, runProgram } from "@roslin/system";
import { type Lab, until } from "@roslin/testkit/cluster";

/** Takes an agent for each name, all at once, and resolves when they have all finished. */
export type Job = (names: string[]) => Promise<void>;

export interface Contender {
  name: string;
  /** Runs a job with nothing running beforehand. */
  runCold(lab: Lab, names: string[]): Promise<void>;
  /** Starts what can be started ahead of a job. It runs until the lab closes. */
  stand(lab: Lab): Promise<Job>;
}

const SLOTS = 100;
export const LIMITS = "steps: 1000, tokens: 1000M";

export const ROSLIN: Contender = {
  name: "Roslin",

  async runCold(lab, names) {
    await succeed(lab, goalFor(names));
  },

  async stand(lab) {
    const roslin = new Roslin((await startStack(lab)).context);
    const client = await lab.client();
    return async (names) => {
      const file = lab.write("goal.yaml", goalFor(names));
      const { name } = await roslin.start({ file }, { name: `job-${randomUUID()}`, detach: true });
      const { key } = await client.call("find", { swarm: name });
      const { status } = summarize(await client.stateWhen(key, ({ unfinished, pause }) => !unfinished || !!pause));
      if (status !== "succeeded") throw new Error(`The swarm is ${status}.`);
    };
  },
};

/** `roslin up`, whose worker and runner take the goals that this lab runs from now on. */
export async function startStack(lab: Lab): Promise<Lab> {
  await lab.serve("up", "--slots", String(SLOTS));
  await filled(lab);
  lab.env.ROSLIN_NATS_URL = JSON.parse((await lab.roslin("env", "--json")).stdout).url;
  return lab;
}

/** A stack that has been running for a while has a spare process for each slot. */
function filled(lab: Lab): Promise<boolean> {
  return until(() => lab.processes("clone.js").length === SLOTS || sleep(1000).then(() => false), 120_000);
}

export async function succeed(lab: Lab, goal: string, ...flags: string[]): Promise<void> {
  const { code, stderr } = await lab.run(goal, ...flags);
  if (code !== 0) throw new Error(`roslin run exited with ${code}:\n${stderr.slice(-2000)}`);
}

export function goalFor(names: string[], parallel = names.length): string {
  const clones = `clones: {agent: {each: [${names}], goal: "Work as \${{ item }}."}}`;
  return `sandbox: bwrap\nlimits: {${LIMITS}, parallel: ${parallel}}\n${clones}`;
}

/** Installs the peers apart from Roslin, the first time. SQLite is compiled, which takes a minute or two. */
export async function obtainPeers(): Promise<Contender[]> {
  const folder = installed(".cache", "peers");
  cpSync(installed("packages", "bench", "peers"), folder, { recursive: true });
  const [wanted, stamp] = [process.version + readFileSync(join(folder, "package.json")), join(folder, "installed")];
  if (!existsSync(stamp) || readFileSync(stamp, "utf8") !== wanted) {
    console.error(`Installing the peers in ${folder}…`);
    const prefix = dirname(dirname(process.execPath));
    const headers = existsSync(join(prefix, "include", "node")) ? { npm_config_nodedir: prefix } : {};
    const env = { ...process.env, ...headers, JOBS: "max" };
    await runProgram("npm", ["install", "--no-audit", "--no-fund"], { cwd: folder, env, timeout: 1_800_000 });
    writeFileSync(stamp, wanted);
  }
  return [peer("OpenAI Agents", join(folder, "agents.js")), peer("LangGraph", join(folder, "langgraph.js"))];
}

function peer(name: string, program: string): Contender {
  const stand = async ({ folder: cwd, env }: Lab): Promise<Job> => {
    const child = spawn(process.execPath, [program], { cwd, env, stdio: ["pipe", "pipe", "inherit"] });
    const [exited, lines] = [exitOf(child), createInterface({ input: child.stdout })[Symbol.asyncIterator]()];
    return async (names) => {
      child.stdin.write(`${JSON.stringify(names.map((each) => `Work as ${each}.`))}\n`);
      if ((await lines.next()).done) throw new Error(`${name} ${await exited}.`);
    };
  };
  return { name, stand, runCold: async (lab, names) => (await stand(lab))(names) };
}
