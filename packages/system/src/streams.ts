import { grouped, RoslinError } from "@roslin/base";

/** Reads a stream to its end. It throws `too_large` as soon as there is more than `maxBytes`. */
export async function readAtMost(stream: AsyncIterable<Uint8Array>, maxBytes: number): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of stream) {
    bytes += chunk.length;
    if (bytes > maxBytes) throw new RoslinError("too_large", `A message may have up to ${maxBytes} bytes.`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** Parsing takes time and memory by the number of values, and walking the result takes stack by its depth. */
const JSON_LIMITS = { values: 200_000, depth: 100 };
const [NEWLINE, QUOTE, BACKSLASH, COMMA] = Buffer.from('\n"\\,');
const [OPENERS, CLOSERS] = [Buffer.from("[{"), Buffer.from("]}")];

/** Passes untrusted JSON on, and throws `too_large` before any that would be costly to parse. `unit` is what one text is. */
export async function* withinJsonLimits(stream: AsyncIterable<Buffer>, unit: "whole" | "line"): AsyncIterable<Buffer> {
  let [values, depth, isInString, isEscaped] = [0, 0, false, false];
  for await (const chunk of stream) {
    for (let at = 0; at < chunk.length; at++) {
      const byte = chunk[at];
      if (byte === NEWLINE && unit === "line") [values, depth, isInString, isEscaped] = [0, 0, false, false];
      else if (isEscaped) isEscaped = false;
      else if (byte === QUOTE) isInString = !isInString;
      else if (isInString) isEscaped = byte === BACKSLASH;
      else if (byte === CLOSERS[0] || byte === CLOSERS[1]) depth -= 1;
      else if (byte === OPENERS[0] || byte === OPENERS[1]) [values, depth] = [values + 1, depth + 1];
      else if (byte === COMMA) values += 1;
      if (values > JSON_LIMITS.values || depth > JSON_LIMITS.depth) {
        const limits = `${grouped(JSON_LIMITS.values)} values, nested ${JSON_LIMITS.depth} deep`;
        throw new RoslinError("too_large", `A message may have up to ${limits}.`);
      }
    }
    yield chunk;
  }
}
