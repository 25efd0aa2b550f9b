import { oneLine, Redactor } from "@roslin/base";
import type { Endpoint } from "./endpoint.ts";
import { send } from "./transport.ts";

export type Credentials = Pick<Endpoint, "key"> & Partial<Pick<Endpoint, "headers" | "secrets">>;

/** Makes a GET request, or with `body` a POST, and parses its answer. */
export async function fetchJson<T>(
  url: string,
  credentials: Credentials,
  timeoutMs: number,
  body?: object,
): Promise<T> {
  const { key, secrets = [] } = credentials;
  const headers = Object.entries({
    ...(key ? { authorization: `Bearer ${key}` } : {}),
    ...(body && { "content-type": "application/json" }),
    ...credentials.headers,
  });
  // Loaded before the timer starts, so that a busy machine does not spend the server's time on it.
  await import("undici");
  const post = body && { method: "POST", body: JSON.stringify(body) };
  const response = await send(url, { ...post, headers, signal: AbortSignal.timeout(timeoutMs) });
  const text = await response.text();
  if (response.ok) return JSON.parse(text) as T;
  // The key is masked before the text is clipped, or the first half of it could remain.
  throw new Error(`it answered ${response.status} ${oneLine(new Redactor([key ?? "", ...secrets]).text(text), 200)}`);
}
