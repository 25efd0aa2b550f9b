import fc from "fast-check";
import { expect, test } from "vitest";
import { frameReader, headerOf } from "../src/relay/frames.ts";

test("frames are read back whole, wherever the stream is cut", () => {
  const payload = fc.uint8Array().map((bytes) => Buffer.from(bytes));
  const frame = fc.record({ type: fc.nat(255), id: fc.nat(2 ** 32 - 1), payload });
  fc.assert(
    fc.property(fc.array(frame), fc.integer({ min: 1, max: 40 }), (frames, size) => {
      const bytes = Buffer.concat(frames.flatMap((each) => [headerOf(each), each.payload]));
      const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, at) =>
        bytes.subarray(at * size, (at + 1) * size),
      );
      expect(chunks.flatMap(frameReader())).toEqual(frames);
    }),
  );
});
