import { execFile } from "node:child_process";
import { isOutOfDescriptors, Serial } from "@roslin/base";
import type { ImageResult } from "@roslin/protocol";
import { installed, requireRoomToSpawn, whenDescriptorsAllow } from "@roslin/system";
import { imageDimensionsFromData } from "image-dimensions";
import { imageFormatOf } from "./formats.ts";

export const MAX_IMAGE_BYTES = 32 * 1024 * 1024;
/** Enough for a phone's 50-megapixel camera. */
const MAX_MEGAPIXELS = 52;
const DECODED = ["png", "jpeg", "gif", "webp"];
/** A header can understate what its file expands to, so the converter has limits too. 16,384 pages are 1 GiB. */
const CONVERTER = { timeMs: 60_000, wasmPages: 16_384, outputBytes: 4 * 1024 * 1024 };

/** A large photograph takes hundreds of megabytes to decode, so a process converts one image at a time. */
const conversions = new Serial();

/** Makes an image that every provider takes, or says why it cannot. Any bytes may be given. */
export async function prepareImage(bytes: Buffer, signal?: AbortSignal): Promise<ImageResult> {
  const format = imageFormatOf(bytes);
  if (!format) return { type: "refused", why: "unknown" };
  if (!DECODED.includes(format)) return { type: "refused", why: "unsupported", format: format.toUpperCase() };
  if (bytes.length > MAX_IMAGE_BYTES)
    return { type: "refused", why: "too_many_bytes", most: MAX_IMAGE_BYTES / 2 ** 20 };
  const { width = 0, height = 0 } = imageDimensionsFromData(bytes) ?? {};
  if (width * height === 0) return { type: "refused", why: "damaged" };
  if (width * height > MAX_MEGAPIXELS * 1e6)
    return { type: "refused", why: "too_many_pixels", width, height, most: MAX_MEGAPIXELS };
  return conversions.run(() => whenDescriptorsAllow(() => convert(bytes, signal)));
}

/** The converter is a process, and not a thread, so that its memory can be capped and is all given back. */
function convert(bytes: Buffer, signal?: AbortSignal): Promise<ImageResult> {
  const args = [`--wasm-max-mem-pages=${CONVERTER.wasmPages}`, installed("dist", "image-converter.js")];
  const options = { env: {}, timeout: CONVERTER.timeMs, maxBuffer: CONVERTER.outputBytes, signal };
  return new Promise((resolve, reject) => {
    requireRoomToSpawn();
    const { stdin } = execFile(process.execPath, args, options, (error, output) =>
      isOutOfDescriptors(error)
        ? reject(error)
        : resolve(error ? { type: "refused", why: "failed" } : JSON.parse(output)),
    );
    stdin?.on("error", () => {}).end(bytes);
  });
}
