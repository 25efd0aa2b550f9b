import type { Image, ImageResult } from "@roslin/protocol";
import { PhotonImage, resize, SamplingFilter } from "@silvia-odwyer/photon-node";
import { imageFormatOf } from "../formats.ts";
import { readJpeg } from "./jpeg.ts";
import { onWhite, upright } from "./pixels.ts";
import { readPng } from "./png.ts";
import { readGif, readWebp, type Source } from "./source.ts";

/** Anthropic's limit, once a request has more than 20 images. */
const MAX_SIDE = 2000;
/** Anthropic takes 5 MB of base64 in one image, but only 32 MB in a request. At this size, twenty images fit. */
const MAX_BYTES = 1_100_000;
const JPEG_QUALITIES = [85, 65];
/** If no quality is small enough, each side shrinks by this factor. */
const SHRINK = 0.75;

const READERS: Record<string, (bytes: Buffer) => Source> = {
  png: readPng,
  jpeg: readJpeg,
  gif: readGif,
  webp: readWebp,
};

/** Every pixel is decoded, even of an image that needs no change, since nothing less proves it whole. */
export function convert(bytes: Buffer): ImageResult {
  const decoded = decode(bytes);
  if (!decoded) return { type: "refused", why: "damaged" };
  const { source, pixels } = decoded;
  const [width, height] = [pixels.get_width(), pixels.get_height()];
  const { mediaType, orientation = 1, isAnimated = false } = source;
  const isReady =
    mediaType && orientation === 1 && Math.max(width, height) <= MAX_SIDE && source.bytes.length <= MAX_BYTES;
  const image = isReady ? toImage(mediaType, source.bytes, pixels) : fitted(pixels, orientation);
  const original = orientation >= 5 ? { width: height, height: width } : { width, height };
  return { type: "image", image, original, isAnimated };
}

/** The readers throw on a damaged file, and so does the decoder. */
function decode(bytes: Buffer): { source: Source; pixels: PhotonImage } | null {
  try {
    const source = READERS[imageFormatOf(bytes) ?? ""]?.(bytes);
    return source ? { source, pixels: PhotonImage.new_from_byteslice(source.bytes) } : null;
  } catch {
    return null;
  }
}

/** As large as the limits allow, and as a PNG, which loses nothing, if that is small enough. */
function fitted(pixels: PhotonImage, orientation: number): Image {
  let image = upright(scaled(pixels, MAX_SIDE), orientation);
  for (;;) {
    const png = image.get_bytes();
    if (png.length <= MAX_BYTES) return toImage("image/png", png, image);
    const opaque = onWhite(image);
    for (const quality of JPEG_QUALITIES) {
      const jpeg = opaque.get_bytes_jpeg(quality);
      if (jpeg.length <= MAX_BYTES) return toImage("image/jpeg", jpeg, image);
    }
    image = scaled(image, SHRINK * Math.max(image.get_width(), image.get_height()));
  }
}

function scaled(image: PhotonImage, maxSide: number): PhotonImage {
  const [width, height] = [image.get_width(), image.get_height()];
  const scale = maxSide / Math.max(width, height);
  if (scale >= 1) return image;
  const side = (length: number) => Math.max(1, Math.round(length * scale));
  const smaller = resize(image, side(width), side(height), SamplingFilter.CatmullRom);
  image.free();
  return smaller;
}

function toImage(mediaType: Image["mediaType"], bytes: Uint8Array, pixels: PhotonImage): Image {
  return {
    mediaType,
    data: Buffer.from(bytes).toString("base64"),
    width: pixels.get_width(),
    height: pixels.get_height(),
  };
}
