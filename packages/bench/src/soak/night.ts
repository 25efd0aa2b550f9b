import { execFileSync } from "node:child_process";
import { appendFileSync, mkdirSync } from "node:fs";
import { sleep } from "@roslin/base";
import type { Notification } from "@roslin/protocol";
import { signalProcess } from "@roslin/system";
import { finish, httpError, Lab, type Reply, type Running, shell, type Turn, until } from "@roslin/testkit/cluster";

const MODEL_MS = 700;
/**
 * The broker frees a stream's space, and its memory, in blocks of 8 MB. Until a stream has filled its first, it looks
 * like a leak. With this much output and this long a report for each item, the journals, recordings, logs and ledgers
 * all fill one in each quarter of an hour.
 */
const PRINT = "seq 10000 20000";
const REPORT = "The item is done.\n".repeat(3400);

const GOAL = `
name: soak
workspace: {path: workspace, branch: "item/\${{ item.id }}"}
models: {m: {id: scripted, price: {input: 1, output: 5}}}
model: m
limits: {parallel: 4, time: 10m}
clones:
  item:
    each: {rows: items.csv, key: id, only_new: true}
    output: full
    goal: Do item \${{ item.id }}.
    check: test -s "item-$ITEM_ID"
`;

const OUTAGES = {
  "503": () => httpError(503, "down"),
  "529": () => httpError(529, "overloaded"),
  "429 with its end": (leftMs) => httpError(429, "slow down", { "retry-after": String(Math.ceil(leftMs / 1000)) }),
  "closed connections": () => ({ raw: (response) => response.destroy() }),
} satisfies Record<string, (leftMs: number) => Reply>;

/** What each victim's command line holds. */
const VICTIMS = {
  clone: "roslin clone",
  worker: "dist/worker.js",
  runner: "dist/runner.js",
  "swarm host": "dist/swarm-host.js",
  supervisor: "dist/supervisor.js",
  broker: "nats-server",
  daemon: "dist/daemon.js",
  everything: "",
};

/** One user's machine: a repository, a list that grows, a schedule, `roslin up`, a model and a webhook. */
export class Night {
  readonly lab = new Lab("bwrap");
  readonly notifications: Notification[] = [];
  readonly counts = { items: 0, refusals: 0 };
  private outage: { reply(leftMs: number): Reply; untilMs: number } | null = null;
  private hookDownUntilMs = 0;
  private up: Running | undefined;

  /** Each is true if it found something to hit. */
  readonly faults: Record<string, (lengthMs: number) => Promise<boolean> | boolean> = {
    ...Object.fromEntries(
      Object.entries(OUTAGES).map(([name, reply]) => [name, (ms: number) => this.beOut(reply, ms)]),
    ),
    ...Object.fromEntries(Object.entries(VICTIMS).map(([name, text]) => [`kill ${name}`, () => this.kill(text)])),
    "webhook down": (lengthMs) => {
      this.hookDownUntilMs = Date.now() + lengthMs;
      return true;
    },
  };

  async begin(cron: string): Promise<void> {
    const { lab } = this;
    mkdirSync(lab.path("workspace"));
    this.git("init -q && git config user.name Soak && git config user.email soak@example.org");
    this.git("commit -q --allow-empty -m first");
    await lab.model((turn) => this.reply(turn));
    const site = await lab.site({
      "/hook": ({ body }, response) => {
        if (Date.now() < this.hookDownUntilMs) return response.writeHead(503).end();
        return { received: this.notifications.push(JSON.parse(body)) };
      },
    });
    lab.write("items.csv", "id\n");
    this.addItem();
    const flags = ["--cron", cron, "--sandbox", "bwrap", "--notify", `${site.url}/hook`];
    const { code, stderr } = await lab.roslin("schedule", "add", lab.write("soak.yaml", GOAL), ...flags);
    if (code !== 0) throw new Error(stderr);
    this.up = await lab.serve("up");
  }

  addItem(): void {
    appendFileSync(this.lab.path("items.csv"), `${++this.counts.items}\n`);
  }

  git(args: string): string {
    return execFileSync("sh", ["-ec", `git ${args}`], { cwd: this.lab.path("workspace"), encoding: "utf8" }).trim();
  }

  get output(): string {
    return this.up?.output.stderr ?? "";
  }

  private async beOut(reply: (leftMs: number) => Reply, lengthMs: number): Promise<boolean> {
    this.outage = { reply, untilMs: Date.now() + lengthMs };
    await sleep(lengthMs);
    return true;
  }

  /** It waits for a clone to be at work. Only `up` is started again from outside, as a service manager would. */
  private async kill(text: string): Promise<boolean> {
    const { lab } = this;
    await until(() => lab.cloneProcesses().length > 0).catch(() => {});
    const killAll = () => lab.processes(text).filter(({ pid }) => signalProcess(pid, "SIGKILL")).length;
    const hits = killAll();
    if (text !== VICTIMS.everything) return hits > 0;
    await until(() => killAll() === 0);
    this.up = await lab.serve("up");
    return true;
  }

  /** An item's command appends a line, so one that ran twice would show. It is sent again only if it has left none. */
  private async reply({ heard, step }: Turn): Promise<Reply> {
    const leftMs = (this.outage?.untilMs ?? 0) - Date.now();
    if (this.outage && leftMs > 0) {
      this.counts.refusals += 1;
      return this.outage.reply(leftMs);
    }
    await sleep(MODEL_MS);
    const file = `item-${/Do item (\d+)/.exec(heard[0] ?? "")?.[1]}`;
    const last = heard.at(-1) ?? "";
    if (step === 1 || /^lines: 0$/m.test(last)) return shell(`echo done >> ${file}; ${PRINT}; sleep 1`);
    return /^lines: \d+$/m.test(last)
      ? { text: REPORT, ...finish(REPORT) }
      : shell(`echo "lines: $(cat ${file} | wc -l)"`);
  }
}
