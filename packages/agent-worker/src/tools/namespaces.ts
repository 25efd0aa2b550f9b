import type { Bus } from "@roslin/bus";
import { Namespace } from "@roslin/memory";

const MAX_OPEN = 200;

/** The memory namespaces that this worker has indexed. The least recently used one is evicted first. */
export class NamespaceCache {
  private readonly open = new Map<string, Namespace>();

  constructor(private readonly bus: Bus) {}

  get(name: string): Namespace {
    const namespace = this.open.get(name) ?? new Namespace(name, this.bus.memories.open(name));
    this.open.delete(name);
    this.open.set(name, namespace);
    const [oldest = name] = this.open.keys();
    if (this.open.size > MAX_OPEN) this.open.delete(oldest);
    return namespace;
  }
}
