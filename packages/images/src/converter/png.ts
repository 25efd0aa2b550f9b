import { crc32, inflateSync } from "node:zlib";
import type { Source } from "./source.ts";

const SIGNATURE_BYTES = 8;
/** The chunks that the pixels are made from. */
const NEEDED = ["IHDR", "PLTE", "tRNS", "IDAT", "IEND"];
const USUAL_ORDER = /^IHDR(PLTE)?(tRNS)?(IDAT)+IEND$/;
/** More than any image that is small enough to be sent as it is. */
const MAX_INFLATED_BYTES = 33 * 1024 * 1024;

interface Chunk {
  type: string;
  whole: Buffer;
}

/** Throws if the file is cut short, or a chunk that is needed fails its checksum. */
export function readPng(bytes: Buffer): Source {
  const chunks: Chunk[] = [];
  let isAnimated = false;
  for (let at = SIGNATURE_BYTES; chunks.at(-1)?.type !== "IEND"; ) {
    const end = at + 12 + bytes.readUInt32BE(at);
    const [type, whole] = [bytes.toString("latin1", at + 4, at + 8), bytes.subarray(at, end)];
    at = end;
    isAnimated ||= type === "acTL";
    if (!NEEDED.includes(type)) continue;
    if (crc32(whole.subarray(4, -4)) !== bytes.readUInt32BE(end - 4)) throw new Error(`Its ${type} is damaged.`);
    chunks.push({ type, whole });
  }
  const isPlain = USUAL_ORDER.test(chunks.map(({ type }) => type).join("")) && inflates(chunks);
  return {
    bytes: Buffer.concat([bytes.subarray(0, SIGNATURE_BYTES), ...chunks.map(({ whole }) => whole)]),
    mediaType: isPlain ? "image/png" : undefined,
    isAnimated,
  };
}

/** The decoder ignores the checksum of the compressed data, and other decoders do not. */
function inflates(chunks: Chunk[]): boolean {
  const data = chunks.flatMap(({ type, whole }) => (type === "IDAT" ? [whole.subarray(8, -4)] : []));
  try {
    inflateSync(Buffer.concat(data), { maxOutputLength: MAX_INFLATED_BYTES });
    return true;
  } catch {
    return false;
  }
}
