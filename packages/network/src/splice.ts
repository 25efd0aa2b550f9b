import { Socket } from "node:net";
import type { Duplex } from "node:stream";
import { TLSSocket } from "node:tls";

/** Joins two connections. Each direction ends by itself, and if one connection breaks, the other is reset. */
export function splice(a: Duplex, b: Duplex): void {
  for (const [from, to] of [[a, b] as const, [b, a] as const]) {
    const resetIfCut = () => {
      if (!from.readableEnded || !from.writableFinished) reset(to);
    };
    from.allowHalfOpen = true;
    if (from instanceof Socket) from.setNoDelay();
    from.on("error", () => {}).on("close", resetIfCut);
    if (from.destroyed) resetIfCut();
    from.on("end", () => confirmEnd(from, () => to.end())).pipe(to, { end: false });
  }
}

/** Node reports a reset that arrives together with data as an ordinary end. A write of nothing then fails with it. */
function confirmEnd(connection: Duplex, onConfirmed: () => void): void {
  if (connection instanceof Socket && connection.writable && connection.writableLength === 0)
    connection.write("", (error) => error || onConfirmed());
  else onConfirmed();
}

/** With an ordinary close, the peer would take what it has received for the whole. */
function reset(connection: Duplex): void {
  const canReset = connection instanceof Socket && !(connection instanceof TLSSocket) && !connection.writableEnded;
  if (canReset && !connection.destroyed) connection.resetAndDestroy();
  else connection.destroy();
}
