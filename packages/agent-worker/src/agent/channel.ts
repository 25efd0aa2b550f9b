import { Duplex } from "node:stream";
import { answered } from "@roslin/protocol";
import type { CloneContext } from "../context.ts";

/** One chunk fits in one broker message. */
const CHUNK_BYTES = 512 * 1024;

/** Has the clone's runner start the bridge to its agent, and returns the bridge's standard streams. */
export async function openChannel(context: CloneContext): Promise<{ channel: Duplex; workspace: string }> {
  const { worker, assignment } = context;
  const ref = { ...context.ref, sandbox: assignment.sandbox };
  const runner = worker.bus.runner(assignment.runner);
  const { workspace } = await answered(() => runner("startBridge", ref));
  let [written, read] = [0, 0];

  const send = async (all: Buffer) => {
    for (let at = 0; at < all.length; at += CHUNK_BYTES) {
      const chunk = { ...ref, number: ++written, bytes: all.subarray(at, at + CHUNK_BYTES) };
      await answered(() => runner("writeBridge", chunk));
    }
  };
  const receive = async (): Promise<Uint8Array | null> => {
    while (!channel.destroyed) {
      const request = { ...ref, number: ++read };
      const chunk = await answered(() => runner("readBridge", request));
      if (chunk?.bytes.length !== 0) return chunk?.bytes ?? null;
    }
    return null;
  };
  const channel: Duplex = new Duplex({
    allowHalfOpen: false,
    writev: (chunks, done) => void send(Buffer.concat(chunks.map(({ chunk }) => chunk))).then(() => done(), done),
    read: () =>
      void receive().then(
        (bytes) => channel.push(bytes),
        (error) => channel.destroy(error),
      ),
  });
  return { channel, workspace };
}
