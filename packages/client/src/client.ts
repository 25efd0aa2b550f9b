import { randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import { rmSync } from "node:fs";
import { hasCode, RoslinError, unlessAborted } from "@roslin/base";
import { Bus, type Feed, type LogReader } from "@roslin/bus";
import type {
  Caller,
  Connection,
  LogLine,
  NodeView,
  RecordedFrame,
  RunnerControl,
  SwarmSummary,
  SwarmView,
  Target,
  UserCalls,
  ViewerCalls,
} from "@roslin/protocol";
import {
  applyToLedger,
  type CloneState,
  cloneOf,
  narrowView,
  type SwarmState,
  summarize,
  viewSwarm,
} from "@roslin/state";
import { plainEnvironment, startService, watchDisk } from "@roslin/system";
import { Store } from "@roslin/workspace";
import type { Context } from "./context.ts";
import { Pulls } from "./files/pulls.ts";
import { joinStack, type Stack } from "./keeper/join.ts";
import { throughOutages } from "./outages.ts";

/** Reads `SWARM` or `SWARM/CLONE`. A clone may be named by its item, which may hold slashes of its own. */
export function parseTarget(text: string): Target {
  const [swarm = "", ...rest] = text.split("/");
  return rest.join("") === "" ? { swarm } : { swarm, clone: rest.join("/") };
}

/** Whether nothing more will come of a swarm, or of one clone of it, until a person acts. */
export function isAtRest(swarm: SwarmState, clone: string | null): boolean {
  const one = swarm.clones.get(clone ?? "");
  return swarm.rested || Boolean(one?.outcome) || (one?.held === true && !one.placement);
}

/** A connection to a stack. While one is open, a local stack stays up. */
export class Client {
  private readonly closing = new AbortController();
  /** A local broker stops when its disk is full, and then no answer is worth waiting for. */
  private readonly diskFull: AbortSignal;

  private constructor(
    readonly context: Context,
    private readonly stack: Stack,
    readonly bus: Bus,
  ) {
    this.diskFull = stack.isLocal ? watchDisk(context.home, this.closing.signal) : new AbortController().signal;
    setMaxListeners(0, this.diskFull);
  }

  readonly call = (async (method, request) => {
    if (!["list", "find", "nodes"].includes(method)) this.requireWriter();
    return this.unlessFull(this.bus.supervisor()(method, request as never));
  }) as Caller<UserCalls>;

  static async connect(context: Context): Promise<Client> {
    const stack = await joinStack(context);
    try {
      return new Client(context, stack, await Bus.connect(stack.connection, "roslin client"));
    } catch (error) {
      await stack.leave();
      throw error;
    }
  }

  get connection(): Connection {
    return this.stack.connection;
  }

  get isLocal(): boolean {
    return this.stack.isLocal;
  }

  get shelves(): Bus["memories"] {
    this.requireWriter();
    return this.bus.memories;
  }

  get leases(): Bus["leases"] {
    return this.bus.leases;
  }

  /** The broker would only ignore the request. This says why. */
  requireWriter(): void {
    if (this.connection.isWatcher)
      throw new RoslinError("setup", "The credentials in ROSLIN_NATS_URL are a watcher's, which can only look.");
  }

  nodes(patienceMs?: number): Promise<NodeView[]> {
    return this.bus.supervisor(patienceMs)("nodes", null);
  }

  store(key: string): Store {
    return new Store(this.context.home.storeOf(key), this.context.env, this.bus.blobs.of(key));
  }

  ledger(key: string): ReturnType<Bus["ledger"]> {
    return this.bus.ledger(key);
  }

  /** What a clone's terminals showed, or with null those of all. */
  recording(key: string, clone: string | null): Feed<RecordedFrame> {
    return this.bus.recording(key, clone);
  }

  listen(...what: Parameters<Bus["listen"]>): void {
    this.bus.listen(...what);
  }

  journal(key: string, clone: string): ReturnType<Bus["journal"]> {
    return this.bus.journal(key, clone);
  }

  list(): Promise<SwarmSummary[]> {
    return this.call("list", null);
  }

  async status(target: Target): Promise<SwarmView> {
    const { key, clone } = await this.call("find", target);
    return narrowView(viewSwarm(await this.state(key), Date.now()), clone);
  }

  state(key: string): Promise<SwarmState> {
    return this.stateWhen(key, () => true);
  }

  /** A swarm's state, folded from its ledger, as soon as `isReady` holds of it or `signal` aborts. */
  stateWhen(
    key: string,
    isReady: (swarm: SwarmState) => boolean,
    signal = new AbortController().signal,
  ): Promise<SwarmState> {
    const fold = async () => {
      const ledger = this.bus.ledger(key);
      let swarm: SwarmState | null = null;
      for await (const record of ledger.read()) swarm = applyToLedger(swarm, record);
      if (!swarm) throw new RoslinError("not_found", "That swarm has been removed.");
      if (isReady(swarm)) return swarm;
      for await (const record of ledger.read(signal)) if (isReady(applyToLedger(swarm, record))) break;
      return swarm;
    };
    return this.unlessFull(fold());
  }

  /** A clone's log, or with null the whole swarm's. */
  log(swarm: string, clone: string | null): LogReader {
    return this.bus.log(swarm, clone);
  }

  viewer(runner: string): Caller<ViewerCalls> {
    return this.bus.runner(runner, 0) as Caller<ViewerCalls>;
  }

  /** Passes on each line of `log` until the swarm `isOver` or `signal` aborts, and then the lines that are left. */
  async relay(
    log: LogReader | null,
    key: string,
    isOver: (swarm: SwarmState) => boolean,
    onLine: (line: LogLine) => void,
    signal?: AbortSignal,
  ) {
    const over = new AbortController();
    const passOn = async () => {
      for await (const line of log?.read(over.signal) ?? []) onLine(line);
    };
    const follow = () => this.stateWhen(key, isOver, signal);
    // A cluster's swarm outlives any outage, and so does the command that follows it.
    const warn = () => this.context.progress("The cluster does not answer. The swarm is followed again when it does.");
    const following = this.isLocal ? follow() : throughOutages(follow, signal, warn);
    const [swarm] = await Promise.all([following.finally(() => over.abort()), throughOutages(passOn, over.signal)]);
    return swarm;
  }

  /** Resolves when the processes of the swarm, or of the clone and those below it, have gone. */
  async pause(target: Target, reason: string): Promise<{ swarm: string; clones: string[] }> {
    const { key, swarm, clone } = await this.call("find", target);
    const paused = await this.call("pause", { id: randomUUID(), swarm, clone: clone ?? undefined, reason });
    const isPutAway = ({ held, placement, sandbox }: CloneState) =>
      !held || (!placement && sandbox.state !== "open" && sandbox.state !== "idle");
    await this.stateWhen(key, (state) =>
      clone === null ? state.rested || !state.pause : paused.clones.every((name) => isPutAway(cloneOf(state, name))),
    );
    return paused;
  }

  /** Resolves when the clones' processes and sandboxes have gone. */
  async stop(target: Target): Promise<{ swarm: string; clones: string[] }> {
    const { key, swarm, clone } = await this.call("find", target);
    const stopped = await this.call("stop", { id: randomUUID(), swarm, clone: clone ?? undefined });
    const isGone = (state: SwarmState) => {
      const { placement, sandbox } = state.clones.get(clone ?? "") ?? {};
      return state.rested || (placement === null && sandbox?.state === "none");
    };
    await this.stateWhen(key, isGone);
    if (clone === null && this.isLocal) await this.discardSandboxes(key, false);
    return stopped;
  }

  /** Deletes all that is stored of a swarm, except its workspace. */
  async remove(name: string, isForced = false): Promise<string> {
    const { key, swarm } = await this.call("find", { swarm: name });
    const state = await this.readable(key);
    if (state?.rested && !isForced && new Pulls(this.context.home, key).areOwed(state)) {
      const fix = `Run \`roslin pull ${swarm}\` first, or add --force.`;
      throw new RoslinError("conflict", `${swarm} has results that have not been pulled to this machine. ${fix}`);
    }
    if (state?.rested && summarize(state).kept) await this.stop({ swarm });
    await this.call("remove", { swarm });
    await this.discardSandboxes(key, true);
    const { home } = this.context;
    for (const path of [home.logsOf(swarm), home.reportOf(swarm), home.storeOf(key), home.grantOf(key)])
      rmSync(path, { recursive: true, force: true });
    return swarm;
  }

  /** Null for a swarm whose ledger is damaged. */
  readable(key: string): Promise<SwarmState | null> {
    return this.state(key).catch((error) => (hasCode(error, "corrupt") ? null : Promise.reject(error)));
  }

  /** Deletes what was sent ahead for a swarm that did not come to be. */
  async unsend(key: string): Promise<void> {
    const { home } = this.context;
    for (const path of [home.storeOf(key), home.grantOf(key)]) rmSync(path, { recursive: true, force: true });
    await this.bus.removeKey(key);
  }

  async close(): Promise<void> {
    this.closing.abort();
    await this.bus.close();
    await this.stack.leave();
  }

  private async unlessFull<T>(work: Promise<T>): Promise<T> {
    const { diskFull } = this;
    const result = await unlessAborted(work, diskFull);
    diskFull.throwIfAborted();
    return result as T;
  }

  /** A paused swarm has no runner to delete its saved containers, so one is started just for that. */
  private async discardSandboxes(key: string, withFolders: boolean): Promise<void> {
    const { home, env } = this.context;
    const runner = startService<RunnerControl>("runner", home, plainEnvironment(env));
    await runner.call("discard", { key, withFolders }).finally(runner.stop);
  }
}
