import { MAX_TIMER_MS, RoslinError } from "@roslin/base";
import type { Session, SwarmHost } from "@roslin/daemon";
import type { LogLine, SwarmSpec, SwarmView } from "@roslin/protocol";
import { isAtRest, resultOwner, type SwarmState, summarize, viewSwarm } from "@roslin/state";
import type { Delivered } from "../api/files.ts";
import { deliver } from "../files/deliver.ts";
import { pauseSwarm } from "../lifecycle.ts";
import type { SharedSession } from "../shared-session.ts";

export interface FollowOptions {
  onLine?(line: LogLine): void;
  onState?(swarm: SwarmState): void;
  /** The swarm is no longer followed, and its files are about to be pulled. */
  onRest?(): Promise<unknown>;
  /** A user is there to answer. If not, a swarm that waits for one is paused after its `answer_time`. */
  isAttended?: boolean;
  /** Is awaited before such a pause. */
  beforePausing?(): Promise<void>;
  /** Stops following. */
  signal?: AbortSignal;
}

export interface RunResult {
  view: SwarmView;
  /** The result of the followed clone, or else of the lead or the only clone. */
  result: string | null;
  data: unknown;
  delivered: Delivered;
  lists: ListSummary;
}

/** What the end of a run says of its lists, beyond their clones. */
export interface ListSummary {
  /** Each list that is not a later stage. */
  sizes: { name: string; items: number; leftOut: number }[];
  /** The limit to raise, as `--limit` takes it, if the rest of a sample may not fit the budget. */
  neededLimit: string | null;
}

interface RunSubject {
  swarm: string;
  key: string;
  spec: SwarmSpec;
  /** The one clone that is followed, or null for all. */
  clone: string | null;
  /** Log lines before this time belong to an earlier run. It is 0 for a new swarm. */
  sinceMs: number;
}

/**
 * This process's part in a swarm that is under way. It has a swarm host if this process started or resumed a local
 * swarm, and otherwise only follows. It keeps the session open until it has ended or is detached.
 */
export class Run implements RunSubject {
  declare readonly swarm: string;
  declare readonly key: string;
  declare readonly spec: SwarmSpec;
  declare readonly clone: string | null;
  declare readonly sinceMs: number;
  private readonly releaseSession: () => void;

  constructor(
    shared: SharedSession,
    private readonly session: Session,
    subject: RunSubject,
    private host: SwarmHost | null,
  ) {
    Object.assign(this, subject);
    this.releaseSession = shared.retain();
  }

  /** Whether this run created the swarm from a goal. */
  get isNew(): boolean {
    return this.sinceMs === 0;
  }

  /** Whether the swarm runs on this run's own swarm host. */
  get isHosted(): boolean {
    return this.host !== null;
  }

  /** Follows the swarm until it ends or pauses, and then ends the run. */
  async finish(options: FollowOptions): Promise<RunResult> {
    const { state, delivered } = await this.end(this.follow(options).finally(options.onRest));
    if (state.baseCheck?.failure) throw baseFailure(state.name, state.baseCheck.failure);
    const view = viewSwarm(state, Date.now());
    const name = this.clone ?? resultOwner(state);
    const { result = null, data = null } = view.clones.find((clone) => clone.name === name) ?? {};
    return { view, result, data, delivered, lists: summarizeLists(state, view) };
  }

  /** Once the swarm has come to rest, stops the swarm host and pulls the swarm's results. */
  async end(resting: Promise<SwarmState>): Promise<{ state: SwarmState; delivered: Delivered }> {
    try {
      const state = await resting.finally(() => this.stopHost());
      return { state, delivered: await deliver(this.session, state) };
    } finally {
      this.releaseSession();
    }
  }

  /** Leaves the swarm running in the background. */
  async detach(): Promise<void> {
    await this.detachHost().finally(() => this.release());
  }

  /** Lets the swarm outlive this process. */
  async detachHost(): Promise<void> {
    await this.host?.detach(this.key);
    this.host = null;
  }

  /** Ends the run at once. If it hosts a swarm that is still running, that pauses. */
  async release(): Promise<void> {
    await this.stopHost().finally(this.releaseSession);
  }

  /** If the supervisor cannot be told, the loss of the swarm host tells it. */
  async pause(reason: string): Promise<void> {
    const target = { swarm: this.swarm, clone: this.clone ?? undefined };
    await pauseSwarm(this.session, target, reason).catch(() => this.stopHost());
  }

  private async follow({ onLine, onState, isAttended, beforePausing, signal }: FollowOptions): Promise<SwarmState> {
    const { session, swarm, key, clone } = this;
    const leaving = new AbortController();
    const leave = () => leaving.abort();
    const until = signal ? AbortSignal.any([signal, leaving.signal]) : leaving.signal;

    let answerTimer: NodeJS.Timeout | undefined;
    const stopWaiting = async () => {
      const fired = answerTimer;
      await beforePausing?.();
      if (this.host) await session.call("pauseIfStalled", { swarm }).catch(leave);
      else if (fired === answerTimer && (await session.state(key).catch(() => null))?.stalled !== false) leave();
    };
    const isOver = (state: SwarmState) => {
      onState?.(state);
      const waitMs = state.stalled && !isAttended ? state.limits.answerTimeMs : null;
      if (waitMs === null) clearTimeout(answerTimer);
      answerTimer =
        waitMs === null ? undefined : (answerTimer ?? setTimeout(stopWaiting, Math.min(waitMs, MAX_TIMER_MS)));
      return isAtRest(state, clone);
    };
    const onNewLine = (line: LogLine) => line.time >= this.sinceMs && onLine?.(line);
    const state = await session
      .follow(onLine ? session.bus.log(swarm, clone) : null, key, isOver, onNewLine, until)
      .finally(() => clearTimeout(answerTimer));
    // Sandboxes with `keep` outlive the run, and so their runner has to.
    if (summarize(state).kept) await this.detachHost();
    return state;
  }

  private async stopHost(): Promise<void> {
    await this.host?.stop();
    this.host = null;
  }
}

function summarizeLists({ groups, limits, spent }: SwarmState, { forecast }: SwarmView): ListSummary {
  const sizes = [...groups.values()]
    .filter(({ spec }) => !spec.follows)
    .map(({ spec, members }) => ({ name: spec.name, items: members.size, leftOut: spec.leftOut ?? 0 }));
  const usd = Math.ceil(spent.usd + (forecast?.usd?.high ?? 0));
  const tokens = Math.ceil((spent.tokens.input + spent.tokens.output + (forecast?.tokens.high ?? 0)) / 1000) * 1000;
  const needed = [usd > (limits.usd ?? usd) && `usd=${usd}`, tokens > (limits.tokens ?? tokens) && `tokens=${tokens}`];
  return { sizes, neededLimit: (forecast && needed.find(Boolean)) || null };
}

function baseFailure(swarm: string, failure: string): RoslinError {
  const fix = `If the goal is to make it pass, give it to the lead instead, as \`check\` or --check. Otherwise fix it, and then: roslin resume ${swarm} --failed`;
  return new RoslinError(
    "bad_input",
    `Before any work, the workspace fails its ${failure}\nNo merge could pass it. ${fix}`,
  );
}
