import { networkInterfaces } from "node:os";
import type { Port } from "@roslin/protocol";
import type { Address } from "./guard.ts";

/** The ports that the running sandboxes of one swarm publish on this machine. Each sandbox may reach them all. */
export class Siblings {
  private readonly published = new Set<Port[]>();
  private readonly watchers = new Set<() => Promise<void>>();

  get ports(): number[] {
    return [...this.published].flat().map(({ outside }) => outside);
  }

  /** Resolves when every sandbox can reach the ports. */
  async add(ports: Port[]): Promise<void> {
    if (ports.length === 0) return;
    this.published.add(ports);
    await this.changed();
  }

  async delete(ports: Port[]): Promise<void> {
    if (this.published.delete(ports)) await this.changed();
  }

  /** Returns the function that ends the watch. */
  watch(onChange: () => Promise<void>): () => void {
    this.watchers.add(onChange);
    return () => this.watchers.delete(onChange);
  }

  /** The first of a host's addresses at which this port is published. */
  find(addresses: Address[], port: number): Address | undefined {
    const bound = [...this.published]
      .flat()
      .flatMap(({ address, outside }) => (outside === port ? expand(address) : []));
    return addresses.find(({ address }) => bound.includes(address));
  }

  /** A sandbox that fails to follow has stopped, which is no fault of the one that publishes. */
  private async changed(): Promise<void> {
    await Promise.allSettled([...this.watchers].map((watcher) => watcher()));
  }
}

function expand(bound: string): string[] {
  if (bound !== "0.0.0.0" && bound !== "::") return [bound];
  const own = Object.values(networkInterfaces()).flatMap((addresses) => addresses ?? []);
  return own.flatMap(({ address, family }) => (bound === "::" || family === "IPv4" ? address : []));
}
