import { MAX_TIMER_MS } from "@roslin/base";
import type { AdapterCall, Endpoint } from "../endpoint.ts";
import { send } from "../transport.ts";

/** The options for both SDKs' clients. They require a key, so a server that needs none is sent a placeholder. */
export function clientOptions({ key, baseUrl, headers }: Endpoint) {
  return {
    apiKey: key ?? "none",
    baseURL: baseUrl,
    defaultHeaders: headers,
    maxRetries: 0,
    timeout: MAX_TIMER_MS,
    fetch: sendWatched as never,
  };
}

/** The options for one request of either SDK, which passes `fetchOptions` on to `sendWatched`. */
export function requestOptions({ headers, signal, onBytes }: AdapterCall) {
  return { headers, signal, fetchOptions: { onBytes } as never };
}

async function sendWatched(url: string, init: Parameters<typeof send>[1] & Pick<AdapterCall, "onBytes">) {
  const response = await send(url, init);
  async function* watched() {
    for await (const bytes of response.body) {
      init.onBytes();
      yield bytes;
    }
  }
  return { ...response, body: watched() };
}
