import {
  Chat,
  type Client,
  chatGoal,
  checkExport,
  examine,
  foldLedger,
  importSwarm,
  isExport,
  loadExport,
  Member,
  Memories,
  openHub,
  parseTarget,
  Run,
  readTerms,
  refuseOverrides,
  toOverrides,
  usualAccept,
  writeStarter,
} from "@roslin/client";
import { serveDashboard } from "@roslin/dashboard";
import type { NodeView, SwarmSummary } from "@roslin/protocol";
import { ChatHandle } from "./conversation.ts";
import type { GoalInput } from "./definition.ts";
import { Functions } from "./functions.ts";
import { readInput } from "./goal.ts";
import { Session } from "./session.ts";
import { Shifts } from "./shift.ts";
import { cannotDetach, SwarmHandle } from "./swarm.ts";
import type {
  ChatOptions,
  Conversation,
  Ending,
  JoinOptions,
  LoadOptions,
  MemoryNamespace,
  OpenOptions,
  Saved,
  Service,
  Settings,
  StartOptions,
  Swarm,
} from "./types.ts";

/** One home, or the cluster that the environment names. Making one starts nothing, and it need not be closed. */
export class Roslin {
  private readonly session: Session;

  constructor(settings: Settings = {}) {
    this.session = new Session(settings);
  }

  /** Runs a goal until it ends or pauses. */
  async run<Data = unknown>(goal: GoalInput<Data>, options?: StartOptions): Promise<Ending<Data>> {
    return (await this.start(goal, options)).wait();
  }

  /** Resolves when the swarm is under way. It keeps this process alive until it ends or pauses, and pauses if that exits. */
  async start<Data = unknown>(goal: GoalInput<Data>, options: StartOptions = {}): Promise<Swarm<Data>> {
    const { session } = this;
    const { name, detach, model, baseUrl, limits, debug } = options;
    const functions = new Functions();
    const found = readInput(session.context, goal, options, functions);
    if (isExport(found)) {
      refuseOverrides(options);
      return (await this.load<Data>(found, options)).resume({ detach, model, baseUrl, limits, debug });
    }
    if (detach && functions.isUsed) throw cannotDetach();
    for (const warning of found.warnings) session.warn(warning);
    const shifts = new Shifts(session, functions);
    const swarm = await shifts.begin(
      (client, caller) => Run.start(session.context, found, { name, detach, caller }, client),
      detach,
    );
    return new SwarmHandle(session, shifts, { swarm });
  }

  /** SWARM or SWARM/CLONE. It is not looked for until it is used. */
  open<Data = unknown>(target: string, { tools, schemas }: OpenOptions = {}): Swarm<Data> {
    return new SwarmHandle(this.session, new Shifts(this.session, new Functions(tools, schemas)), parseTarget(target));
  }

  /** Stores what `save` gave, or the file that it wrote. The swarm is then paused, unless it had ended. */
  async load<Data = unknown>(saved: Saved | string, options: LoadOptions = {}): Promise<Swarm<Data>> {
    const { session } = this;
    const checked = typeof saved === "string" ? loadExport(session.context, saved) : checkExport(saved, "That value");
    const { swarm } = await session.use((client) => importSwarm(client, checked, options));
    return this.open(swarm, options);
  }

  /** Reopens the chat of that name, or else the last in its workspace, or starts one. It keeps this process alive until it is closed. */
  async chat({ name, file, new: isNew, ...options }: ChatOptions = {}): Promise<Conversation> {
    const { context, warn } = this.session;
    const flags = toOverrides(context, options);
    const goal = chatGoal(context, file, flags);
    for (const warning of goal.warnings) warn(warning);
    const { client, release } = await this.session.hold();
    try {
      const found = isNew ? null : await Chat.find(client, goal, name);
      const chat = await (found === null ? Chat.start(client, goal, name) : Chat.reopen(client, found, file, flags));
      return new ChatHandle(chat, this.open(chat.swarm), () => chat.close(warn).finally(release));
    } catch (error) {
      release();
      throw error;
    }
  }

  /** Writes a goal file to start from, and never over another. */
  init(file = "goal.yaml"): void {
    writeStarter(this.session.context, file);
  }

  /** Throws what `start` would for a fault in the goal, and starts nothing. */
  validate(goal: GoalInput, options: StartOptions = {}): { clones: string[]; warnings: string[] } {
    const found = readInput(this.session.context, goal, options, new Functions());
    const { spec, warnings } = isExport(found) ? { ...foldLedger(found.ledger), warnings: [] } : found;
    return { clones: spec.clones.map(({ name }) => name), warnings };
  }

  /** Newest first. */
  list(): Promise<SwarmSummary[]> {
    return this.session.use((client) => client.list());
  }

  nodes(): Promise<NodeView[]> {
    return this.session.use((client) => client.nodes());
  }

  doctor(): Promise<{ name: string; status: "ok" | "absent" | "broken"; detail: string }[]> {
    return examine(this.session.context);
  }

  /** Those that can be named from this project, or with `all` those of every project. */
  namespaces({
    all,
    project,
  }: {
    all?: boolean;
    project?: string;
  } = {}): Promise<{ namespace: string; memories: number; project?: string | null }[]> {
    return this.session.use((client) => new Memories(client, project).namespaces(all));
  }

  /** `project` is a folder of the project whose namespace is meant. Default: `cwd`. */
  memory(name: string, { project }: { project?: string } = {}): MemoryNamespace {
    const use = <T>(work: (memories: Memories) => Promise<T>) =>
      this.session.use((client) => work(new Memories(client, project)));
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

  /** The link holds its token. */
  dashboard({ port }: { port?: number } = {}): Promise<Service> {
    return this.serve(async (client) => {
      const { url, close } = await serveDashboard(client, port);
      return { url, close: async () => close() };
    });
  }

  /** Lends this machine to the cluster, as `worker` and `up` do. The URL connects any NATS client. */
  join({ roles = ["worker", "runner"], name, listen, ...typed }: JoinOptions = {}): Promise<Service> {
    return this.serve(async (client) => {
      const terms = readTerms({ ...typed, accept: typed.accept ?? usualAccept(client.context.env, listen) });
      const hub = listen === undefined ? null : await openHub(client, listen);
      const member = await Member.join(client, roles, terms, name).catch(async (error) => {
        await hub?.close();
        throw error;
      });
      return { url: hub?.url ?? client.connection.url, close: () => member.stop().finally(hub?.close) };
    });
  }

  /** Resolves when an idle connection has closed, and a local stack that nobody else uses has stopped. */
  close(): Promise<void> {
    return this.session.close();
  }

  private async serve(open: (client: Client) => Promise<Service>): Promise<Service> {
    const { client, release } = await this.session.hold();
    const { url, close } = await open(client).catch((error) => {
      release();
      throw error;
    });
    return { url, close: () => close().finally(release) };
  }
}

export function run<Data = unknown>(goal: GoalInput<Data>, options?: StartOptions & Settings): Promise<Ending<Data>> {
  return new Roslin(options).run(goal, options);
}

export function start<Data = unknown>(goal: GoalInput<Data>, options?: StartOptions & Settings): Promise<Swarm<Data>> {
  return new Roslin(options).start(goal, options);
}

export function open<Data = unknown>(target: string, options?: OpenOptions & Settings): Swarm<Data> {
  return new Roslin(options).open(target, options);
}

export function load<Data = unknown>(saved: Saved | string, options?: LoadOptions & Settings): Promise<Swarm<Data>> {
  return new Roslin(options).load(saved, options);
}
