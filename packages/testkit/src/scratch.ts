import { once } from "node:events";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { Server as HttpServer } from "node:http";
import type { AddressInfo, Server } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";

/** A new folder, which is deleted when the test ends. Pass `afterAll` for one that a whole file shares. */
export function tempFolder(onEnd: (cleanUp: () => void) => void = onTestFinished): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "roslin-test-")));
  onEnd(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** Has a server listen on loopback until the test ends. Returns its `HOST:PORT`. */
export async function listen(server: Server): Promise<string> {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    if (server instanceof HttpServer) server.closeAllConnections();
  });
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}
