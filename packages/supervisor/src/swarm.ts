import { hasCode, Notifier, plural, RoslinError, sleep } from "@roslin/base";
import type { Bus } from "@roslin/bus";
import {
  type CloneRef,
  isPending,
  type LedgerEvent,
  LOG_LEVELS,
  type LogEntry,
  type LogLine,
  outcomeEntry,
  unsuccessful,
} from "@roslin/protocol";
import { type CloneState, cloneOf, type SwarmState, summarize } from "@roslin/state";
import type { Logger } from "@roslin/system";
import { assignmentOf, sandboxConfigOf } from "./assignment.ts";
import type { Commit, Ledger } from "./ledger.ts";
import { refOf } from "./lives.ts";
import type { Nodes } from "./nodes.ts";
import { Post } from "./post.ts";
import { overtime } from "./rules/admission.ts";
import { decide, isLive } from "./rules/decide.ts";
import { afterExit, ending, released } from "./rules/endings.ts";
import { dueAtMs, wantedSandbox } from "./rules/placement.ts";

const TICK_MS = 500;
const ROLL_CALL_MS = 5000;
const LONG_SLEEP_MS = 3_600_000;

export interface Surroundings {
  bus: Bus;
  nodes: Nodes;
  log: Logger;
  signal: AbortSignal;
}

/**
 * Keeps one swarm as its ledger says it should be. Each pass decides from its state, then sends out an errand
 * for every difference. An errand is safe to repeat, and one that fails is simply sent again by a later pass.
 */
export class Swarm {
  readonly post: Post;
  private readonly bell = new Notifier();
  private readonly errands = new Set<string>();
  private readonly removed = new AbortController();
  private rollCallAtMs = 0;

  constructor(
    readonly ledger: Ledger,
    private readonly around: Surroundings,
  ) {
    this.post = new Post(around.bus, ledger.state.key);
    around.nodes.slots.admit(ledger.state, () => this.bell.notify());
  }

  get state(): SwarmState {
    return this.ledger.state;
  }

  async run(): Promise<void> {
    const signal = AbortSignal.any([this.around.signal, this.removed.signal]);
    while (!signal.aborted) {
      await this.ledger.transact((commit) => this.reconcile(commit)).catch((error) => this.report("reconcile", error));
      await this.bell.wait(this.sleepMs(), signal);
    }
  }

  /** Changes the ledger, draws the consequences, and only then lets anyone else look. */
  change<T>(change: (commit: Commit) => Promise<T>): Promise<T> {
    return this.ledger.transact(async (commit) => {
      const result = await change(commit);
      await this.settle(commit);
      this.bell.notify();
      return result;
    });
  }

  /** Records what became of a life whose process has gone. The journal is the witness, not the worker. */
  collect({ clone: name, epoch }: CloneRef, crash: string | null): Promise<void> {
    return this.change(async (commit) => {
      const clone = cloneOf(this.state, name);
      if (!clone.placement || clone.epoch !== epoch) return;
      const last = await this.around.bus.journal(this.state.key, name).last().catch(ifDamaged);
      const events =
        last instanceof RoslinError
          ? [...ending(this.state, clone, unsuccessful("failed", last.message)), released(clone, null)]
          : afterExit(this.state, clone, last, crash, Date.now());
      await commit(...events);
      // A clone that ended by itself has logged that itself.
      const hasLeft = !(last instanceof RoslinError) && last?.type === "left" && last.epoch === epoch;
      this.announce(events.filter((event) => !hasLeft || !("clone" in event) || event.clone !== name));
    });
  }

  /** Puts what the supervisor has decided into the logs of the clones that it concerns. */
  announce(events: LedgerEvent[]): void {
    for (const event of events) {
      if (event.type === "queued") {
        const [first = "", ...others] = event.clones;
        const msg = `queued${others.length > 0 ? `, with ${plural(others.length, "other")}` : ""}: ${event.reason}`;
        this.errand(`log ${first} ${msg}`, () => this.writeLog(first, { type: "queued", msg }));
      }
      if (event.type !== "ended") continue;
      this.errand(`log ${event.clone} ${event.round}`, () => this.writeLog(event.clone, outcomeEntry(event.outcome)));
    }
  }

  close(): void {
    this.ledger.close();
    this.around.nodes.slots.dismiss(this.state);
    this.removed.abort();
  }

  private async settle(commit: Commit): Promise<void> {
    const { nodes } = this.around;
    for (;;) {
      const events = decide(this.ledger.agenda, nodes.slots.on(nodes.live, this.state.key), Date.now());
      if (events.length === 0) return nodes.slots.settled(this.ledger.agenda);
      nodes.slots.note(this.state, events);
      await commit(...events);
      this.announce(events);
    }
  }

  private async reconcile(commit: Commit): Promise<void> {
    const { state } = this;
    await this.settle(commit);
    const clones = this.ledger.agenda.current();
    for (const clone of clones) {
      if (clone.placement) this.mindProcess(clone, clone.placement);
      else this.mindSandbox(clone);
      if (this.post.isOwed(clone)) this.errand(`mail ${clone.spec.name}`, () => this.post.deliver(clone));
    }
    this.callTheRoll(clones);

    const isQuiet = this.errands.size === 0 && state.reservations.size === 0;
    const isOver = state.pause !== null || state.unfinished === 0;
    if (state.rested || !isOver || !isQuiet || clones.some((clone) => clone.placement)) return;
    const summary = summarize(state);
    await commit({ type: "rested", summary, watched: summary.kept });
  }

  private mindProcess(clone: CloneState, placement: NonNullable<CloneState["placement"]>): void {
    const { bus, nodes } = this.around;
    const ref = refOf(this.state, clone);
    const worker = bus.worker(placement.worker, 0);
    const life = `life ${ref.clone} ${ref.epoch}`;
    const isOver = clone.outcome || placement.round !== clone.round;
    const isUnwanted = this.state.pause || clone.held || isOver || overtime(this.state, clone, Date.now());
    const isLeaving = nodes.live.some(
      ({ name, draining }) => draining && [placement.worker, clone.sandbox.runner].includes(name),
    );
    if (!isLive(nodes.live, "worker", placement.worker)) {
      this.errand(`collect ${life}`, () => this.collect(ref, null));
    } else if (isUnwanted || !isLive(nodes.live, "runner", clone.sandbox.runner) || (isLeaving && !placement.pid)) {
      this.errand(`halt ${life}`, () => worker("halt", ref).then(() => this.collect(ref, null)));
    } else if (isLeaving) {
      this.errand(life, () => worker("evict", ref).then(() => sleep(TICK_MS)));
    } else if (placement.pid === null) {
      this.errand(life, async () => {
        // A clone may make its first request at once, and that has to hold the mail which it was started for.
        if (this.post.isOwed(clone)) await this.post.deliver(clone);
        const { pid } = await worker("start", assignmentOf(this.state, clone));
        await this.ledger.transact(async (commit) => {
          if (clone.placement === placement) await commit({ type: "started", clone: ref.clone, pid });
        });
      });
    }
  }

  private mindSandbox(clone: CloneState): void {
    const { bus, nodes } = this.around;
    const { sandbox } = clone;
    if (sandbox.state === "none") return;
    const runner = isLive(nodes.live, "runner", sandbox.runner) ? sandbox.runner : null;
    const wanted = wantedSandbox(this.state, clone, nodes.live);
    // A runner that goes takes its sandboxes with it.
    const state = runner === null && wanted === "kept" ? "none" : wanted;
    if (state === sandbox.state || state === "open") return;
    const request = { ...refOf(this.state, clone), sandbox: sandboxConfigOf(this.state, clone), state };
    this.errand(`sandbox ${request.clone}`, async () => {
      if (runner !== null && isPending(await bus.runner(runner, 0)("leave", request))) return;
      await this.ledger.transact(async (commit) => {
        // A new placement has a new `sandbox`, to which this no longer applies.
        if (clone.sandbox === sandbox) await commit({ type: "sandboxed", clone: request.clone, state });
      });
    });
  }

  /** Finds any clone that the ledger has as running and its worker does not. */
  private callTheRoll(clones: CloneState[]): void {
    if (Date.now() < this.rollCallAtMs) return;
    this.rollCallAtMs = Date.now() + ROLL_CALL_MS;
    const running = clones.filter((clone) => clone.placement?.pid);
    for (const worker of new Set(running.map((clone) => clone.worker ?? ""))) {
      const expected = running.filter((clone) => clone.worker === worker).map((clone) => refOf(this.state, clone));
      this.errand(`roll ${worker}`, async () => {
        const held = await this.around.bus.worker(worker, 0)("holding", { key: this.state.key });
        const missing = expected.filter(
          (ref) => !held.some(({ clone, epoch }) => clone === ref.clone && epoch === ref.epoch),
        );
        for (const ref of missing) await this.collect(ref, "went missing");
      });
    }
  }

  /** Through the clone's worker if it can be, so that the line reaches the log file too. */
  private async writeLog(clone: string, entry: LogEntry): Promise<void> {
    const { bus, nodes } = this.around;
    const swarm = this.state.name;
    const worker = cloneOf(this.state, clone).worker ?? this.state.swarmHost;
    if (worker !== null && isLive(nodes.live, "worker", worker)) {
      await bus.worker(worker, 0)("log", { swarm, clone, entry });
    } else {
      const { type, msg, level = "info", fields } = entry;
      const line: LogLine = { level: LOG_LEVELS[level], time: Date.now(), swarm, clone, type, ...fields, msg };
      await bus.writeLog(swarm, clone, JSON.stringify(line));
    }
  }

  private errand(name: string, work: () => Promise<unknown>): void {
    if (this.errands.has(name)) return;
    this.errands.add(name);
    void work()
      .catch((error) => {
        this.report(name, error);
        return sleep(TICK_MS);
      })
      .finally(() => {
        this.errands.delete(name);
        this.bell.notify();
      });
  }

  private report(what: string, error: unknown): void {
    if (!hasCode(error, "not_found")) this.around.log.warn({ swarm: this.state.name, err: error }, `${what} failed`);
  }

  private sleepMs(): number {
    if (this.state.rested) return LONG_SLEEP_MS;
    let sleepMs = TICK_MS;
    for (const clone of this.ledger.agenda.current()) {
      const inMs = clone.release ? dueAtMs(this.state, clone) - Date.now() : Infinity;
      if (inMs > 0) sleepMs = Math.min(sleepMs, inMs);
    }
    return sleepMs;
  }
}

function ifDamaged(error: unknown): RoslinError {
  if (hasCode(error, "corrupt") || hasCode(error, "newer_format")) return error;
  throw error;
}
