import { messageOf, oneLine, RoslinError } from "@roslin/base";
import { NAMESERVER } from "@roslin/network/sandbox";

/** With no search domain, each name is asked for as it was typed. The machine applies its own when it looks it up. */
export const RESOLV_CONF = `nameserver ${NAMESERVER}\nsearch .\n`;

/** The machine's own file is left out, so that the gateway is asked for its names and can tell them by their address. */
export function hostsFile(hostname: string): string {
  return `127.0.0.1 localhost ${hostname}\n::1 localhost ip6-localhost ip6-loopback\n`;
}

/** A sandbox never gets the machine's network unasked. */
export function noOwnNetwork(cause: unknown): RoslinError {
  const fix = 'To let it use the machine\'s network, with no guard, set "sandbox: {network: host}".';
  const why = oneLine(messageOf(cause), 200).replace(/\.$/, "");
  return new RoslinError("setup", `A sandbox cannot have a network of its own here: ${why}. ${fix}`, { cause });
}
