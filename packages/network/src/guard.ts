import { lookup } from "node:dns/promises";
import { networkInterfaces } from "node:os";
import type { HostLists } from "@roslin/protocol";
import { authorityOf, hostOf, portOf } from "@roslin/system";
import ipaddr from "ipaddr.js";

export interface Address {
  address: string;
  family: number;
}

export type Resolve = (host: string) => Promise<Address[]>;

export const lookUpAll: Resolve = (host) => lookup(host, { all: true });

export interface Policy extends HostLists {
  /** The key that holds the lists in a goal file, for a refusal to name. */
  setting: string;
  /** A policy whose `only` applies as well. */
  within?: Policy;
}

export function sandboxPolicy(lists: HostLists): Policy {
  return { ...lists, setting: "sandbox.network" };
}

/** The names of the machine itself. An entry that has one of them stands for all. */
export const LOCALHOST = ["localhost", "127.0.0.1", "::1"];

/** The policy forbids a connection. The message says which setting would permit it. */
export class RefusedError extends Error {}

/** Decides where a clone may connect. A caller must connect only to the addresses that `admit` returns. */
export class Guard {
  constructor(
    readonly policy: Policy,
    private readonly resolve = lookUpAll,
  ) {}

  async admit(url: URL): Promise<Address[]> {
    if (!/^https?:$/.test(url.protocol)) throw new RefusedError("only http and https pages can be browsed");
    // The URL parser has already turned every other spelling of an address, such as 0x7f.1, into the usual one.
    const [host, port] = [hostOf(url), portOf(url)];
    requireListed(this.policy, host, port);

    const addresses = await this.addressesOf(host);
    if (this.allows(host, port)) return addresses;
    const own = ownRanges();
    const isOutside = (address: string) => isPublic(address) && !own.some((range) => covers(range, address, port));
    const refused = addresses.find(({ address }) => !isOutside(address) && !this.allows(address, port));
    if (!refused) return addresses;
    const what = `${authorityOf(host, port)} is a private or local address${refused.address === host ? "" : ` (${refused.address})`}`;
    throw new RefusedError(`${what}. ${toOpen(`${this.policy.setting}.allow`)}`);
  }

  async addressesOf(host: string): Promise<Address[]> {
    return ipaddr.isValid(host) ? [{ address: host, family: host.includes(":") ? 6 : 4 }] : this.resolve(host);
  }

  /** Whether `allow` lists the host itself, so that it may have any address. A null port is any. */
  allows(host: string, port: number | null): boolean {
    return (this.policy.allow ?? []).some((entry) => covers(entry, host, port));
  }
}

/** Throws `RefusedError` if an `only` leaves the host out. It looks nothing up. A null port is any. */
export function requireListed({ only, setting, within }: Policy, host: string, port: number | null): void {
  if (within) requireListed(within, host, port);
  if (!only || only.some((entry) => covers(entry, host, port))) return;
  const what = `${authorityOf(host, port)} is not among the hosts that the goal allows`;
  throw new RefusedError(`${what}. ${toOpen(`${setting}.only`)}`);
}

/** The ports of the machine's loopback that `allow` opens. */
export function loopbackPortsIn(allow: string[]): number[] | "all" {
  const ports = allow.flatMap((entry) => {
    const { name, port } = parseEntry(entry);
    const [first = ""] = name.split("/");
    return isLoopbackAddress(first) || LOCALHOST.some((host) => covers(entry, host, null)) ? [port] : [];
  });
  return ports.every((port) => port !== null) ? ports : "all";
}

export function isLoopbackAddress(host: string): boolean {
  return ipaddr.isValid(host) && ipaddr.process(host).range() === "loopback";
}

/** An address in any special-purpose range is not public, and neither is an IPv6 address that maps to one. */
export function isPublic(address: string): boolean {
  const parsed = ipaddr.process(address);
  return parsed.range() === "unicast" && (parsed.kind() === "ipv4" || parsed.match(ipaddr.parseCIDR("2000::/3")));
}

/**
 * The machine's own addresses, which may be public. A connection to one would reach its services from behind its
 * firewall. With IPv6, the rest of its local network has public addresses too.
 */
function ownRanges(): string[] {
  const addresses = Object.values(networkInterfaces()).flatMap((each) => each ?? []);
  return addresses.flatMap(({ address, family, cidr, internal }) => {
    if (internal) return [];
    return `${address}/${family === "IPv4" ? 32 : Math.max(64, Number(cidr?.split("/")[1] ?? 128))}`;
  });
}

function toOpen(list: string): string {
  return `To open it, the user has to list it in the goal's "${list}"`;
}

/** An entry is `*`, a range, or a host with or without a port. `*.` before a name matches its subdomains. */
function covers(entry: string, host: string, port: number | null): boolean {
  if (entry === "*") return true;
  const hosts = LOCALHOST.includes(host) ? LOCALHOST : [host];
  if (ipaddr.isValidCIDR(entry)) {
    const range = ipaddr.parseCIDR(entry);
    const addresses = hosts.filter((each) => ipaddr.isValid(each)).map((each) => ipaddr.process(each));
    return addresses.some((address) => address.kind() === range[0].kind() && address.match(range));
  }
  const { name, port: wanted } = parseEntry(entry);
  const isPort = wanted === null || port === null || wanted === port;
  return isPort && (name.startsWith("*.") ? host.endsWith(name.slice(1)) : hosts.includes(name));
}

function parseEntry(entry: string): { name: string; port: number | null } {
  const [, name = entry, port] = /^\[?((?<=\[).*(?=\])|[^:]*)\]?(?::(\d+))?$/.exec(entry) ?? [];
  return { name, port: port === undefined ? null : Number(port) };
}
