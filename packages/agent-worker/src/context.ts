import { Memo } from "@roslin/base";
import type { Bus } from "@roslin/bus";
import {
  type Assignment,
  type Caller,
  type CloneRef,
  completePrompts,
  type LogEntry,
  type Prompts,
  type SupervisorCalls,
} from "@roslin/protocol";
import { type Home, type Logger, shippedPrompts } from "@roslin/system";
import { CloneLogs } from "./clone-logs.ts";
import type { Endpoints } from "./endpoints.ts";
import { DrawReporter } from "./model/draw-reporter.ts";
import { SharedPrefixes } from "./model/shared-prefixes.ts";
import { ExtensionCache } from "./tools/extensions.ts";
import { NamespaceCache } from "./tools/namespaces.ts";

/** What the handlers of one incarnation's calls share. */
export interface CloneContext {
  worker: WorkerContext;
  assignment: Assignment;
  /** Names the incarnation in each call to the supervisor or the runner. */
  ref: CloneRef;
  log(entry: LogEntry): void;
}

/** What all the clones of one worker share. */
export class WorkerContext {
  readonly supervisor: Caller<SupervisorCalls>;
  readonly draws: DrawReporter;
  readonly logs: CloneLogs;
  readonly namespaces: NamespaceCache;
  readonly extensions: ExtensionCache;
  readonly prefixes = new SharedPrefixes();
  private readonly told = new Set<string>();
  private readonly texts = new Memo<string>();
  private readonly promptSets = new Memo<Prompts>();

  constructor(
    readonly name: string,
    readonly bus: Bus,
    readonly endpoints: Endpoints,
    readonly home: Home,
    log: Logger,
    /** After a freeze or an outage, this waits until the lease has been renewed or lost. */
    readonly holdsLease: () => Promise<boolean>,
  ) {
    this.supervisor = bus.supervisor();
    this.draws = new DrawReporter(this.supervisor);
    this.logs = new CloneLogs(bus, home, endpoints.redactor, log);
    this.namespaces = new NamespaceCache(bus);
    this.extensions = new ExtensionCache(bus, home, endpoints, this.logs, (key, hash) => this.text(key, hash));
  }

  /** Whether a swarm is yet to be given this notice by this worker. It is true only once. */
  isNews(key: string, notice: string): boolean {
    const before = this.told.size;
    return this.told.add(`${key} ${notice}`).size > before;
  }

  /** A text that was stored with a swarm's goal. */
  text(key: string, hash: string): Promise<string> {
    return this.texts.get(hash, async () => new TextDecoder().decode(await this.bus.blobs.get(key, hash)));
  }

  /** A swarm's stored prompts. Any that the release which stored them did not have are taken from this one. */
  prompts({ key, spec }: Assignment): Promise<Prompts> {
    return this.promptSets.get(spec.prompts, async () =>
      completePrompts(JSON.parse(await this.text(key, spec.prompts)), shippedPrompts()),
    );
  }
}
