/** How each format's files begin, in hexadecimal. */
const SIGNATURES = {
  png: /^89504e47/,
  jpeg: /^ffd8ff/,
  // Its signature is plain text, so a zero byte has to follow. The last byte of the header is one in practice.
  gif: /^474946383[79]61(..)*?00/,
  webp: /^52494646.{8}57454250/,
  heic: /^0000.{4}66747970(68656963|68656978|6d696631)/,
  avif: /^0000.{4}66747970617669(66|73)/,
  tiff: /^(49492a00|4d4d002a)/,
  bmp: /^424d.{8}0{8}/,
};
const START_BYTES = 32;

export type ImageFormat = keyof typeof SIGNATURES;

/** The format that these bytes begin as, whatever their name or claimed type. The rest of them may be damaged. */
export function imageFormatOf(bytes: Buffer): ImageFormat | undefined {
  const start = bytes.toString("hex", 0, START_BYTES);
  return (Object.keys(SIGNATURES) as ImageFormat[]).find((format) => SIGNATURES[format].test(start));
}
