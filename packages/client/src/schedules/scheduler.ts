import { hasCode, messageOf, Redactor, RoslinError, sleep } from "@roslin/base";
import type { Session } from "@roslin/daemon";
import { notifyOfEnvironment } from "@roslin/goal-file";
import type { DueRun, Subscription } from "@roslin/protocol";
import { isSecretName, keyFor, NOTIFY_VARIABLE, pick, secretsIn, tryLock, untrustedSourceOf } from "@roslin/system";
import { loadGoalFile } from "../goals/load.ts";
import { toOverrides } from "../goals/overrides.ts";
import { subscribe } from "../run/notify.ts";
import { followSwarm, resumeSwarm } from "../run/resume.ts";
import type { Run } from "../run/run.ts";
import { startSwarm } from "../run/start.ts";
import { SharedSession } from "../shared-session.ts";
import { type LocalGoal, readLocalGoal, saveLocalGoal } from "./local-goals.ts";

const POLL_MS = 1000;
/** The waits after a failure that may pass, such as that of a machine whose network or Docker is still starting. */
const RETRIES_MS = [5000, 30_000, 120_000];
const NOT_RETRIED = ["bad_input", "conflict", "no_model", "not_found", "too_large", "untrusted"] as const;
const RESUME = { firstMs: 1000, longestMs: 300_000 };

/** Runs this machine's schedules as `roslin run` would, each in its own folder. The supervisor says when. */
export class Scheduler {
  private readonly running = new Map<string, Promise<void>>();
  private readonly failures = new Map<string, number>();
  private readonly stopping = new AbortController();
  private polling: Promise<void> = Promise.resolve();
  private unlock: (() => void) | null = null;

  private constructor(
    private readonly session: Session,
    private readonly storeId: string,
    private readonly writeReport: (swarm: string) => Promise<unknown>,
  ) {}

  static async start(session: Session, writeReport: Scheduler["writeReport"]): Promise<Scheduler> {
    const scheduler = new Scheduler(session, await session.bus.storeId(), writeReport);
    const { signal } = scheduler.stopping;
    await scheduler.poll();
    scheduler.polling = (async () => {
      for (await sleep(POLL_MS, signal); !signal.aborted; await sleep(POLL_MS, signal)) await scheduler.poll();
    })();
    return scheduler;
  }

  /** A run on this machine pauses, and goes on when a scheduler next starts here. */
  async stop(): Promise<void> {
    this.stopping.abort();
    await this.polling;
    await Promise.all(this.running.values());
    this.unlock?.();
  }

  private async poll(): Promise<void> {
    const { context, bus } = this.session;
    // Of a home's members of one cluster, only one runs its schedules.
    this.unlock ??= tryLock(context.home.folder("schedules", `lock-${keyFor(this.storeId)}`));
    if (!this.unlock) return;
    // Taken before the call, because a run that ends meanwhile is still listed in the answer.
    const known = new Set(this.running.keys());
    const due = await bus
      .supervisor(0)("dueRuns", { machine: context.home.machineId() })
      .catch(() => []);
    for (const run of due.filter(({ id }) => !known.has(id))) {
      const work = this.carryOut(run).catch((error) => context.progress(`${run.swarm}: ${messageOf(error)}`));
      this.running.set(
        run.id,
        work.finally(() => this.running.delete(run.id)),
      );
    }
  }

  /** If it throws, the run is not concluded, and the next poll takes it up again. */
  private async carryOut(due: DueRun): Promise<void> {
    const { session } = this;
    const { context } = session;
    const { signal } = this.stopping;
    const { id, swarm } = due;
    const goal = readLocalGoal(context.home, due.schedule.key);
    const shared = this.sessionFor(goal);
    let failure: { reason: string; notify?: Subscription } | undefined;
    try {
      await this.follow(shared, await this.begin(shared, goal, due));
    } catch (error) {
      const reason = new Redactor(secretsIn(context.env)).text(messageOf(error));
      context.progress(`${swarm}: ${reason}`);
      // If the supervisor is what has failed, this throws too, and the failure does not count.
      const hasStarted = Object.hasOwn(await session.call("keys", null), swarm);
      const failures = this.failures.get(id) ?? 0;
      this.failures.set(id, failures + 1);
      const delayMs = !NOT_RETRIED.some((code) => hasCode(error, code)) && RETRIES_MS[failures];
      if (delayMs) return await sleep(delayMs, signal);
      const targets = goal?.targets ?? notifyOfEnvironment(context) ?? [];
      if (!hasStarted)
        failure = { reason, notify: targets.length > 0 ? subscribe(context, keyFor(id), targets) : undefined };
    } finally {
      await shared.close();
    }
    if (!signal.aborted) await session.call("runConcluded", { id, failure });
    this.failures.delete(id);
  }

  private async begin(
    shared: SharedSession,
    goal: LocalGoal | null,
    { schedule, id, swarm, hasStarted }: DueRun,
  ): Promise<Run> {
    if (!goal)
      throw new RoslinError("not_found", `This machine has no record of what ${schedule.name} runs. Add it again.`);
    if (hasStarted) return followSwarm(shared, { swarm });
    this.session.context.progress(`The schedule ${schedule.name} starts ${swarm}.`);
    const { context } = shared;
    const read = loadGoalFile(context, goal.file, toOverrides(context, goal.options));
    saveLocalGoal(context.home, schedule.key, {
      ...goal,
      targets: read.notify,
      sources: read.spec.workspace.readOnly ?? [],
    });
    return startSwarm(shared, read, { id, name: swarm });
  }

  /** Follows a run until it ends or needs a user. One that has only lost its worker or runner is resumed. */
  private async follow(shared: SharedSession, first: Run): Promise<void> {
    const { signal } = this.stopping;
    const { swarm, key } = first;
    for (let run = first, delayMs = RESUME.firstMs; ; delayMs = Math.min(RESUME.longestMs, 2 * delayMs)) {
      const { view, delivered } = await run.finish({ isAttended: true, signal });
      if (signal.aborted) return;
      if ((await this.session.state(key)).pause?.cause !== "lost") {
        const withheld = delivered.withheld ? ` Its results were not handed back: ${delivered.withheld}` : "";
        this.session.context.progress(`${swarm}: ${view.status}.${withheld}`);
        await this.writeReport(swarm);
        return;
      }
      await sleep(delayMs, signal);
      if (signal.aborted) return;
      // A user may have paused or stopped it meanwhile.
      const isLost = (await this.session.state(key)).pause?.cause === "lost";
      run = await (isLost ? resumeSwarm : followSwarm)(shared, { swarm });
    }
  }

  /** A run has this process's keys and variables, over those of its own folder's `.env`. */
  private sessionFor(goal: LocalGoal | null): SharedSession {
    const { env: own, home, progress } = this.session.context;
    // A variable of an untrusted file would count as an exported one there.
    const passed = pick(own, (name) => !untrustedSourceOf(name, own) || isSecretName(name) || name === "ROSLIN_MODEL");
    const env = { ...passed, ROSLIN_HOME: home.path, [NOTIFY_VARIABLE]: goal?.notifyVariable ?? own[NOTIFY_VARIABLE] };
    return new SharedSession(
      { cwd: goal?.cwd, envFile: goal?.envFile, env, onProgress: progress, onWarning: progress },
      true,
    );
  }
}
