import { resolve } from "node:path";
import type { Context, Session } from "@roslin/daemon";
import type { Goal } from "@roslin/goal-file";
import type { Connection, NodeView, ScheduleView, SwarmSummary, Target } from "@roslin/protocol";
import type { ChatOptions } from "./api/chat.ts";
import type { GoalInput } from "./api/definition.ts";
import type { MemoryNamespace } from "./api/memory.ts";
import type { LoadOptions, OpenOptions, StartOptions } from "./api/options.ts";
import type { JoinOptions, Pruned, PruneOptions, Roslin, ScheduleOptions, Service, Settings } from "./api/roslin.ts";
import type { Ending, Saved } from "./api/swarm.ts";
import { Chat } from "./chat/chat.ts";
import { startOrReopenChat } from "./chat/open.ts";
import { ConfinedClient } from "./confined/client.ts";
import { Policy } from "./confined/policy.ts";
import { diagnose } from "./doctor.ts";
import { checkExport, type Export, isExport } from "./export/format.ts";
import { importSwarm } from "./export/import.ts";
import { Functions } from "./functions/functions.ts";
import { readInput } from "./goals/input.ts";
import { loadExport, loadGoalFile, writeStarter } from "./goals/load.ts";
import { namesAtStart } from "./goals/names.ts";
import { toOverrides } from "./goals/overrides.ts";
import { joinCluster, readNodePolicy } from "./join.ts";
import { foldLedger } from "./ledger.ts";
import { Memories } from "./memories.ts";
import { RunOwner } from "./run/owner.ts";
import type { Run } from "./run/run.ts";
import { startSwarm } from "./run/start.ts";
import { startExport } from "./run/start-export.ts";
import { addSchedule, removeSchedule } from "./schedules/add.ts";
import { SharedSession } from "./shared-session.ts";
import { diskUse } from "./storage/disk-use.ts";
import { prune } from "./storage/prune.ts";
import { sweepHome } from "./storage/sweep.ts";
import { SwarmHandle } from "./swarm.ts";

/** The dashboard package is built on the client, so whoever makes a client hands it in. */
export interface Dashboard {
  serveDashboard(client: Client, port: number | undefined): Promise<Service>;
  writeReport(client: Client, swarm: string, file: string | undefined): Promise<string>;
}

/**
 * The one way in to Roslin, for programs, the CLI and the dashboard. `Roslin` is the published part, and documents
 * those methods. With `staysOpen`, the session lasts from its first use until `close`.
 */
export class Client implements Roslin {
  private readonly shared: SharedSession;

  constructor(
    settings: Settings,
    private readonly ui: Dashboard,
    staysOpen = false,
  ) {
    this.shared = new SharedSession(settings, staysOpen);
  }

  get context(): Context {
    return this.shared.context;
  }

  connection(): Promise<Connection> {
    return this.shared.use(({ connection }) => connection);
  }

  async run<Data = unknown>(goal: GoalInput<Data>, options?: StartOptions): Promise<Ending<Data>> {
    return (await this.start(goal, options)).wait();
  }

  async start<Data = unknown>(goal: GoalInput<Data>, options: StartOptions = {}): Promise<SwarmHandle<Data>> {
    const owner = new RunOwner(this.shared, new Functions());
    const found = readInput(this.context, goal, options, owner.functions);
    const swarm = await owner.begin((caller) => this.launch(found, options, caller), options.detach);
    return this.handle(owner, { swarm });
  }

  /** Like `start`, for a caller that finishes or detaches the run itself. */
  async startRun(goal: GoalInput, options: StartOptions): Promise<Run> {
    return this.launch(readInput(this.context, goal, options, new Functions()), options);
  }

  open<Data = unknown>(target: string | Target, { tools, schemas }: OpenOptions = {}): SwarmHandle<Data> {
    const owner = new RunOwner(this.shared, new Functions(tools, schemas));
    return this.handle(owner, typeof target === "string" ? parseTarget(target) : target);
  }

  async load<Data = unknown>(saved: Saved | string, options: LoadOptions = {}): Promise<SwarmHandle<Data>> {
    const checked = typeof saved === "string" ? loadExport(this.context, saved) : checkExport(saved, "That value");
    const { swarm } = await this.shared.use((session) => importSwarm(session, checked, options));
    return this.open(swarm, options);
  }

  async chat(options: ChatOptions = {}): Promise<Chat> {
    const run = await startOrReopenChat(this.shared, options);
    return this.shared.use((session) => new Chat(this.shared, session, run, this.open(run.swarm)));
  }

  init(file = "goal.yaml"): void {
    writeStarter(this.context, file);
  }

  validate(goal: GoalInput, options: StartOptions = {}): { clones: string[]; warnings: string[] } {
    const found = readInput(this.context, goal, options, new Functions());
    const { spec, warnings } = isExport(found) ? { ...foldLedger(found.ledger), warnings: [] } : found;
    return { clones: namesAtStart(spec), warnings };
  }

  /** Like `validate`, but only for a goal file, and with the whole spec. */
  readGoalFile(file: string, options: StartOptions): Goal {
    return loadGoalFile(this.context, file, toOverrides(this.context, options));
  }

  list(): Promise<SwarmSummary[]> {
    return this.shared.use((session) => session.list());
  }

  /** The bytes that each swarm takes, or only this one, by name. A swarm that could not be measured is left out. */
  diskUse(swarm?: string): Promise<Map<string, number>> {
    return this.shared.use((session) => sweepHome(session).then(() => diskUse(session, swarm)));
  }

  prune(options: PruneOptions): Promise<Pruned> {
    return this.shared.use((session) => prune(session, options));
  }

  schedule(file: string, options: ScheduleOptions): Promise<ScheduleView> {
    return addSchedule(this.shared, file, options);
  }

  schedules(): Promise<ScheduleView[]> {
    return this.shared.use((session) => session.call("schedules", null));
  }

  unschedule(name: string): Promise<void> {
    return this.shared.use((session) => removeSchedule(session, name));
  }

  nodes(): Promise<NodeView[]> {
    return this.shared.use((session) => session.nodes());
  }

  doctor() {
    return diagnose(this.context);
  }

  /** Works with the memories that can be named from the project of `folder`, which defaults to `cwd`. */
  withMemories<T>(folder: string | undefined, work: (memories: Memories) => Promise<T>): Promise<T> {
    return this.shared.use((session) => work(new Memories(session, folder)));
  }

  namespaces({ all, project }: { all?: boolean; project?: string } = {}) {
    return this.withMemories(project, (memories) => memories.namespaces(all));
  }

  memory(name: string, { project }: { project?: string } = {}): MemoryNamespace {
    const use = <T>(work: (memories: Memories) => Promise<T>) => this.withMemories(project, work);
    return {
      list: () => use((memories) => memories.list(name)),
      search: (query, { limit = 10, embeddings } = {}) =>
        use((memories) => memories.search(name, query, limit, embeddings)),
      add: (what, { embeddings } = {}) =>
        use((memories) => memories.add(name, typeof what === "string" ? { text: what } : what, embeddings)),
      forget: (id) => use((memories) => memories.forget(name, id)),
      clear: () => use((memories) => memories.clear(name)),
      copy: ({ from } = {}) => use((memories) => memories.copy(name, from)),
    };
  }

  dashboard({ port }: { port?: number } = {}): Promise<Service> {
    return this.keepOpenFor(() => this.ui.serveDashboard(this, port));
  }

  async join(options: JoinOptions = {}) {
    const policy = readNodePolicy(this.context.env, options);
    return this.keepOpenFor((session) => joinCluster(session, policy, options, (swarm) => this.open(swarm).report()));
  }

  /** A client for another agent, which works as if it had been started in `folder`. It stays open until it is closed. */
  confine({ folder = ".", accept = [] }: { folder?: string; accept?: string[] }): ConfinedClient {
    const { cwd = process.cwd(), envFile, ...rest } = this.shared.settings;
    const settings = { ...rest, cwd: resolve(cwd, folder), envFile: envFile && resolve(cwd, envFile) };
    const own = new Client(settings, this.ui, true);
    return new ConfinedClient(own.shared, new Policy(accept), (target) => own.open(target));
  }

  close(): Promise<void> {
    return this.shared.close();
  }

  private launch(found: Goal | Export, options: StartOptions, caller?: string): Promise<Run> {
    const { shared } = this;
    return isExport(found)
      ? startExport(shared, found, options)
      : startSwarm(shared, found, { name: options.name, caller });
  }

  private handle<Data>(owner: RunOwner, target: Target): SwarmHandle<Data> {
    const writeReport = (swarm: string, file: string | undefined) => this.ui.writeReport(this, swarm, file);
    return new SwarmHandle({ shared: this.shared, owner, writeReport }, target);
  }

  /** Keeps the session open until the service is closed. */
  private keepOpenFor<T extends Service>(open: (session: Session) => Promise<T>): Promise<T> {
    return this.shared.use(async (session) => {
      const service = await open(session);
      const release = this.shared.retain();
      return { ...service, close: () => service.close().finally(release) };
    });
  }
}

/** Reads `SWARM` or `SWARM/CLONE`. A clone may be named by its item, which may hold slashes of its own. */
export function parseTarget(text: string): Target {
  const [swarm = "", ...rest] = text.split("/");
  return rest.join("") === "" ? { swarm } : { swarm, clone: rest.join("/") };
}
