import { Readable, type Writable } from "node:stream";
import { withinJsonLimits } from "@roslin/system";

const MAX_UNREAD_BYTES = 32 * 1024 * 1024;

/** An agent's lines of JSON-RPC. They end in an error if one is too dear to parse, or if it does not read `answers`. */
export function guarded(lines: Readable, answers: Writable): Readable {
  return Readable.from(withinJsonLimits(lines, "line")).map((chunk) => {
    if (answers.writableLength > MAX_UNREAD_BYTES) throw new Error("it does not read its input");
    return chunk;
  });
}
