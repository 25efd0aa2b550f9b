import { Socket } from "node:net";
import type { Duplex } from "node:stream";
import { TLSSocket } from "node:tls";

type Done = (error?: Error | null) => void;

/** Joins two connections. Each direction ends by itself, and if one connection breaks, the other is reset. */
export function splice(a: Duplex, b: Duplex): void {
  for (const [from, to] of [[a, b] as const, [b, a] as const]) {
    const resetIfCut = () => {
      if (!from.readableEnded || !from.writableFinished) reset(to);
    };
    const confirmEnd = from instanceof Socket ? watchForReset(from.setNoDelay()) : (onEnd: () => void) => onEnd();
    const end = () => confirmEnd(() => to.end());
    from.allowHalfOpen = true;
    from.on("error", () => {}).on("close", resetIfCut);
    from.on("end", end).pipe(to, { end: false });
    if (from.destroyed) resetIfCut();
    else if (from.readableEnded) end();
  }
}

/**
 * Node mistakes a reset in two ways. If a write meets it, Node drops what the peer had sent before, such as a 413 for a
 * long upload. So a write's error is held back until all has been read. And if it arrives together with data, Node reports
 * an ordinary end. So the function that this returns tests an end with a write of nothing, before it calls `onEnd`.
 */
function watchForReset(socket: Socket): (onEnd: () => void) => void {
  let failure: Error | undefined;
  const holdingBack = (done: Done) => (error?: Error | null) => {
    failure ??= error ?? undefined;
    done(socket.readableEnded ? failure : undefined);
  };
  const { _write, _writev } = socket;
  socket._write = (chunk, encoding, done) => _write.call(socket, chunk, encoding, holdingBack(done));
  socket._writev = (chunks, done) => _writev?.call(socket, chunks, holdingBack(done));
  return (onEnd) => {
    if (failure) socket.destroy(failure);
    else if (socket.writable && socket.writableLength === 0) socket.write("", (error) => error || onEnd());
    else onEnd();
  };
}

/** With an ordinary close, the peer would take what it has received for the whole. */
function reset(connection: Duplex): void {
  const canReset = connection instanceof Socket && !(connection instanceof TLSSocket) && !connection.writableEnded;
  if (canReset && !connection.destroyed) connection.resetAndDestroy();
  else connection.destroy();
}
