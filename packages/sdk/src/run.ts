import { randomUUID } from "node:crypto";
import { chooseModel } from "@roslin/goal-file";
import {
  cloneOf,
  type LogLine,
  type ResumeChanges,
  type Submission,
  type SwarmSpec,
  type SwarmState,
  type SwarmView,
  summarize,
  switchModel,
  type Target,
  viewSwarm,
} from "@roslin/protocol";
import { Client } from "./client.ts";
import type { Context } from "./context.ts";
import { startHolder } from "./holder/holder.ts";
import { type Crew, Pair } from "./pair.ts";

export interface ResumeOptions extends Omit<ResumeChanges, "model"> {
  /** As for `run`: PROVIDER/ID, or a profile of the swarm's goal. */
  model?: string;
  baseUrl?: string;
  detach?: boolean;
}

/** One command's part in a swarm: running it with a pair of its own, or only following it. */
export class Run {
  private constructor(
    readonly client: Client,
    readonly swarm: string,
    readonly spec: SwarmSpec,
    private readonly key: string,
    private crew: Crew | null,
    /** What was logged before this is an earlier command's to show. */
    private readonly sinceMs: number,
    /** The one clone that is followed, or null for all. */
    readonly clone: string | null = null,
  ) {}

  /** Nothing is stored until the goal's models and sandboxes are known to be there. */
  static async start(
    context: Context,
    goal: Submission,
    options: { name?: string; detach?: boolean } = {},
  ): Promise<Run> {
    const crew = context.env.ROSLIN_NATS_URL ? null : crewFor(context, goal.spec, options.detach);
    const joining = Client.connect(context);
    try {
      const hidden = context.envFile === null ? [] : [context.envFile];
      const located = {
        ...goal.spec,
        workspace: { ...goal.spec.workspace, machine: context.home.machineId(), hidden },
      };
      const [client, spec] = await Promise.all([joining, crew?.prepare(located) ?? located]);
      const holder = await crew?.serve(client.connection);
      const submission = { spec, blobs: goal.blobs };
      const { swarm, key } = await client.call("run", { id: randomUUID(), name: options.name, submission, holder });
      return new Run(client, swarm, spec, key, crew, 0);
    } catch (error) {
      await crew?.stop();
      await joining.then((client) => client.close()).catch(() => {});
      throw error;
    }
  }

  /** Goes on with a swarm. If another command already runs it, this one only follows. */
  static async resume(
    client: Client,
    target: Target,
    { detach, model: named, baseUrl, ...changes }: ResumeOptions = {},
  ): Promise<Run> {
    const sinceMs = Date.now();
    const { swarm, key, clone } = await client.call("find", target);
    const state = await client.stateWhen(key, () => true);
    const { cwd, env } = client.context;
    const current = (clone === null ? null : cloneOf(state, clone).spec.model) ?? state.spec.model ?? undefined;
    const chosen =
      (named || baseUrl) &&
      chooseModel({ model: named, baseUrl }, current, state.spec.models, { folder: cwd, cwd, env });
    const options = { ...changes, model: chosen || undefined };
    if (chosen) switchModel(state, clone, chosen);
    const needsCrew = client.isLocal && (state.unfinished > 0 || options.failed);
    const crew = needsCrew ? crewFor(client.context, state.spec, detach) : null;
    try {
      // A swarm that is being run has been prepared for, with keys that this command need not have.
      if (state.holder === null || state.pause) await crew?.prepare(remainderOf(state, options));
      const offered = await crew?.serve(client.connection);
      const { holder } = await client.call("resume", {
        id: randomUUID(),
        swarm,
        clone: clone ?? undefined,
        holder: offered,
        ...options,
      });
      if (holder === offered) return new Run(client, swarm, state.spec, key, crew, sinceMs);
    } catch (error) {
      await crew?.stop();
      throw error;
    }
    await crew?.stop();
    return new Run(client, swarm, state.spec, key, null, sinceMs);
  }

  static async follow(client: Client, target: Target): Promise<Run> {
    const sinceMs = Date.now();
    const { swarm, key, clone } = await client.call("find", target);
    const { spec } = await client.stateWhen(key, () => true);
    return new Run(client, swarm, spec, key, null, sinceMs, clone);
  }

  /** Passes on each log line until the swarm has ended or paused, or `signal` aborts, and returns how it then stands. */
  async watch(onLine: (line: LogLine) => void, signal?: AbortSignal): Promise<SwarmView> {
    const { client, clone } = this;
    const onNew = (line: LogLine) => line.time >= this.sinceMs && onLine(line);
    const swarm = await client.relay(client.log(this.swarm, clone), this.key, clone, onNew, signal);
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

/** Stores an instruction. If that gives work to a local swarm which nothing runs, a holder is started for it. */
export async function tell(
  client: Client,
  target: Target,
  text: string,
): Promise<{ swarm: string; clones: string[]; woke: boolean }> {
  const { swarm, clones, needsHolder } = await client.call("tell", { id: randomUUID(), ...target, text });
  const woke = needsHolder && client.isLocal;
  if (woke) await (await Run.resume(client, { swarm }, { detach: true })).detach();
  return { swarm, clones, woke };
}

function crewFor(context: Context, { clones }: SwarmSpec, detach = false): Crew {
  return detach || clones.some(({ sandbox }) => sandbox.keep) ? startHolder(context) : new Pair(context);
}

/** The spec of what is left to do, so that a finished clone's model or sandbox is not asked for. */
function remainderOf(state: SwarmState, { failed, limits }: ResumeChanges): SwarmSpec {
  const isLeft = ({ status }: { status: string }) => failed && status !== "succeeded";
  const clones = [...state.clones.values()]
    .filter(({ outcome }) => !outcome || isLeft(outcome))
    .map(({ spec }) => spec);
  return { ...state.spec, limits: { ...state.limits, ...limits }, clones };
}
