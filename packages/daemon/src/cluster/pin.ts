import { createHash, X509Certificate } from "node:crypto";
import { once } from "node:events";
import { connect as connectPlainly } from "node:net";
import { connect } from "node:tls";
import { messageOf, RoslinError } from "@roslin/base";

export const DEFAULT_PORT = 4222;
const TIMEOUT_MS = 10_000;

/** The fingerprint of a certificate authority, as a hub's URL carries it. */
export function pinOf(certificate: string | Buffer): string {
  return createHash("sha256").update(new X509Certificate(certificate).raw).digest("hex").slice(0, 32);
}

/** A hub's authority, in PEM, if it is the one that `pin` names. Nothing is sent on this unchecked connection. */
export async function fetchAuthority({ hostname, port, host }: URL, pin: string): Promise<string> {
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const socket = connectPlainly(Number(port || DEFAULT_PORT), hostname.replace(/^\[|\]$/g, ""));
  let authority: Buffer | undefined;
  try {
    // A NATS server speaks first, in the clear.
    await once(socket, "data", { signal });
    const secured = connect({ socket, rejectUnauthorized: false }).on("error", () => {});
    await once(secured, "secureConnect", { signal });
    authority = secured.getPeerCertificate(true).issuerCertificate?.raw;
  } catch (error) {
    const fix = "Check that `roslin up --listen` is running there, and that its port is open.";
    throw new RoslinError(
      "unavailable",
      `Cannot reach the hub at ${host}: ${signal.aborted ? "no answer" : messageOf(error)}. ${fix}`,
    );
  } finally {
    socket.destroy();
  }
  if (authority && pinOf(authority) === pin) return new X509Certificate(authority).toString();
  throw new RoslinError(
    "setup",
    `The server at ${host} is not the hub that ROSLIN_NATS_URL names: its certificate is another's. Copy the URL again from the hub.`,
  );
}
