import { lookup } from "node:dns/promises";
import type { WebSpec } from "@roslin/protocol";
import { hostOf, portOf } from "@roslin/system";
import ipaddr from "ipaddr.js";

export interface Address {
  address: string;
  family: number;
}

/** Decides where a model's requests may go. A caller must connect only to the addresses that `admit` returns. */
export class Guard {
  constructor(
    private readonly spec: Pick<WebSpec, "allow" | "only">,
    private readonly resolve = (host: string): Promise<Address[]> => lookup(host, { all: true }),
  ) {}

  async admit(url: URL): Promise<Address[]> {
    if (!/^https?:$/.test(url.protocol)) throw new Error("only http and https pages can be browsed");
    const { allow = [], only } = this.spec;
    // The URL parser has already turned every other spelling of an address, such as 0x7f.1, into the usual one.
    const [host, port] = [hostOf(url), String(portOf(url))];
    const isIn = (list: string[], name: string) => list.some((entry) => covers(entry, name, port));
    if (only && !isIn(only, host)) throw new Error(`${host} is not among the hosts that the goal allows`);

    const literal = ipaddr.isValid(host) && [{ address: host, family: host.includes(":") ? 6 : 4 }];
    const addresses = literal || (await this.resolve(host));
    const isAllowed = (address: string) => isPublic(address) || isIn(allow, host) || isIn(allow, address);
    if (addresses.every(({ address }) => isAllowed(address))) return addresses;
    throw new Error(`${host} is a private or local address, and the goal's "web.allow" does not list it`);
  }

  /** Whether `allow` lists the host itself, so that `admit` would accept whatever its name resolves to. */
  allowsAnyAddressOf(url: URL): boolean {
    return (this.spec.allow ?? []).some((entry) => covers(entry, hostOf(url), String(portOf(url))));
  }
}

/** An address in any special-purpose range is not public, and neither is an IPv6 address that maps to one. */
function isPublic(address: string): boolean {
  const parsed = ipaddr.process(address);
  return parsed.range() === "unicast" && (parsed.kind() === "ipv4" || parsed.match(ipaddr.parseCIDR("2000::/3")));
}

/** An entry is `*`, a range, or a host with or without a port. `*.` before a name matches its subdomains. */
function covers(entry: string, host: string, port: string): boolean {
  if (entry === "*") return true;
  if (ipaddr.isValidCIDR(entry)) {
    const range = ipaddr.parseCIDR(entry);
    const address = ipaddr.isValid(host) && ipaddr.process(host);
    return address !== false && address.kind() === range[0].kind() && address.match(range);
  }
  const [, name = entry, wanted = port] = /^\[?((?<=\[).*(?=\])|[^:]*)\]?(?::(\d+))?$/.exec(entry) ?? [];
  return wanted === port && (name.startsWith("*.") ? host.endsWith(name.slice(1)) : host === name);
}
