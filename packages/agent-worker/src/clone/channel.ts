import { readSync, writeSync } from "node:fs";
import type { Readable, Writable } from "node:stream";
import type { Channel, Frame } from "@roslin/machine";

// A clone and its worker exchange frames as lines of JSON, over the clone's standard input and output.

const NEWLINE = 0x0a;
const READ_BYTES = 64 * 1024;

/** The worker's end. */
export function streamChannel(input: Readable, output: Writable): Channel {
  output.on("error", () => {});
  return {
    isOpen: () => !input.closed,
    send: (frame) => output.write(`${JSON.stringify(frame)}\n`),
    listen(onFrame, onClose) {
      input.on("error", () => {}).on("close", onClose);
      input.on("data", frameReader(onFrame));
    },
  };
}

/**
 * The clone's end. A clone has no timer and no socket, so when it has nothing left to run it can simply block on its
 * input. That spares it Node's streams, which would add a quarter to its start-up, and it sends a whole step in one write.
 */
export function blockingChannel(onClose: () => never): Channel {
  let unsent = "";
  return {
    isOpen: () => true,
    send(frame) {
      unsent += `${JSON.stringify(frame)}\n`;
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

function frameReader(onFrame: (frame: Frame) => void): (chunk: Buffer) => void {
  const held: Buffer[] = [];
  return (chunk) => {
    let from = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, from)) {
      const line = Buffer.concat([...held.splice(0), chunk.subarray(from, end)]);
      from = end + 1;
      onFrame(JSON.parse(line.toString()));
    }
    if (from < chunk.length) held.push(chunk.subarray(from));
  };
}
