import ipaddr from "ipaddr.js";
import { uint32 } from "./frames.ts";

// The few netlink messages that `ip` and `nft` would send, which many machines lack and which take too long to start.
// The numbers are those of Linux's rtnetlink.h and nf_tables.h. Headers are little-endian, like every supported CPU.

export const FAMILY = { ipv4: 2, ipv6: 10 } as const;
export type Family = (typeof FAMILY)[keyof typeof FAMILY];

const PROTOCOL = { route: 0, netfilter: 12 };
const FLAG = { request: 0x1, create: 0x400, append: 0x800 };
const NESTED = 0x8000;
const LOOPBACK_INDEX = 1;

/** A number is sent as nftables wants it, big-endian, and an object or a list as nested attributes. */
type Value = number | string | Buffer | Attributes | Attributes[];
type Attributes = { [type: number]: Value };

export function bytesOf(address: string): Buffer {
  return Buffer.from(ipaddr.parse(address).toByteArray());
}

export function familyOf(address: string): Family {
  return address.includes(":") ? FAMILY.ipv6 : FAMILY.ipv4;
}

export function uint16(number: number): Buffer {
  return uint32(number).subarray(2);
}

export function native(bytes: Buffer): Buffer {
  return Buffer.from(bytes).reverse();
}

function encode(attributes: Attributes): Buffer {
  return Buffer.concat(Object.entries(attributes).map(([type, value]) => attribute(Number(type), value)));
}

function attribute(type: number, value: Value): Buffer {
  if (typeof value === "number") return attribute(type, uint32(value));
  if (typeof value === "string") return attribute(type, Buffer.from(`${value}\0`));
  if (Array.isArray(value)) return attribute(type | NESTED, Buffer.concat(value.map((item) => attribute(1, item))));
  if (!Buffer.isBuffer(value)) return attribute(type | NESTED, encode(value));
  const padding = Buffer.alloc(-value.length & 3);
  return Buffer.concat([native(uint16(4 + value.length)), native(uint16(type)), value, padding]);
}

function message(type: number, flags: number, header: Buffer, attributes: Attributes = {}): Buffer {
  const body = Buffer.concat([header, encode(attributes)]);
  const fields = [uint32(16 + body.length), uint16(type), uint16(FLAG.request | flags), uint32(0, 0)];
  return Buffer.concat([...fields.map(native), body]);
}

/** `ip address add ADDRESS/32 dev lo` */
export function addAddress(address: string): Buffer {
  const [RTM_NEWADDR, IFA_LOCAL] = [20, 2];
  const header = Buffer.of(FAMILY.ipv4, 32, 0, 0, ...native(uint32(LOOPBACK_INDEX)));
  const request = message(RTM_NEWADDR, FLAG.create, header, { [IFA_LOCAL]: bytesOf(address) });
  return Buffer.concat([Buffer.of(PROTOCOL.route), request]);
}

/** `ip route add default dev lo`. IPv6 takes such a route to mean "unreachable", unless its type is `local`. */
export function addDefaultRoute(family: Family): Buffer {
  const [RTM_NEWROUTE, RTA_OIF, MAIN_TABLE, STATIC, UNICAST, LOCAL] = [24, 4, 254, 4, 1, 2];
  const header = Buffer.of(
    family,
    0,
    0,
    0,
    MAIN_TABLE,
    STATIC,
    0,
    family === FAMILY.ipv4 ? UNICAST : LOCAL,
    0,
    0,
    0,
    0,
  );
  const request = message(RTM_NEWROUTE, FLAG.create, header, { [RTA_OIF]: native(uint32(LOOPBACK_INDEX)) });
  return Buffer.concat([Buffer.of(PROTOCOL.route), request]);
}

/** The expressions of an nftables rule, or of a part of one. */
export type Rule = Attributes[];

const REGISTER = { verdict: 0, first: 1, second: 2 };
const VERDICT = { drop: 0, accept: 1 };

const expression = (name: string, data: Attributes): Attributes => ({ 1: name, 2: data });
const load = (register: number, data: Attributes) => expression("immediate", { 1: register, 2: data });
const equals = (bytes: Buffer) => expression("cmp", { 1: REGISTER.first, 2: 0, 3: { 1: bytes } });

function meta(key: number, bytes: Buffer): Rule {
  return [expression("meta", { 1: REGISTER.first, 2: key }), equals(bytes)];
}

function field(header: "network" | "transport", offset: number, bytes: Buffer): Rule {
  const base = header === "network" ? 1 : 2;
  return [expression("payload", { 1: REGISTER.first, 2: base, 3: offset, 4: bytes.length }), equals(bytes)];
}

/** The parts of rules, named as `nft` names them. */
export const nft = {
  mark: (mark: number) => meta(3, native(uint32(mark))),
  l4proto: (protocol: "tcp" | "udp") => meta(16, Buffer.of(protocol === "tcp" ? 6 : 17)),
  dport: (port: number) => field("transport", 2, uint16(port)),
  /** A prefix has to be whole bytes. */
  daddr: (address: string, prefix = 128) =>
    field("network", familyOf(address) === FAMILY.ipv4 ? 16 : 24, bytesOf(address).subarray(0, prefix / 8)),
  accept: (): Rule => [load(REGISTER.verdict, { 2: { 1: VERDICT.accept } })],
  dnat: (address: string, port: number): Rule => [
    load(REGISTER.first, { 1: bytesOf(address) }),
    load(REGISTER.second, { 1: uint16(port) }),
    expression("nat", { 1: 1, 2: familyOf(address), 3: REGISTER.first, 5: REGISTER.second }),
  ],
};

/** Replaces, in one transaction, the rules of a chain of `type nat hook output priority -100; policy drop`. */
export function setOutputRules(family: Family, rules: Rule[]): Buffer {
  const [NFTABLES, BATCH_BEGIN, BATCH_END, NEWTABLE, NEWCHAIN, NEWRULE, DELRULE] = [10, 16, 17, 0, 3, 6, 8];
  const [table, chain, OUTPUT_HOOK] = ["roslin", "output", 3];
  const batch = (type: number) => message(type, 0, Buffer.of(0, 0, ...uint16(NFTABLES)));
  const command = (type: number, flags: number, attributes: Attributes) =>
    message((NFTABLES << 8) | type, flags, Buffer.of(family, 0, 0, 0), { 1: table, ...attributes });
  return Buffer.concat([
    Buffer.of(PROTOCOL.netfilter),
    batch(BATCH_BEGIN),
    command(NEWTABLE, FLAG.create, {}),
    command(NEWCHAIN, FLAG.create, { 3: chain, 4: { 1: OUTPUT_HOOK, 2: -100 >>> 0 }, 5: VERDICT.drop, 7: "nat" }),
    command(DELRULE, 0, { 2: chain }),
    ...rules.map((rule) => command(NEWRULE, FLAG.create | FLAG.append, { 2: chain, 4: rule })),
    batch(BATCH_END),
  ]);
}
