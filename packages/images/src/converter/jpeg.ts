import type { Source } from "./source.ts";

const MARKER = { baseline: 0xc0, progressive: 0xc2, scan: 0xda, jfif: 0xe0, exif: 0xe1, adobe: 0xee, fill: 0xff };
const END_OF_IMAGE = Buffer.from([0xff, 0xd9]);
const ORIENTATION_TAG = 0x0112;

/** Throws if the file is cut short. What follows the image, such as a phone's video or depth map, is dropped. */
export function readJpeg(bytes: Buffer): Source {
  const kept = [bytes.subarray(0, 2)];
  let [at, orientation, isPlain] = [2, 1, false];
  for (;;) {
    at = bytes.indexOf(0xff, at);
    if (at < 0) throw new Error("It is cut short.");
    const marker = bytes.readUInt8(at + 1);
    if (marker === MARKER.scan) break;
    if (marker === MARKER.fill) {
      at++;
      continue;
    }
    const segment = bytes.subarray(at, at + 2 + bytes.readUInt16BE(at + 2));
    at += segment.length;
    // A plain JPEG has 8 bits for each sample, and is not CMYK.
    if (marker === MARKER.baseline || marker === MARKER.progressive) isPlain = segment[4] === 8 && segment[9] !== 4;
    if (marker === MARKER.exif && segment.toString("latin1", 4, 8) === "Exif")
      orientation = orientationIn(segment.subarray(10));
    if (marker <= MARKER.jfif || marker === MARKER.adobe) kept.push(segment);
  }
  const end = bytes.indexOf(END_OF_IMAGE, at);
  if (end < 0) throw new Error("It is cut short.");
  kept.push(bytes.subarray(at, end + END_OF_IMAGE.length));
  return { bytes: Buffer.concat(kept), mediaType: isPlain ? "image/jpeg" : undefined, orientation };
}

/** EXIF data is a small TIFF file. If it is damaged, the image is taken to be upright. */
function orientationIn(tiff: Buffer): number {
  const isLittleEndian = tiff.toString("latin1", 0, 2) === "II";
  const read = (at: number, length: number) =>
    at + length > tiff.length ? 0 : isLittleEndian ? tiff.readUIntLE(at, length) : tiff.readUIntBE(at, length);
  const directory = read(4, 4);
  const entries = Array.from({ length: read(directory, 2) }, (_, index) => directory + 2 + 12 * index);
  const entry = entries.find((at) => read(at, 2) === ORIENTATION_TAG);
  const orientation = entry === undefined ? 1 : read(entry + 8, 2);
  return orientation >= 1 && orientation <= 8 ? orientation : 1;
}
