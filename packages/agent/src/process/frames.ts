import type { PipeMessage } from "@roslin/system";

// A clone and its worker exchange frames as lines of JSON, over the clone's standard input and output.

const NEWLINE = 0x0a;

export function encodeFrame(frame: PipeMessage): string {
  return `${JSON.stringify(frame)}\n`;
}

export function frameReader(onFrame: (frame: PipeMessage) => void): (chunk: Buffer) => void {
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
