import { hostOf, isLoopback, splitProxy } from "@roslin/system";
import type { Engine } from "./engine.ts";

/** What an engine in a virtual machine calls the machine outside it. */
const OUTER_HOST = "host.docker.internal";

export interface ContainerProxies {
  variables: Record<string, string>;
  /** A proxy is on the engine's own loopback, which a container reaches only if it shares the machine's network. */
  needsHostNetwork: boolean;
}

/** The machine's proxy variables, as a container has to be given them. */
export function containerProxies(
  variables: Record<string, string>,
  engine: Pick<Engine, "isVirtual">,
): ContainerProxies {
  const moved = Object.entries(variables).flatMap(([name, value]) => {
    const { address } = splitProxy(value);
    const url = !/^no_/i.test(name) && URL.canParse(`http://${address}`) && new URL(`http://${address}`);
    if (!url || !isLoopback(hostOf(url))) return [];
    return [[name, value.slice(0, -address.length) + address.replace(/^(\[.*\]|[^:/]*)/, OUTER_HOST)]];
  });
  return engine.isVirtual
    ? { variables: { ...variables, ...Object.fromEntries(moved) }, needsHostNetwork: false }
    : { variables, needsHostNetwork: moved.length > 0 };
}
