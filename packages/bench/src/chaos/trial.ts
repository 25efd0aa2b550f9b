import { setMaxListeners } from "node:events";
import { sleep } from "@roslin/base";
import { Bus } from "@roslin/bus";
import { Session } from "@roslin/daemon";
import { displayName, type NodeView } from "@roslin/protocol";
import type { CloneState } from "@roslin/state";
import { until } from "@roslin/testkit/cluster";
import { check } from "./checks.ts";
import { type Damage, FAULTS, type Fault } from "./faults.ts";
import { type Machine, Stage, type StageSettings } from "./stage.ts";
import { Subject } from "./subject.ts";
import type { Kind } from "./workload.ts";

const RECOVERY_MS = 120_000;
const ENDING_MS = 300_000;

interface Incarnation {
  subject: Subject;
  clone: CloneState;
  epoch: number;
  pid: number | null;
  worker: string;
  runner: string;
}

/** One cluster, the swarms that are run on it, and the faults that are injected. */
export class Trial {
  readonly subjects: Subject[] = [];
  private readonly over = new AbortController();

  private constructor(
    readonly stage: Stage,
    private readonly client: Session,
    private readonly bus: Bus,
  ) {
    setMaxListeners(0, this.over.signal);
  }

  static async open(settings: StageSettings): Promise<Trial> {
    const stage = await Stage.build(settings);
    const client = await Session.connect(stage.user.context);
    const trial = new Trial(stage, client, await Bus.connect(client.connection, "chaos"));
    await trial.whole();
    return trial;
  }

  async add(kind: Kind): Promise<Subject> {
    const name = `${kind}-${this.subjects.length + 1}`;
    const subject = await Subject.start(this.stage, this.client, this.bus, name, kind, this.over.signal);
    this.subjects.push(subject);
    return subject;
  }

  /** The clones that have processes and can move. One in a shared workspace waits for its machine by design. */
  lives(): Incarnation[] {
    return this.subjects.flatMap((subject) =>
      [...((subject.state?.spec.workspace.mode === "isolated" && subject.state.clones.values()) || [])].flatMap(
        (clone) =>
          clone.placement?.pid
            ? [{ subject, clone, epoch: clone.epoch, ...clone.placement, runner: clone.sandbox.runner ?? "" }]
            : [],
      ),
    );
  }

  /**
   * Injects a fault, and returns how long it took until every clone that it hit had been granted its next model
   * request, or needed none. Then it repairs the damage.
   */
  async deal(fault: Fault, pick: <T>(from: T[]) => T): Promise<number> {
    const target = await until(() => this.lives().length > 0 && pick(this.lives()), ENDING_MS).then(
      (life) => life as Incarnation,
    );
    const host = this.stage.hosts.find(({ name }) => name === displayName(target.worker)) as Machine;
    const [lives, struckAtMs] = [this.lives(), Date.now()];
    const scene = { stage: this.stage, pid: target.pid ?? 0, host, nodes: () => this.nodes(), pick };
    const { displaces, repair }: Damage = await FAULTS[fault](scene);
    const hit = lives.filter((life) => displaces?.(life) ?? true);
    const sinceMs = Date.now();
    try {
      await until(() => hit.every((life) => hasGoneOn(life, sinceMs, displaces !== undefined)), RECOVERY_MS);
      return Date.now() - struckAtMs;
    } finally {
      await repair?.();
      await this.whole();
    }
  }

  /** Waits for the swarms, shuts the cluster down, and returns each promise that was broken. */
  async verdict(): Promise<string[]> {
    const { stage, subjects } = this;
    const isRead = ({ state, told }: Subject) =>
      told.length === 0 ||
      [...(state?.clones.values() ?? [])].every(
        ({ mail, cursor }) => !mail.slice(cursor).some(({ type }) => type === "message"),
      );
    await until(() => subjects.every((subject) => subject.isOver && isRead(subject)), ENDING_MS).catch(() => {});
    const broken: string[] = [];
    for (const subject of subjects) broken.push(...(await check(subject, stage, this.client)));

    const left = async (machines: Machine[], wanted: RegExp) => {
      const find = () => machines.flatMap(({ lab }) => lab.processes()).filter(({ command }) => wanted.test(command));
      // A machine that was cut off has to find out that it was.
      await until(() => find().length === 0).catch(() => {});
      broken.push(...find().map(({ command }) => `nothing is left running: ${command.slice(0, 200)}`));
    };
    await left(stage.hosts, /roslin clone|bwrap/);
    for (const machines of [stage.hosts, stage.supervisors]) {
      for (const { running } of machines) running.kill("SIGTERM");
      await left(machines, /./);
    }
    return [...broken, ...stage.model.faults.map((fault) => `the model was sent a bad history: ${fault}`)];
  }

  async close(): Promise<void> {
    this.over.abort();
    await Promise.all([this.bus.close(), this.client.close()]);
    await this.stage.close();
  }

  private async nodes(): Promise<NodeView[]> {
    for (; ; await sleep(200)) {
      const nodes = await this.client.nodes().catch(() => null);
      if (nodes) return nodes;
    }
  }

  /** Every machine is back, with live processes and none to spare. */
  private whole(): Promise<unknown> {
    const { hosts, supervisors, machines } = this.stage;
    return until(async () => {
      const nodes = await this.nodes();
      const pids = new Set(machines.flatMap(({ lab }) => lab.processes().map(({ pid }) => pid)));
      return (
        (nodes.length === supervisors.length + 2 * hosts.length && nodes.every(({ pid }) => pids.has(pid ?? 0))) ||
        sleep(200)
      );
    }, RECOVERY_MS);
  }
}

function hasGoneOn({ subject, clone, epoch }: Incarnation, sinceMs: number, needsProcess: boolean): boolean {
  const { name } = clone.spec;
  let isItsProcess = !needsProcess;
  for (const record of subject.records) {
    const isOwnDraw = record.type === "drawn" && record.reservation.startsWith(`${name}/`);
    if (isOwnDraw && isItsProcess && (record.openSinceMs ?? record.draws.at(-1)?.fromMs ?? 0) >= sinceMs) return true;
    if (!("clone" in record) || record.clone !== name) continue;
    isItsProcess ||= record.type === "placed" && record.epoch > epoch;
    if (record.type === "reserved" && record.atMs >= sinceMs && isItsProcess) return true;
  }
  return (
    !clone.placement &&
    Boolean(
      clone.outcome || subject.state?.pause || clone.release?.type === "paused" || clone.release?.type === "parked",
    )
  );
}
