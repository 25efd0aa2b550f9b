import { readFileSync } from "node:fs";
import { type Connection, hasCode, messageOf, RoslinError, sleep } from "@roslin/protocol";
import { type ConnectionOptions, connect, credsAuthenticator, type NatsConnection, NatsError } from "nats";

/** How long a process goes on trying through a broker's restart or a supervisor's takeover. */
export const PATIENCE_MS = 30_000;
export const REQUEST_TIMEOUT_MS = 10_000;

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
      // Taking a stack trace for every request would cost more than the request.
      noAsyncTraces: true,
      ...(urls.some((url) => url.protocol === "tls:") && { tls: {} }),
      ...credentials(urls[0], connection.creds),
    });
  } catch (error) {
    const fix = "Check that it is running, and check ROSLIN_NATS_URL and ROSLIN_NATS_CREDS if you set them.";
    throw new RoslinError("unavailable", `Cannot connect to NATS at ${servers}: ${messageOf(error)}. ${fix}`, {
      cause: error,
    });
  }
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
export function isUnanswered(error: unknown): boolean {
  if (!(error instanceof NatsError)) return hasCode(error, "unavailable");
  return ["TIMEOUT", "503", "DISCONNECT"].includes(error.code) && !error.api_error;
}

/** Repeats `attempt` for as long as nobody answers it, up to `patienceMs`. */
export async function persist<T>(what: string, attempt: () => Promise<T>, patienceMs = PATIENCE_MS): Promise<T> {
  const startMs = performance.now();
  for (let delayMs = 10; ; delayMs = Math.min(delayMs * 2, 500)) {
    try {
      return await attempt();
    } catch (error) {
      if (!isUnanswered(error)) throw error;
      if (performance.now() - startMs >= patienceMs) {
        throw new RoslinError("unavailable", `No answer from ${what}.`, { cause: error });
      }
      await sleep(delayMs);
    }
  }
}
