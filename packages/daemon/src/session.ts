import { setMaxListeners } from "node:events";
import { RoslinError, unlessAborted } from "@roslin/base";
import { Bus, type LogReader } from "@roslin/bus";
import type {
  Caller,
  Connection,
  LogLine,
  NodeView,
  ScheduleCalls,
  SwarmSummary,
  SwarmView,
  Target,
  UserCalls,
} from "@roslin/protocol";
import { applyToLedger, narrowView, type SwarmState, viewSwarm } from "@roslin/state";
import { watchDisk } from "@roslin/system";
import { connectionIn } from "./cluster/connection.ts";
import type { Context } from "./context.ts";
import { joinDaemon } from "./home/join.ts";
import { throughOutages } from "./outages.ts";

const READ_ONLY_CALLS = ["list", "find", "nodes"];

/**
 * An open connection to a broker and its supervisor: the cluster that the environment names, or else the home's own,
 * whose daemon keeps running for as long as any session is open.
 */
export class Session {
  private readonly closing = new AbortController();
  /** The home's broker stops when its disk is full, and then no answer is worth waiting for. */
  private readonly diskFull: AbortSignal;

  private constructor(
    readonly context: Context,
    readonly connection: Connection,
    readonly bus: Bus,
    private readonly daemon: { leave(): Promise<void> } | null,
  ) {
    this.diskFull = daemon ? watchDisk(context.home, this.closing.signal) : new AbortController().signal;
    setMaxListeners(0, this.diskFull);
  }

  static async connect(context: Context): Promise<Session> {
    const daemon = context.env.ROSLIN_NATS_URL ? null : await joinDaemon(context);
    try {
      const connection = daemon ? { url: daemon.brokerUrl } : await connectionIn(context);
      return new Session(context, connection, await Bus.connect(connection, "roslin client"), daemon);
    } catch (error) {
      await daemon?.leave();
      throw error;
    }
  }

  /** Whether the broker is the home's own. */
  get isLocal(): boolean {
    return this.daemon !== null;
  }

  /** Calls the supervisor. */
  readonly call = (async (method, request) => {
    if (!READ_ONLY_CALLS.includes(method)) this.requireWriter();
    return this.unlessFull(this.bus.supervisor()(method, request as never));
  }) as Caller<UserCalls & ScheduleCalls>;

  /** The broker would ignore a watcher's request in silence. This says why instead. */
  requireWriter(): void {
    if (this.connection.isWatcher)
      throw new RoslinError("setup", "The credentials in ROSLIN_NATS_URL are a watcher's, which can only look.");
  }

  list(): Promise<SwarmSummary[]> {
    return this.call("list", null);
  }

  nodes(retryForMs?: number): Promise<NodeView[]> {
    return this.bus.supervisor(retryForMs)("nodes", null);
  }

  /** The swarm and the clone that a user's words name, with the swarm's present state. */
  async find(target: Target): Promise<{ swarm: string; key: string; clone: string | null; state: SwarmState }> {
    const found = await this.call("find", target);
    return { ...found, state: await this.state(found.key) };
  }

  async status(target: Target): Promise<SwarmView> {
    const { state, clone } = await this.find(target);
    return narrowView(viewSwarm(state, Date.now()), clone);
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

  /** Resolves when a swarm is at rest. It reads only the end of the ledger, whose beginning holds every clone's spec. */
  rested(key: string): Promise<void> {
    const follow = async () => {
      const ledger = this.bus.ledger(key);
      const last = await ledger.last();
      if (!last) throw new RoslinError("not_found", "That swarm has been removed.");
      if (last.type === "rested") return;
      for await (const { type } of ledger.read(new AbortController().signal)) if (type === "rested") return;
    };
    return this.unlessFull(follow());
  }

  /** Passes on each line of `log` until the swarm `isOver` or `signal` aborts, and then the lines that are left. */
  async follow(
    log: LogReader | null,
    key: string,
    isOver: (swarm: SwarmState) => boolean,
    onLine: (line: LogLine) => void,
    signal?: AbortSignal,
  ): Promise<SwarmState> {
    const over = new AbortController();
    const readLog = async () => {
      for await (const line of log?.read(over.signal) ?? []) onLine(line);
    };
    const readLedger = () => this.stateWhen(key, isOver, signal);
    // A cluster's swarm outlives any outage, and so does the command that follows it.
    const warn = () => this.context.progress("The cluster does not answer. The swarm is followed again when it does.");
    const following = this.isLocal ? readLedger() : throughOutages(readLedger, signal, warn);
    const [swarm] = await Promise.all([following.finally(() => over.abort()), throughOutages(readLog, over.signal)]);
    return swarm;
  }

  async close(): Promise<void> {
    this.closing.abort();
    await this.bus.close();
    await this.daemon?.leave();
  }

  private async unlessFull<T>(work: Promise<T>): Promise<T> {
    const result = await unlessAborted(work, this.diskFull);
    this.diskFull.throwIfAborted();
    return result as T;
  }
}
