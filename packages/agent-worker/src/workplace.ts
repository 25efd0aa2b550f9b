import { Memo } from "@roslin/base";
import type { Bus } from "@roslin/bus";
import { type Assignment, completePrompts, type NodePolicy, type NodeSettings, type Prompts } from "@roslin/protocol";
import type { Home, Logger } from "@roslin/system";
import { shippedPrompts } from "@roslin/system";
import type { Endpoints } from "./endpoints.ts";
import { Library } from "./equipment/memory.ts";
import { Toolboxes } from "./equipment/toolboxes.ts";
import { Logbook } from "./logbook.ts";

const PRUNE_MS = 6 * 3_600_000;

/** What all the clones of one worker share. */
export class Workplace {
  readonly name: string;
  readonly terms: NodePolicy;
  readonly logbook: Logbook;
  readonly library: Library;
  readonly toolboxes: Toolboxes;
  private readonly texts = new Memo<string>();
  private readonly sets = new Memo<Prompts>();

  constructor(
    readonly bus: Bus,
    settings: NodeSettings,
    readonly endpoints: Endpoints,
    home: Home,
    log: Logger,
  ) {
    this.name = settings.name;
    this.terms = settings;
    this.logbook = new Logbook(bus, home, log);
    const prune = () => void this.logbook.prune().catch((error) => log.warn(error));
    prune();
    setInterval(prune, PRUNE_MS).unref();
    this.library = new Library(bus);
    this.toolboxes = new Toolboxes(bus, home, endpoints, (key, hash) => this.text(key, hash));
  }

  /** A text that came with a swarm's goal. */
  text(key: string, hash: string): Promise<string> {
    return this.texts.get(hash, async () => new TextDecoder().decode(await this.bus.blobs.get(key, hash)));
  }

  /** A swarm that an earlier version stored lacks the texts that have been added since. */
  prompts({ key, spec }: Assignment): Promise<Prompts> {
    return this.sets.get(spec.prompts, async () =>
      completePrompts(JSON.parse(await this.text(key, spec.prompts)), shippedPrompts()),
    );
  }
}
