import { randomUUID } from "node:crypto";
import { hasCode, RoslinError } from "@roslin/base";
import type { Goal } from "@roslin/goal-file";
import type { LogLine, ResumeChanges, Submission, SwarmSpec, SwarmView, Target } from "@roslin/protocol";
import { type SwarmState, summarize, viewSwarm, whyStillPaused } from "@roslin/state";
import { keyFor } from "@roslin/system";
import { Client, isAtRest } from "./client.ts";
import { isHub, isOnCluster } from "./cluster/hub.ts";
import type { Context } from "./context.ts";
import { sendWorkspace } from "./files/send.ts";
import { startHolder } from "./holder/holder.ts";
import { implant } from "./memories.ts";
import { type Crew, Pair } from "./pair.ts";
import { noteRunFromHere, projectOf } from "./project.ts";
import { changesFor, prepareRemainder, type ResumeOptions } from "./resumption.ts";

/** The longest delay that a timer takes. */
const MAX_TIMER_MS = 2 ** 31 - 1;

export interface Watcher {
  onLine?(line: LogLine): void;
  onState?(swarm: SwarmState): void;
  /** A person is there to answer. If not, a swarm that waits for one is left after its `answer_time`. */
  isAttended?: boolean;
  /** Is waited for before such a swarm is left. */
  beforeLeaving?(): Promise<void>;
  signal?: AbortSignal;
}

/** One command's part in a swarm: running it with a pair of its own, or only following it. */
export class Run {
  private constructor(
    readonly client: Client,
    readonly swarm: string,
    readonly spec: SwarmSpec,
    readonly key: string,
    private crew: Crew | null,
    /** What was logged before this is an earlier command's to show. */
    readonly sinceMs: number,
    /** The one clone that is followed, or null for all. */
    readonly clone: string | null = null,
  ) {}

  /** Nothing is stored until the goal's models and sandboxes are known to be there. With no `open` client, it makes one. */
  static async start(
    context: Context,
    goal: Submission & Pick<Goal, "memories">,
    options: { name?: string; detach?: boolean; caller?: string } = {},
    open?: Client,
  ): Promise<Run> {
    const { path } = goal.spec.workspace;
    if (path !== null) context.home.noteWorkspace(path);
    const crew = isOnCluster(context) ? null : crewFor(context, goal.spec, options.detach);
    const joining = open ? Promise.resolve(open) : Client.connect(context);
    const id = randomUUID();
    try {
      const hidden = context.secretFiles;
      const project = projectOf(context, goal.spec.workspace.path ?? context.cwd);
      noteRunFromHere(context, project);
      const located = {
        ...goal.spec,
        project,
        workspace: { ...goal.spec.workspace, machine: context.home.machineId(), hidden },
      };
      const [client, prepared] = await Promise.all([joining, crew?.prepare(located) ?? located]);
      client.requireWriter();
      const spec = { ...prepared, workspace: await sendWorkspace(client, keyFor(id), prepared, crew === null) };
      const holder = await crew?.serve(client.connection);
      await implant(client, spec, goal.memories ?? []);
      const submission = { spec, blobs: goal.blobs };
      const { swarm, key } = await client
        .call("run", { id, name: options.name, submission, holder, caller: options.caller })
        .catch(async (error) => {
          // With no answer, the swarm may exist after all.
          if (hasCode(error, "conflict") || hasCode(error, "bad_input")) await client.unsend(keyFor(id));
          throw error;
        });
      return new Run(client, swarm, spec, key, crew, 0);
    } catch (error) {
      await crew?.stop();
      if (!open) await joining.then((client) => client.close()).catch(() => {});
      throw error;
    }
  }

  /** Goes on with a swarm, or with one clone and those below it. If another command runs it, this one only follows. */
  static async resume(client: Client, target: Target, options: ResumeOptions = {}): Promise<Run> {
    const sinceMs = Date.now();
    const { swarm, key, clone } = await client.call("find", target);
    const state = await client.state(key);
    const changes = changesFor(client.context, state, clone, options);
    // Nobody follows it, and so nobody would see it pause again at once.
    const isUnchanged = options.detach && !changes.model && !changes.revision && !changes.failed;
    const why = isUnchanged && whyStillPaused(state, clone, changes.limits);
    if (why) throw new RoslinError("conflict", why);
    const crew = await takeOver(client, state, changes, options.detach, (holder) =>
      client.call("resume", {
        id: randomUUID(),
        swarm,
        clone: clone ?? undefined,
        holder,
        caller: options.caller,
        ...changes,
      }),
    );
    return new Run(client, swarm, state.spec, key, crew, sinceMs, crew ? null : clone);
  }

  /** Starts a holder for a local swarm that has been given work, and that nothing runs. */
  static async wake(client: Client, swarm: string): Promise<void> {
    const { key } = await client.call("find", { swarm });
    const crew = await takeOver(client, await client.state(key), {}, true, async (holder) =>
      holder === undefined ? { holder: null } : client.call("wake", { swarm, holder }),
    );
    await crew?.stay?.(key);
  }

  static async follow(client: Client, target: Target): Promise<Run> {
    const sinceMs = Date.now();
    const { swarm, key, clone } = await client.call("find", target);
    return new Run(client, swarm, (await client.state(key)).spec, key, null, sinceMs, clone);
  }

  /** Whether the swarm runs on this command's own pair. */
  get holds(): boolean {
    return this.crew !== null;
  }

  /** Passes on each log line until the swarm has ended or paused, and returns how it then stands. */
  async watch({ onLine, onState, isAttended, beforeLeaving, signal }: Watcher): Promise<SwarmView> {
    const { client, clone, swarm: name } = this;
    const leaving = new AbortController();
    const leave = () => leaving.abort();
    if (signal?.aborted) leave();
    signal?.addEventListener("abort", leave);
    let patience: NodeJS.Timeout | undefined;
    const giveUp = async () => {
      const timer = patience;
      await beforeLeaving?.();
      if (this.holds) await client.call("pauseIfStalled", { swarm: name }).catch(leave);
      else if (timer === patience && (await client.state(this.key).catch(() => null))?.stalled !== false) leave();
    };
    const isOver = (swarm: SwarmState) => {
      onState?.(swarm);
      const waitMs = swarm.stalled && !isAttended ? swarm.limits.answerTimeMs : null;
      if (waitMs === null) clearTimeout(patience);
      patience = waitMs === null ? undefined : (patience ?? setTimeout(giveUp, Math.min(waitMs, MAX_TIMER_MS)));
      return isAtRest(swarm, clone);
    };
    const onNew = (line: LogLine) => line.time >= this.sinceMs && onLine?.(line);
    const swarm = await client
      .relay(onLine ? client.log(name, clone) : null, this.key, isOver, onNew, leaving.signal)
      .finally(() => clearTimeout(patience));
    if (summarize(swarm).kept) await this.detach();
    return viewSwarm(swarm, Date.now());
  }

  /** Leaves the swarm to its holder, if it was started with one. */
  async detach(): Promise<void> {
    if (!this.crew?.stay) return;
    await this.crew.stay(this.key);
    this.crew = null;
  }

  /** Stops this command's pair, which pauses the swarm if it is still running. The client stays open. */
  async release(): Promise<void> {
    await this.crew?.stop();
    this.crew = null;
  }
}

/** Offers the supervisor a pair for a local swarm that has work. Null if it has none, or if another pair runs it. */
async function takeOver(
  client: Client,
  state: SwarmState,
  changes: ResumeChanges,
  detach: boolean | undefined,
  offer: (holder: string | undefined) => Promise<{ holder: string | null }>,
): Promise<Crew | null> {
  const hasWork = state.unfinished > 0 || changes.failed || changes.revision;
  const needsPair = client.isLocal && state.local && hasWork;
  if (needsPair && isHub(client.context.home)) {
    const why = "would run with all of this machine's keys and files, where the cluster could reach it";
    throw new RoslinError(
      "conflict",
      `${state.name} is this machine's own, and ${why}. Stop \`roslin up --listen\` first.`,
    );
  }
  const crew = needsPair ? crewFor(client.context, state.spec, detach) : null;
  let isTaken = false;
  try {
    // A swarm that is being run has been prepared for, with keys that this command need not have.
    if (crew && (state.holder === null || state.pause)) await prepareRemainder(crew, state, changes);
    const offered = await crew?.serve(client.connection);
    isTaken = (await offer(offered)).holder === offered;
    return isTaken ? crew : null;
  } finally {
    if (!isTaken) await crew?.stop();
  }
}

function crewFor(context: Context, { clones }: SwarmSpec, detach = false): Crew {
  return detach || clones.some(({ sandbox }) => sandbox.keep) ? startHolder(context) : new Pair(context);
}
