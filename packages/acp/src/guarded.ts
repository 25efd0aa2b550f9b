import { Readable, type Writable } from "node:stream";
import { withinJsonLimits } from "@roslin/system";

const MAX_UNREAD_BYTES = 32 * 1024 * 1024;

/** Passes an agent's JSON-RPC on. It fails at a line too costly to parse, or if the agent does not read `answers`. */
export function guarded(lines: Readable, answers: Writable): Readable {
  return Readable.from(withinJsonLimits(lines, "line")).map((chunk) => {
    if (answers.writableLength > MAX_UNREAD_BYTES) throw new Error("it does not read its input");
    return chunk;
  });
}
