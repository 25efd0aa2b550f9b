import { compareTexts, RoslinError, Serial, suggest } from "@roslin/base";
import type { Documents } from "@roslin/bus";
import {
  type DueRun,
  isName,
  NAME_RULE,
  type ScheduleSpec,
  type ScheduleView,
  type Subscription,
  type SwarmSummary,
} from "@roslin/protocol";
import { keyFor } from "@roslin/system";
import { nextDue, requireValidTimes } from "./times.ts";

/** A machine that has not asked for this long is taken to be away. */
const AWAY_MS = 5000;
/** Leaves room for the date and the key in a swarm's name. */
const NAME_CHARS = 48;

interface LastRun {
  id: string;
  swarm: string;
  atMs: number;
  /** Its swarm has been seen, so if that is missing, it has been removed. */
  wasSeen?: boolean;
  /** Nothing more is to be done to start or follow it. */
  isConcluded: boolean;
  /** Why it could not start, or how it ended. This outlasts the swarm. */
  outcome: (Pick<SwarmSummary, "status" | "reason"> & { hasStarted: boolean }) | null;
}

export interface Schedule extends ScheduleSpec {
  /** Each of its times up to this one has had a run, or came before it was added. */
  doneMs: number;
  last: LastRun | null;
  /** The targets of a stored goal. */
  notify?: Subscription;
}

export interface ScheduleContext {
  summaryOf(key: string): SwarmSummary | null;
  hasWorker(): boolean;
  now(): number;
}

/**
 * The schedules, and which of them are due. A run is recorded before it starts, under an id that is made from its time.
 * So whoever takes over after a crash starts that same run, or finds that it has started.
 */
export class Schedules {
  private readonly changes = new Serial();
  private readonly askedAtMs = new Map<string, number>();

  constructor(
    private readonly stored: Pick<Documents<Schedule>, "entries" | "get" | "set" | "delete">,
    private readonly context: ScheduleContext,
  ) {}

  get all(): Schedule[] {
    return this.stored.entries().map(([, schedule]) => schedule);
  }

  /** Returns the schedule that this one replaces. The new one waits for that one's last run. */
  add(spec: ScheduleSpec, notify: Subscription | undefined): Promise<Schedule | undefined> {
    return this.changes.run(async () => {
      const { name, file } = spec;
      if (!isName(name)) throw new RoslinError("bad_input", `A schedule's name is ${NAME_RULE}.`);
      requireValidTimes(spec, this.context.now());
      const before = this.stored.get(name);
      if (before?.key === spec.key) return undefined;
      if (before && before.file !== file) {
        const fix = `Choose another with --name, or free it with \`roslin schedule rm ${name}\`.`;
        throw new RoslinError("conflict", `The name "${name}" is that of the schedule of ${before.file}. ${fix}`);
      }
      const last = before?.last
        ? { ...before.last, isConcluded: before.last.isConcluded || before.machine !== spec.machine }
        : null;
      await this.stored.set(name, { ...spec, notify, doneMs: this.context.now(), last });
      return before;
    });
  }

  named(name: string): Schedule {
    const found = this.stored.get(name);
    if (found) return found;
    const names = this.all.map((each) => each.name);
    const fix = names.length > 0 ? suggest(name, names) : "There are none.";
    throw new RoslinError("not_found", `No schedule is named "${name}". ${fix}`);
  }

  remove(name: string): Promise<Schedule> {
    return this.changes.run(async () => {
      const found = this.named(name);
      await this.stored.delete(name);
      return found;
    });
  }

  /** Whether a machine is still looking after the swarm with this key. */
  isUnderWay(key: string): boolean {
    return this.all.some(({ last }) => last && !last.isConcluded && keyFor(last.id) === key);
  }

  views(): ScheduleView[] {
    return this.all.map((schedule) => this.view(schedule)).sort((a, b) => compareTexts(a.name, b.name));
  }

  view(schedule: Schedule): ScheduleView {
    const { name, cron, timezone, file, machine, doneMs } = schedule;
    const nextMs = nextDue(schedule, doneMs, this.context.now());
    const next = nextMs === null ? null : new Date(nextMs).toISOString();
    const summary = this.lastSummary(schedule);
    const last = schedule.last && viewLast(schedule.last, summary);
    return {
      name,
      cron,
      timezone,
      file,
      stored: machine === null,
      next,
      last,
      blocked: this.whyBlocked(schedule, summary),
    };
  }

  /** Begins a run of each of the machine's schedules that is due, and returns all of its runs that are not concluded. */
  dueRuns(machine: string | null): Promise<DueRun[]> {
    if (machine !== null) this.askedAtMs.set(machine, performance.now());
    return this.changes.run(async () => {
      const runs: DueRun[] = [];
      for (const before of this.all.filter((each) => each.machine === machine)) {
        const summary = this.lastSummary(before);
        const schedule = this.withRunIfDue(withOutcome(withSwarmSeen(before, summary), summary), summary);
        if (schedule !== before) await this.stored.set(schedule.name, schedule);
        const { key, name, last } = schedule;
        if (!last || last.isConcluded) continue;
        const hasStarted = last.id === before.last?.id && summary !== null;
        runs.push({ schedule: { key, name }, id: last.id, swarm: last.swarm, hasStarted });
      }
      return runs;
    });
  }

  conclude(id: string, failure: string | undefined): Promise<void> {
    return this.changes.run(async () => {
      const schedule = this.all.find(({ last }) => last?.id === id);
      if (!schedule?.last) return;
      const outcome =
        failure === undefined
          ? schedule.last.outcome
          : { status: "failed" as const, reason: failure, hasStarted: false };
      await this.stored.set(
        schedule.name,
        withOutcome(
          { ...schedule, last: { ...schedule.last, isConcluded: true, outcome } },
          this.lastSummary(schedule),
        ),
      );
    });
  }

  private withRunIfDue(schedule: Schedule, summary: SwarmSummary | null): Schedule {
    const nowMs = this.context.now();
    const dueMs = nextDue(schedule, schedule.doneMs, nowMs);
    if (dueMs === null || dueMs > nowMs || schedule.last?.isConcluded === false || this.whyBlocked(schedule, summary))
      return schedule;
    const id = `schedule/${schedule.key}/${dueMs}`;
    const day = new Date(nowMs).toLocaleDateString("sv", { timeZone: schedule.timezone }).replaceAll("-", "");
    const swarm = `${schedule.name.slice(0, NAME_CHARS)}-${day}-${keyFor(id).slice(0, 6)}`;
    return { ...schedule, doneMs: nowMs, last: { id, swarm, atMs: nowMs, isConcluded: false, outcome: null } };
  }

  private whyBlocked({ machine }: Schedule, summary: SwarmSummary | null): string | null {
    if (machine !== null && performance.now() - (this.askedAtMs.get(machine) ?? -Infinity) > AWAY_MS)
      return "nothing is running that would start it. Run `roslin up` on the machine that has its goal file";
    if (machine === null && !this.context.hasWorker())
      return "no worker is running that would take it. `roslin worker` starts one";
    if (!summary || summary.ended) return null;
    const fix = summary.status === "paused" ? ". Resume or stop that" : "";
    return `it waits for its last run, ${summary.swarm}, which is ${summary.status}${fix}`;
  }

  private lastSummary({ last }: Schedule): SwarmSummary | null {
    return last && this.context.summaryOf(keyFor(last.id));
  }
}

/** Notes that the last run's swarm exists. If it existed and is gone, it has been removed, which concludes the run. */
function withSwarmSeen(schedule: Schedule, summary: SwarmSummary | null): Schedule {
  const { last } = schedule;
  if (!last || last.isConcluded || Boolean(last.wasSeen) === (summary !== null)) return schedule;
  return { ...schedule, last: { ...last, wasSeen: true, isConcluded: last.wasSeen ?? false } };
}

function withOutcome(schedule: Schedule, summary: SwarmSummary | null): Schedule {
  const { last } = schedule;
  if (!last || !summary?.ended || summary.status === last.outcome?.status) return schedule;
  return { ...schedule, last: { ...last, outcome: { ...outcomeOf(summary), hasStarted: true } } };
}

function viewLast(last: LastRun, summary: SwarmSummary | null): ScheduleView["last"] {
  const unknown = { status: last.isConcluded ? ("stopped" as const) : ("pending" as const), reason: null };
  const { status, reason } = summary ? outcomeOf(summary) : (last.outcome ?? unknown);
  const swarm = last.outcome?.hasStarted === false ? null : last.swarm;
  return { swarm, started: new Date(last.atMs).toISOString(), status, reason };
}

function outcomeOf({ status, reason, failure }: SwarmSummary): Pick<SwarmSummary, "status" | "reason"> {
  return { status, reason: reason ?? (status === "failed" ? failure : null) };
}
