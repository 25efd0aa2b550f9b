import type { Image } from "@roslin/protocol";

/** What an image's file says, before its pixels are decoded. */
export interface Source {
  /** The file to decode. A PNG or a JPEG has lost its metadata, which can hold a location or trip up a provider. */
  bytes: Buffer;
  /** Set if any decoder will read `bytes` as this one does, so that they can be sent as they are. */
  mediaType?: Image["mediaType"];
  /** As EXIF numbers them. 1 is upright. */
  orientation?: number;
  isAnimated?: boolean;
}

/** Providers disagree about GIF and WebP, so neither is sent as it is. */
export function readGif(bytes: Buffer): Source {
  const frameControl = Buffer.from([0x00, 0x21, 0xf9, 0x04]);
  return { bytes, isAnimated: bytes.indexOf(frameControl, bytes.indexOf("\x21\xf9\x04", 0, "latin1")) > 0 };
}

export function readWebp(bytes: Buffer): Source {
  // The decoder would fill in what is missing.
  if (bytes.length < 8 + bytes.readUInt32LE(4)) throw new Error("It is cut short.");
  const isExtended = bytes.toString("latin1", 12, 16) === "VP8X";
  return { bytes, isAnimated: isExtended && (bytes.readUInt8(20) & 0x02) !== 0 };
}
