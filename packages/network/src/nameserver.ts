import { messageOf, sleep } from "@roslin/base";
import ipaddr from "ipaddr.js";
import { answerQuery } from "./dns.ts";
import { type Address, type Guard, isLoopbackAddress, type Resolve, requireListed } from "./guard.ts";

/** The stand-in addresses start at 198.19.129.0, in a range that is reserved for benchmarks and is routed nowhere. */
const FIRST_STAND_IN = 0xc6_13_81_00;
export const MAX_NAMES = 0x7f_00;

/** A network that has a proxy may drop queries for outside names, and a client gives up before the machine does. */
const PROXY_WAIT_MS = 1000;
const REMEMBER_MS = 30_000;
/** Further queries are dropped, and their clients ask again. */
const MAX_OPEN_QUERIES = 128;

/**
 * Answers a sandbox's look-ups. Each name gets a stand-in address of its own, so a connection to that tells the name,
 * even if many names share a real address, or if only the user's proxy can look it up.
 */
export class Nameserver {
  private readonly places = new Map<string, number>();
  private readonly names: string[] = [];
  private nextPlace = 0;
  private openQueries = 0;

  constructor(
    private readonly guard: Guard,
    private readonly hasProxy: boolean,
    private readonly onRefused: (why: string) => void,
  ) {}

  async answer(query: Buffer, send: (answer: Buffer) => void): Promise<void> {
    if (this.openQueries >= MAX_OPEN_QUERIES) return;
    this.openQueries++;
    const answer = await answerQuery(query, this);
    this.openQueries--;
    if (answer) send(answer);
  }

  /** The name that an address stands for, if any. */
  nameOf(address: string): string | undefined {
    if (!ipaddr.IPv4.isValid(address)) return undefined;
    return this.names[Buffer.from(ipaddr.IPv4.parse(address).octets).readUInt32BE() - FIRST_STAND_IN];
  }

  admits(name: string): boolean {
    try {
      requireListed(this.guard.policy, name, null);
      return true;
    } catch (error) {
      this.onRefused(messageOf(error));
      return false;
    }
  }

  async addressOf(name: string): Promise<string> {
    const lookup = this.guard.addressesOf(name);
    // The proxy may know a name that the machine does not. If it may not be asked, the connection is refused.
    const addresses = await (this.hasProxy
      ? Promise.race([lookup.catch(() => []), sleep(PROXY_WAIT_MS).then(() => [])])
      : lookup);
    const isLoopback = addresses.length > 0 && addresses.every(({ address }) => isLoopbackAddress(address));
    if (isLoopback && !this.guard.allows(name, null)) return "127.0.0.1";
    return ipaddr.IPv4.parse(String(FIRST_STAND_IN + this.placeOf(name))).toString();
  }

  /** When every place is taken, the oldest is given to the new name. */
  private placeOf(name: string): number {
    const known = this.places.get(name);
    if (known !== undefined) return known;
    const place = this.nextPlace++ % MAX_NAMES;
    this.places.delete(this.names[place] ?? "");
    this.places.set(name, place);
    this.names[place] = name;
    return place;
  }
}

/** So that a client's two queries and its connections cost the machine one look-up. */
export function remembering(resolve: Resolve, keepsFailures = false): Resolve {
  const lookups = new Map<string, Promise<Address[]>>();
  return (name) => {
    const known = lookups.get(name);
    if (known) return known;
    const lookup = resolve(name);
    const forgetLater = () => setTimeout(() => lookups.delete(name), REMEMBER_MS).unref();
    lookups.set(name, lookup);
    lookup.then(forgetLater, () => (keepsFailures ? forgetLater() : lookups.delete(name)));
    return lookup;
  };
}
