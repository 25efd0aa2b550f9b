import { readFileSync } from "node:fs";
import { awakeMs, type ErrorCode, hasCode, isDiskFull, messageOf, RoslinError, sleep } from "@roslin/base";
import type { Connection } from "@roslin/protocol";
import {
  type ConnectionOptions,
  connect,
  credsAuthenticator,
  type NatsConnection,
  NatsError,
  type TlsOptions,
} from "nats";

/** How long a process goes on trying through a broker's restart or a supervisor's takeover. */
const RETRY_FOR_MS = 30_000;
export const REQUEST_TIMEOUT_MS = 10_000;
/** JetStream's error code for a conditional write whose condition does not hold. */
export const WRONG_LAST_SEQUENCE = 10071;
export const NO_STREAM = 10059;

export async function openConnection(connection: Connection, name: string): Promise<NatsConnection> {
  const urls = connection.url.split(",").map(parseUrl);
  const servers = urls.map((url) => url.host);
  try {
    return await connect({
      name,
      servers,
      maxReconnectAttempts: -1,
      reconnectTimeWait: 200,
      timeout: REQUEST_TIMEOUT_MS,
      // A network that goes silent closes no socket. Pings detect that, so that another server is tried.
      pingInterval: 5000,
      // Taking a stack trace for every request would cost more than the request.
      noAsyncTraces: true,
      ...((connection.tls || urls.some((url) => url.protocol === "tls:")) && { tls: tlsOptions(connection) }),
      ...credentials(urls[0], connection.creds),
    });
  } catch (error) {
    const [code, fix] = diagnose(messageOf(error));
    throw new RoslinError(code, `Cannot connect to NATS at ${servers}: ${messageOf(error)}. ${fix}`, { cause: error });
  }
}

function diagnose(why: string): [ErrorCode, string] {
  if (/authoriz|authentic/i.test(why))
    return ["setup", "Check the password in ROSLIN_NATS_URL, or the file in ROSLIN_NATS_CREDS."];
  if (/certificate|tls/i.test(why))
    return [
      "setup",
      "ROSLIN_NATS_CA names the authority to trust, and ROSLIN_NATS_CERT and ROSLIN_NATS_KEY your own certificate.",
    ];
  return ["unavailable", "Check that it is running, and check ROSLIN_NATS_URL if you set it."];
}

function tlsOptions({ tls: { isPinned, ...files } = {} }: Connection): TlsOptions {
  return { ...files, ...(isPinned && { checkServerIdentity: () => undefined }) };
}

/** After a crash, the replicas of a server before 2.10 can hold different records under one sequence, for good. */
export function replicasOf({ info }: Pick<NatsConnection, "info">, connection: Connection): number {
  const replicas = connection.replicas ?? (info?.cluster ? 3 : 1);
  if (replicas > 1 && /^2\.\d\./.test(info?.version ?? "")) {
    const why = `The NATS cluster runs nats-server ${info?.version}, whose replicas can come to differ after a crash.`;
    throw new RoslinError("setup", `${why} Upgrade its servers to a current version. They keep what is stored.`);
  }
  return replicas;
}

function parseUrl(text: string): URL {
  const url = text.includes("://") ? text.trim() : `nats://${text.trim()}`;
  if (!URL.canParse(url)) throw new RoslinError("bad_input", "ROSLIN_NATS_URL is not a URL like nats://HOST:4222.");
  return new URL(url);
}

function credentials(url: URL | undefined, credsFile: string | undefined): ConnectionOptions {
  if (credsFile) return { authenticator: credsAuthenticator(readFileSync(credsFile)) };
  if (url?.password) return { user: decodeURIComponent(url.username), pass: decodeURIComponent(url.password) };
  return url?.username ? { token: decodeURIComponent(url.username) } : {};
}

/** No answer came, so it is unknown whether the request was carried out. */
function isUnanswered(error: unknown): boolean {
  if (!(error instanceof NatsError)) return hasCode(error, "unavailable");
  return ["TIMEOUT", "503", "DISCONNECT"].includes(error.code);
}

/**
 * A cluster answers with these codes while it elects a leader, while an earlier write to the subject is still on its
 * way, or while one of its servers has yet to make its copy of a new stream.
 */
const TRANSIENT_CODES = [10008, 10009, 10118, 10158, 10164, 10167, NO_STREAM];
const OUT_OF_ROOM = /insufficient (storage )?resources|resource limits exceeded|maximum bytes exceeded/i;

export function refusalOf({ err_code = 0, description }: { err_code?: number; description: string }): RoslinError {
  if (isDiskFull(description) || OUT_OF_ROOM.test(description))
    return new RoslinError("disk_full", `The broker has no room to store more (${description}). Free some, and go on.`);
  if (/no suitable peers|replicas > 1/i.test(description))
    return new RoslinError(
      "unavailable",
      `The broker has too few servers for its replicas (${description}). Start more, or set ROSLIN_NATS_REPLICAS.`,
    );
  const isTransient = TRANSIENT_CODES.includes(err_code) || /not leader|raft|store is closed/i.test(description);
  return new RoslinError(isTransient ? "unavailable" : "internal", `The broker refused a request: ${description}.`);
}

/** Repeats `attempt` for as long as nobody answers it, up to `retryForMs`. */
export async function retryUnanswered<T>(
  what: string,
  attempt: () => Promise<T>,
  retryForMs = RETRY_FOR_MS,
): Promise<T> {
  const startMs = awakeMs();
  for (let delayMs = 10; ; delayMs = Math.min(delayMs * 2, 500)) {
    try {
      return await attempt();
    } catch (thrown) {
      const error = thrown instanceof NatsError && thrown.api_error ? refusalOf(thrown.api_error) : thrown;
      if (!isUnanswered(error)) throw error;
      if (awakeMs() - startMs >= retryForMs) {
        const said = error instanceof RoslinError ? ` ${error.message}` : "";
        throw new RoslinError("unavailable", `No answer from ${what}.${said}`, { cause: error });
      }
      await sleep(delayMs);
    }
  }
}
