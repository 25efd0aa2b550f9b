import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { sleep } from "@roslin/base";

const PATIENCE_MS = 60_000;

/** Waits for a condition, and returns its first truthy value. */
export async function until<T>(condition: () => T | Promise<T>, patienceMs = PATIENCE_MS): Promise<NonNullable<T>> {
  const startMs = performance.now();
  const waitedMs = () => performance.now() - startMs;
  // Polling takes CPU from the work that is awaited, so the interval grows with the wait.
  for (; waitedMs() < patienceMs; await sleep(Math.min(25 + waitedMs() / 20, 150))) {
    const value = await condition();
    if (value) return value;
  }
  throw new Error(`This never came true: ${condition}`);
}

/** A promise that the test resolves, for a scripted model to wait on. */
export function gate(): { opened: Promise<void>; open(): void } {
  let open = () => {};
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  return { opened, open };
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}
