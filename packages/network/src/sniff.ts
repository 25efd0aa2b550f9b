import { once } from "node:events";
import { METHODS } from "node:http";
import type { Duplex } from "node:stream";
import { settlesWithin } from "@roslin/base";

/** A client that is silent for this long is taken to wait for its server to speak first. */
const FIRST_BYTES_MS = 250;
const TLS_HANDSHAKE = 0x16;

/** The scheme that a connection's client speaks, or null for any other protocol. It consumes nothing. */
export async function sniffScheme(connection: Duplex, port: number): Promise<"http" | "https" | null> {
  if (port === 80 || port === 443) return port === 80 ? "http" : "https";
  const waiting = new AbortController();
  await settlesWithin(once(connection, "readable", waiting), FIRST_BYTES_MS);
  waiting.abort();
  const start: Buffer | null = connection.read();
  if (!start) return null;
  connection.unshift(start);
  if (start[0] === TLS_HANDSHAKE) return "https";
  return METHODS.some((method) => start.toString("latin1", 0, 16).startsWith(`${method} /`)) ? "http" : null;
}
