import { readSync, writeSync } from "node:fs";
import type { Channel } from "@roslin/system";
import { encodeFrame, frameReader } from "./frames.ts";

const READ_BYTES = 64 * 1024;

/**
 * The clone's end of the pipe. A clone has no timers and no sockets, so when it has nothing to run it blocks on its
 * input. Node's streams or its IPC channel would take about a tenth more memory for each clone.
 */
export function blockingChannel(onClose: () => never): Channel {
  let unsent = "";
  return {
    isOpen: () => true,
    send(frame) {
      unsent += encodeFrame(frame);
    },
    listen(onFrame) {
      const buffer = Buffer.allocUnsafeSlow(READ_BYTES);
      const read = frameReader(onFrame);
      const exchange = () => {
        let length = 0;
        try {
          const bytes = Buffer.from(unsent);
          for (let at = 0; at < bytes.length; ) at += writeSync(1, bytes, at);
          unsent = "";
          length = readSync(0, buffer, 0, READ_BYTES, null);
        } catch {
          // The worker has gone.
        }
        if (length === 0) onClose();
        read(Buffer.from(buffer.subarray(0, length)));
        setImmediate(exchange);
      };
      setImmediate(exchange);
    },
  };
}
