import { Batcher, hasCode, Notifier, RoslinError, sleep } from "@roslin/base";
import { type CloneRef, type Drawn, isPending, type JournalRecord, unsuccessful } from "@roslin/protocol";
import { type CloneState, cloneOf, type SwarmState, summarize } from "@roslin/state";
import { assignmentOf, sandboxConfigOf } from "./assignment.ts";
import type { SupervisorContext } from "./context.ts";
import { EventLogs } from "./event-logs.ts";
import { refOf } from "./fencing.ts";
import { type Commit, isUnreadable, type Ledger } from "./ledger.ts";
import { MailDelivery } from "./mail-delivery.ts";
import { saveDone } from "./only-new.ts";
import { timeLimitPause } from "./rules/admission.ts";
import { afterLoss, drawnEvents } from "./rules/allowances.ts";
import { decide } from "./rules/decide.ts";
import { afterExit, ending, released } from "./rules/endings.ts";
import { findNode, isLive } from "./rules/node-index.ts";
import { dueAtMs, type LoadOf, wantedSandbox } from "./rules/placement.ts";

const TICK_MS = 500;
const DRAWS_MS = 250;
const LONG_SLEEP_MS = 3_600_000;

/**
 * Reconciles one swarm with its ledger. Each pass applies the rules to the state, and then starts an action for every
 * difference from what is running. An action is safe to repeat, and a later pass repeats one that failed.
 */
export class Swarm {
  readonly mail: MailDelivery;
  readonly logs: EventLogs;
  private readonly notifier = new Notifier();
  private readonly actions = new Set<string>();
  private readonly draws = new Batcher<Drawn>(
    (news) => this.ledger.transact((commit) => commit(...drawnEvents(this.state, news))),
    DRAWS_MS,
  );
  private readonly removed = new AbortController();

  constructor(
    readonly ledger: Ledger,
    private readonly context: SupervisorContext,
  ) {
    this.mail = new MailDelivery(context.bus, ledger.state.key);
    this.logs = new EventLogs(ledger.state, context, () => this.notifier.notify());
    context.nodes.slots.addSwarm(ledger.state, () => this.notifier.notify());
  }

  get state(): SwarmState {
    return this.ledger.state;
  }

  async run(): Promise<void> {
    const signal = AbortSignal.any([this.context.signal, this.removed.signal]);
    while (!signal.aborted) {
      await this.ledger.transact((commit) => this.reconcile(commit)).catch((error) => this.report("reconcile", error));
      await this.notifier.wait(this.sleepMs(), signal);
    }
  }

  /** Changes the ledger and applies the rules, in one transaction. */
  change<T>(change: (commit: Commit) => Promise<T>): Promise<T> {
    return this.ledger.transact(async (commit) => {
      const result = await change(commit);
      await this.applyRules(commit);
      this.notifier.notify();
      return result;
    });
  }

  /**
   * Records how an incarnation ended, once its process has gone. That is read from its journal, not from the worker.
   */
  async recordExit(ref: CloneRef, crash: string | null): Promise<void> {
    const { clone: name, epoch } = ref;
    await this.recoverDraws(ref);
    return this.change(async (commit) => {
      const clone = cloneOf(this.state, name);
      if (!clone.placement || clone.epoch !== epoch) return;
      const last = await this.context.bus
        .journal(this.state.key, name)
        .last()
        .catch((error) => (isUnreadable(error) ? error : Promise.reject(error)));
      const events =
        last instanceof RoslinError
          ? [...ending(this.state, clone, unsuccessful("failed", last.message)), released(clone, null)]
          : afterExit(this.state, clone, last, crash, Date.now());
      await commit(...events);
      // A clone that ended by itself has logged that itself.
      const hasLeft = !(last instanceof RoslinError) && last?.type === "left" && last.epoch === epoch;
      this.logs.add(events.filter((event) => !hasLeft || !("clone" in event) || event.clone !== name));
    });
  }

  /** Stores a worker's news of an allowance. The news of all workers is written together, a few times a second. */
  recordDraws(drawn: Drawn): Promise<void> {
    return this.draws.add(drawn);
  }

  close(): void {
    this.ledger.close();
    this.context.nodes.slots.removeSwarm(this.state);
    this.removed.abort();
  }

  private async applyRules(commit: Commit): Promise<void> {
    const { nodes } = this.context;
    const loadOf: LoadOf = (some) => nodes.slots.withLoad(some, this.state.key);
    for (;;) {
      const events = decide(this.ledger.index, nodes.live, loadOf, this.ledger.nowMs());
      if (events.length === 0) return nodes.slots.settled(this.ledger.index);
      nodes.slots.note(this.state, events);
      await commit(...events);
      this.logs.add(events);
    }
  }

  private async reconcile(commit: Commit): Promise<void> {
    const { state } = this;
    await this.applyRules(commit);
    const clones = this.ledger.index.current();
    for (const clone of clones) {
      if (clone.placement) this.reconcileProcess(clone, clone.placement);
      else this.reconcileSandbox(clone);
      if (this.mail.hasUndelivered(clone)) this.startAction(`mail ${clone.spec.name}`, () => this.mail.deliver(clone));
    }

    const isQuiet = this.actions.size === 0 && this.logs.isIdle && state.reservations.size === 0;
    const isOver = state.pause !== null || state.unfinished === 0;
    if (state.rested || !isOver || !isQuiet || clones.some((clone) => clone.placement)) return;
    await saveDone(this.context.bus, state);
    const summary = summarize(state);
    await commit({ type: "rested", summary, watched: summary.kept });
  }

  private reconcileProcess(clone: CloneState, placement: NonNullable<CloneState["placement"]>): void {
    const { bus, nodes } = this.context;
    const isOver = clone.outcome || placement.round !== clone.round;
    const isUnwanted =
      this.state.pause || clone.held || isOver || timeLimitPause(this.state, clone, this.ledger.nowMs());
    const workerNode = findNode(nodes.live, "worker", placement.worker);
    const runnerNode = findNode(nodes.live, "runner", clone.sandbox.runner);
    const isLeaving = workerNode?.draining || runnerNode?.draining;
    if (workerNode && runnerNode && !isUnwanted && !isLeaving && placement.pid !== null) return;

    const ref = refOf(this.state, clone);
    const worker = bus.worker(placement.worker, 0);
    const incarnation = `incarnation ${ref.clone} ${ref.epoch}`;
    if (!workerNode) {
      this.startAction(`collect ${incarnation}`, () => this.recordExit(ref, null));
    } else if (isUnwanted || !runnerNode || (isLeaving && !placement.pid)) {
      this.startAction(`halt ${incarnation}`, () => worker("halt", ref).then(() => this.recordExit(ref, null)));
    } else if (isLeaving) {
      this.startAction(incarnation, () => worker("evict", ref).then(() => sleep(TICK_MS)));
    } else {
      this.startAction(incarnation, async () => {
        // A clone may make its first request at once, and that has to hold the mail which it was started for.
        if (this.mail.hasUndelivered(clone)) await this.mail.deliver(clone);
        const { pid } = await worker("start", assignmentOf(this.state, clone));
        await this.ledger.transact(async (commit) => {
          if (clone.placement === placement) await commit({ type: "started", clone: ref.clone, pid });
        });
      });
    }
  }

  private reconcileSandbox(clone: CloneState): void {
    const { bus, nodes } = this.context;
    const { sandbox } = clone;
    if (sandbox.state === "none") return;
    const runner = isLive(nodes.live, "runner", sandbox.runner) ? sandbox.runner : null;
    const wanted = wantedSandbox(this.state, clone, nodes.live);
    // A runner that goes takes its sandboxes with it.
    const state = runner === null && wanted === "kept" ? "none" : wanted;
    if (state === sandbox.state || state === "open") return;
    const request = { ...refOf(this.state, clone), sandbox: sandboxConfigOf(this.state, clone), state };
    this.startAction(`sandbox ${request.clone}`, async () => {
      if (runner !== null && isPending(await bus.runner(runner, 0)("leave", request))) return;
      await this.ledger.transact(async (commit) => {
        // A new placement has a new `sandbox`, to which this no longer applies.
        if (clone.sandbox === sandbox) await commit({ type: "sandboxed", clone: request.clone, state });
      });
    });
  }

  /** Records what a clone has drawn on an allowance that its worker has not settled, and now never will. */
  private async recoverDraws({ clone, epoch }: CloneRef): Promise<void> {
    const { state } = this;
    const { id, allowance } = cloneOf(state, clone).reservations.findLast(({ allowance }) => allowance) ?? {};
    if (id === undefined || !allowance || cloneOf(state, clone).epoch !== epoch) return;
    const journal = this.context.bus.journal(state.key, clone);
    const news: Drawn[] = [];
    let last: JournalRecord | null = null;
    try {
      await journal.seek(allowance.journal);
      for await (last of journal.read()) if (last.drawn) news.push(last.drawn);
    } catch (error) {
      if (!isUnreadable(error)) throw error;
      last = null;
    }
    await this.ledger.transact((commit) => commit(...afterLoss(state, id, news, last)));
  }

  private startAction(name: string, work: () => Promise<unknown>): void {
    if (this.actions.has(name)) return;
    this.actions.add(name);
    void work()
      .catch((error) => {
        this.report(name, error);
        return sleep(TICK_MS);
      })
      .finally(() => {
        this.actions.delete(name);
        this.notifier.notify();
      });
  }

  private report(what: string, error: unknown): void {
    if (!hasCode(error, "not_found")) this.context.log.warn({ swarm: this.state.name, err: error }, `${what} failed`);
  }

  private sleepMs(): number {
    if (this.state.rested) return LONG_SLEEP_MS;
    let sleepMs = TICK_MS;
    for (const clone of this.ledger.index.current()) {
      const inMs = clone.release ? dueAtMs(this.state, clone) - Date.now() : Infinity;
      if (inMs > 0) sleepMs = Math.min(sleepMs, inMs);
    }
    return sleepMs;
  }
}
