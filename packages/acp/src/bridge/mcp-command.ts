import { request } from "node:http";

/** Roslin's tools as a server on standard streams, which is the one transport that every agent has. */
export function connectTools(origin: string, key: string): void {
  const headers = { connection: "upgrade", upgrade: "mcp", authorization: `Bearer ${key}` };
  request(origin, { headers })
    .on("upgrade", (_response, socket, head) => {
      process.stdout.write(head);
      process.stdin.pipe(socket).pipe(process.stdout);
      socket.on("close", () => process.exit(0));
    })
    .end();
}
