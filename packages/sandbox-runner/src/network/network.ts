import type { Redactor } from "@roslin/base";
import { HostReporter } from "@roslin/bus";
import { Gateway, publishSharedPorts, type Relay, Siblings } from "@roslin/network/sandbox";
import { hostListsOf } from "@roslin/protocol";
import type { RunnerContext } from "../context.ts";
import type { LaunchOptions, SandboxHandle, SandboxId } from "../kinds/kind.ts";
import { Notices } from "./notices.ts";

/** Connects each of one clone's sandboxes, and passes on what they do on the network. */
export class CloneNetwork {
  private readonly notices = new Notices();
  private readonly hosts: HostReporter;
  private readonly siblings: Siblings;
  private relay: Relay | null = null;

  constructor(
    private readonly context: RunnerContext,
    id: SandboxId,
    private readonly redactor: Redactor,
  ) {
    this.hosts = new HostReporter(context.bus, id, redactor);
    this.siblings = context.siblings.get(id.key) ?? new Siblings();
    context.siblings.set(id.key, this.siblings);
  }

  /** Serves a sandbox that has started, and publishes its ports. Returns the function that ends both. */
  async open({ spec, registries }: LaunchOptions, { relay, sharesNetwork }: SandboxHandle) {
    const { siblings, notices, hosts, context } = this;
    const { allow = [], only } = hostListsOf(spec);
    const ports = [...spec.ports];
    const options = { allow: [...allow, ...registries], only, ports, siblings, env: context.env };
    const listener = {
      reached: (host: string) => hosts.add(host),
      failed: (message: string) => notices.addFailure(message),
      unanswered: (port: number) => notices.addClosedPort(port),
    };
    const close = await (relay
      ? Gateway.open(relay, { ...options, listener })
      : publishSharedPorts(sharesNetwork ? ports : []));
    this.relay = relay;
    await siblings.add(ports);
    return () => {
      close();
      return siblings.delete(ports);
    };
  }

  /** What has gone wrong on the network since the last result. `exitCode` is that of the command that reports it. */
  async takeNotices(exitCode: number | null): Promise<string[]> {
    const hasFailed = exitCode !== null && exitCode !== 0;
    if (hasFailed) await this.relay?.caughtUp();
    // The swarm's report could otherwise be written before the last hosts are known.
    await this.hosts.reported();
    return this.notices.take(hasFailed).map((notice) => this.redactor.text(notice));
  }
}
