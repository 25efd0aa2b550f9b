import { hasCode, Memo, RoslinError, Serial, settlesWithin, suggest } from "@roslin/base";
import { NotReady } from "@roslin/bus";
import type { CloneRef, LedgerRecord, Submission, SwarmSpec, SwarmSummary, Target } from "@roslin/protocol";
import { type CloneState, type SwarmState, summarize } from "@roslin/state";
import { keyFor } from "@roslin/system";
import type { SupervisorContext } from "./context.ts";
import { requireCurrent } from "./fencing.ts";
import { type Commit, Ledger, type Owner, UnreadableLedger } from "./ledger.ts";
import { chooseName, findClone, findSwarm, newestFirst } from "./names.ts";
import { loadDone, usesOnlyNew, withoutDone } from "./only-new.ts";
import { Swarm } from "./swarm.ts";

/** Machines go on cleaning up after this, but the caller is not kept waiting. */
const CLEANUP_MS = 3000;
/** How long a call waits for a ledger to be read. It is shorter than the caller's timeout. */
const LOAD_WAIT_MS = 5000;
/** A swarm at rest is unloaded once it has been unused for this long, which is far longer than any call holds it. */
export const IDLE_MS = 120_000;

/** Every swarm that the broker stores. One that is at rest is known by its summary until somebody wants it. */
export class SwarmRegistry {
  private readonly known = new Map<string, { summary: SwarmSummary; atMs: number; swarm: Swarm | null }>();
  private readonly loads = new Memo<Swarm>();
  private readonly usedAtMs = new Map<string, number>();
  private readonly naming = new Serial();
  /** The error of a swarm that is so damaged that even its name cannot be read. */
  private unreadable: RoslinError | null = null;
  /** No swarm may place a clone until it is known what all the others have placed. */
  private takingOver: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly context: SupervisorContext,
    private readonly owner: Owner,
  ) {}

  async takeOver(): Promise<void> {
    const { bus } = this.context;
    const adopt = async (key: string) => {
      // If this read fails, reading the whole ledger fails too, with a better error.
      const last = await bus
        .ledger(key)
        .last()
        .catch(() => null);
      if (last?.type === "rested" && !last.watched)
        this.known.set(key, { summary: last.summary, atMs: last.atMs, swarm: null });
      else await this.byKey(key).catch((error) => error instanceof UnreadableLedger || Promise.reject(error));
    };
    this.takingOver = bus.swarmKeys().then((keys) => Promise.all(keys.map(adopt)));
    await this.takingOver;
  }

  /** Lists every swarm, newest first. */
  summaries(): SwarmSummary[] {
    return newestFirst(
      [...this.known.values()].map(({ summary, swarm }) => (swarm ? summarize(swarm.state) : summary)),
    );
  }

  /** The swarms whose ledgers have been read, which include all that are not at rest. */
  openStates(): SwarmState[] {
    return [...this.known.values()].flatMap(({ swarm }) => swarm?.state ?? []);
  }

  keys(): [name: string, key: string][] {
    return [...this.known].map(([key, { summary }]) => [summary.swarm, key]);
  }

  summaryOf(key: string): SwarmSummary | null {
    const { summary = null, swarm } = this.known.get(key) ?? {};
    return swarm ? summarize(swarm.state) : summary;
  }

  /** The time of a swarm's last record, or undefined if there is no such swarm. */
  updatedAtMs(key: string): number | undefined {
    const known = this.known.get(key);
    return known?.swarm?.state.updatedAtMs ?? known?.atMs;
  }

  /** Keeps only the summary of each swarm that is at rest and unused, or a schedule would fill the memory. */
  unloadIdle(): void {
    for (const [key, { swarm }] of this.known) {
      if (!swarm?.state.rested || performance.now() - (this.usedAtMs.get(key) ?? 0) < IDLE_MS) continue;
      const summary = summarize(swarm.state);
      if (summary.kept) continue;
      swarm.close();
      this.known.set(key, { summary, atMs: swarm.state.updatedAtMs, swarm: null });
      this.loads.forget(key);
      this.usedAtMs.delete(key);
    }
  }

  byKey(key: string): Promise<Swarm> {
    this.usedAtMs.set(key, performance.now());
    return this.loads.get(key, async () => {
      const ledger = await Ledger.open(this.context.bus.ledger(key), this.owner).catch((error) => {
        if (error instanceof UnreadableLedger) this.markUnreadable(key, error);
        throw error;
      });
      const swarm = new Swarm(ledger, this.context);
      this.known.set(key, { summary: summarize(swarm.state), atMs: swarm.state.updatedAtMs, swarm });
      this.takingOver.then(() => swarm.run()).catch(this.owner.fail);
      return swarm;
    });
  }

  /** The swarm that a user's words name. Its ledger is not read, so this also finds one that is damaged. */
  resolve(typed: string): { swarm: string; key: string } {
    const all = [...this.known].map(([key, { summary }]) => ({ key, ...summary }));
    const found = findSwarm(all, typed);
    if (found) return { swarm: found.swarm, key: found.key };
    const names = newestFirst(all).map(({ swarm }) => swarm);
    const fix = names.length > 0 ? suggest(typed, names) : "There are none yet: `roslin run` starts one.";
    throw this.unreadable ?? new RoslinError("not_found", `No swarm is named "${typed}". ${fix}`);
  }

  /** The ledger of a long list can take longer to read than a caller waits for an answer. */
  async byName(typed: string): Promise<Swarm> {
    const { swarm, key } = this.resolve(typed);
    const loading = this.byKey(key);
    if (await settlesWithin(loading, LOAD_WAIT_MS)) return loading;
    throw new NotReady(`${swarm} is still being read. Try again.`);
  }

  /** The logs of a damaged swarm can still be read, and it can be removed. */
  isDamaged(typed: string): Promise<boolean> {
    return this.byName(typed).then(
      () => false,
      (error) => hasCode(error, "corrupt") || Promise.reject(error),
    );
  }

  async find(target: Target): Promise<{ swarm: Swarm; state: SwarmState; clone: CloneState | null }> {
    const swarm = await this.byName(target.swarm);
    const { state } = swarm;
    return { swarm, state, clone: target.clone === undefined ? null : findClone(state, target.clone) };
  }

  /** Changes a swarm on behalf of a clone's process. That is refused unless it is the clone's current incarnation. */
  async changeFor<T>(
    ref: CloneRef,
    change: (swarm: Swarm, clone: CloneState, commit: Commit) => Promise<T>,
  ): Promise<T> {
    const swarm = await this.byKey(ref.key);
    return swarm.change((commit) => change(swarm, requireCurrent(swarm.state, ref), commit));
  }

  /** What the other runs of this goal have done. */
  doneBefore(spec: SwarmSpec, ownKey: string): Promise<Set<string>> {
    const namesakes = [...this.known]
      .filter(([key, { summary }]) => key !== ownKey && summary.goal === spec.name)
      .map(([key, { swarm }]) => ({ key, state: swarm?.state ?? null }));
    return loadDone(this.context.bus, spec, namesakes);
  }

  /** The goal without the items that `only_new` leaves out. `swarm` is one that the goal is to replace the goal of. */
  async newWorkOf(spec: SwarmSpec, swarm: SwarmState | null): Promise<SwarmSpec> {
    if (!usesOnlyNew(spec)) return spec;
    return withoutDone(spec, await this.doneBefore(swarm?.spec ?? spec, swarm?.key ?? ""), swarm);
  }

  async store(key: string, blobs: Submission["blobs"]): Promise<void> {
    for (const [hash, text] of Object.entries(blobs)) await this.context.bus.blobs.put(key, hash, Buffer.from(text));
  }

  /** `records` begin with `created`, whose name is only a suggestion: another is made up if it is taken. */
  create(id: string, records: LedgerRecord[], name: string | undefined): Promise<Swarm> {
    const key = keyFor(id);
    const [first, ...rest] = records;
    if (first?.type !== "created") throw new RoslinError("bad_input", 'A ledger begins with "created".');
    return this.naming.run(async () => {
      if (this.known.has(key)) return this.byKey(key);
      const taken = this.keys().map(([each]) => each);
      await this.context.bus
        .ledger(key)
        .append([{ ...first, key, name: chooseName(name, first, key, taken) }, ...rest]);
      return this.byKey(key);
    });
  }

  remove({ key, swarm }: { key: string; swarm: string }): Promise<void> {
    const { bus, nodes } = this.context;
    return this.naming.run(async () => {
      await bus.removeSwarm(key, swarm);
      this.known.get(key)?.swarm?.close();
      this.known.delete(key);
      this.loads.forget(key);
      this.usedAtMs.delete(key);
      const cleanup = nodes.live
        .filter(({ pool }) => pool)
        .map(({ role, name }) =>
          role === "runner" ? bus.runner(name, 0)("discard", { key }) : bus.worker(name, 0)("forget", { swarm }),
        );
      await settlesWithin(Promise.allSettled(cleanup), CLEANUP_MS);
    });
  }

  private markUnreadable(key: string, error: UnreadableLedger): void {
    this.context.log.error(error.message);
    if (!error.state) this.unreadable = error;
    else {
      const summary = { ...summarize(error.state), status: "paused" as const, reason: error.message, answer: null };
      this.known.set(key, { summary, atMs: error.state.updatedAtMs, swarm: null });
    }
  }
}
