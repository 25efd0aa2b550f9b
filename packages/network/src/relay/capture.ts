import { FAMILY, familyOf, nft, type Rule, setOutputRules } from "./netlink.ts";

// A sandbox's only device is loopback, so nothing can leave it except through the relay. These rules send traffic
// there. If one were missing, a connection would fail; it would not escape.

/** The sandbox's own address. With none but 127.0.0.1, the C library takes a machine to have no IPv4. */
export const OWN_ADDRESS = "198.19.128.1";
export const NAMESERVER = "198.19.128.2";
/** Where the relay listens on loopback. No service is known by this port, and no ephemeral one can be it. */
export const RELAY_PORT = 997;
/** The relay marks its own connections, so that they are not sent back to it. */
export const RELAY_MARK = 1;

/** The ports of the sandbox's loopback that may lead outside too. */
export type LoopbackPorts = number[] | "all";

/** With `capturesLocalDns`, look-ups that are sent to loopback are captured as well. */
export function captureRules(loopback: "127.0.0.1" | "::1", ports: LoopbackPorts, capturesLocalDns: boolean): Buffer {
  const { accept, daddr, dnat, dport, l4proto, mark } = nft;
  const family = familyOf(loopback);
  const forIpv4 = (...rules: Rule[][]) => (family === FAMILY.ipv4 ? rules : []);
  const toRelay = dnat(loopback, RELAY_PORT);
  const lookUps = forIpv4([l4proto("udp"), dport(53), toRelay]);
  const rules = [
    [mark(RELAY_MARK), accept()],
    ...(capturesLocalDns ? lookUps : []),
    ...forIpv4([daddr(OWN_ADDRESS), accept()]),
    ...(ports === "all" ? [[]] : ports.map(dport)).map((port) => [l4proto("tcp"), port, toRelay]),
    [family === FAMILY.ipv4 ? daddr(loopback, 8) : daddr(loopback), accept()],
    [l4proto("tcp"), toRelay],
    ...lookUps,
  ];
  return setOutputRules(
    family,
    rules.map((parts) => parts.flat()),
  );
}

/** A socket filter, in classic BPF, for the reset with which a closed port answers a connection. */
export function refusalFilter(): Buffer {
  const [LOAD_BYTE, LOAD_WORD, JUMP_IF_EQUAL, RETURN] = [0x30, 0x20, 0x15, 0x06];
  const [SEQUENCE_AT, FLAGS_AT, RST_ACK] = [24, 33, 0x14];
  const instruction = (code: number, operand: number, skipIfFalse = 0) =>
    Buffer.of(code, 0, 0, skipIfFalse, operand, 0, 0, 0);
  return Buffer.concat([
    instruction(LOAD_BYTE, FLAGS_AT),
    instruction(JUMP_IF_EQUAL, RST_ACK, 3),
    instruction(LOAD_WORD, SEQUENCE_AT),
    instruction(JUMP_IF_EQUAL, 0, 1),
    instruction(RETURN, 40),
    instruction(RETURN, 0),
  ]);
}
