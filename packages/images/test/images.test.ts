import { createCipheriv } from "node:crypto";
import { deflateSync } from "node:zlib";
import { PhotonImage } from "@silvia-odwyer/photon-node";
import fc from "fast-check";
import { expect, test } from "vitest";
import { png, pngChunk } from "../../testkit/src/images.ts";
import { convert } from "../src/converter/convert.ts";
import { readJpeg } from "../src/converter/jpeg.ts";
import { readPng } from "../src/converter/png.ts";
import { imageFormatOf, MAX_IMAGE_BYTES, prepareImage } from "../src/index.ts";

const [RED, GREEN, BLUE, WHITE] = [0xff0000ff, 0x00ff00ff, 0x0000ffff, 0xffffffff];
const IHDR_END = 33;
const QUARTERS = png(32, 16, (x, y) => [RED, GREEN, BLUE, WHITE][(x >> 4) + 2 * (y >> 3)]);
const JPEG = Buffer.from(PhotonImage.new_from_byteslice(QUARTERS).get_bytes_jpeg(95));
const WEBP = Buffer.from(PhotonImage.new_from_byteslice(QUARTERS).get_bytes_webp());

/** One red pixel, in so many frames. */
function gif(frames) {
  const frame = "21f904000a000000" + "2c000000000100010000" + "0202440100";
  return Buffer.from(`47494638396101000100800000ff0000000000${frame.repeat(frames)}3b`, "hex");
}

function inserted(bytes, at, ...more) {
  return Buffer.concat([bytes.subarray(0, at), ...more, bytes.subarray(at)]);
}

function withExif(orientation, order = "BE") {
  const tiff = Buffer.alloc(26).fill(order === "BE" ? "MM" : "II", 0, 2);
  for (const [at, value] of Object.entries({ 2: 42, 8: 1, 10: 0x112, 12: 3, 18: orientation }))
    tiff[`writeUInt16${order}`](value, Number(at));
  tiff[`writeUInt32${order}`](8, 4);
  return inserted(JPEG, 2, Buffer.from([0xff, 0xe1, 0, 34]), Buffer.from("Exif\0\0"), tiff);
}

/** The first letters of the colours at the four corners, by rows. */
function cornersOf({ data, width, height }) {
  const pixels = PhotonImage.new_from_byteslice(Buffer.from(data, "base64")).get_raw_pixels();
  const nameAt = (at) => "kbgcrmyw"[[0, 1, 2].reduce((bits, channel) => 2 * bits + (pixels[4 * at + channel] >> 7), 0)];
  return [0, width - 1, width * (height - 1), width * height - 1].map(nameAt).join("");
}

test("a plain PNG or JPEG is sent as it is, without its metadata or what follows it", () => {
  const comment = Buffer.from("\xff\xfe\0\x07Leith", "latin1");
  const labelled = inserted(QUARTERS, IHDR_END, pngChunk("tEXt", Buffer.from("Place\0Leith")));
  const files = [
    QUARTERS,
    Buffer.concat([labelled, comment]),
    JPEG,
    Buffer.concat([inserted(withExif(1), 2, comment), JPEG]),
  ];
  const image = (mediaType, bytes) => ({ mediaType, data: bytes.toString("base64"), width: 32, height: 16 });
  const [asPng, asJpeg] = [image("image/png", QUARTERS), image("image/jpeg", JPEG)];
  expect(files.map((file) => convert(file).image)).toEqual([asPng, asPng, asJpeg, asJpeg]);
});

test("GIF and WebP become PNG, and an animation is known as one", () => {
  const moving = inserted(QUARTERS, IHDR_END, pngChunk("acTL", Buffer.alloc(8)));
  const results = [WEBP, gif(1), gif(2), moving].map(convert);
  expect(results.map(({ image, isAnimated }) => [image.mediaType, cornersOf(image), isAnimated])).toEqual([
    ["image/png", "rgbw", false],
    ["image/png", "rrrr", false],
    ["image/png", "rrrr", true],
    ["image/png", "rgbw", true],
  ]);
});

test.for(["BE", "LE"])("a photograph is turned upright, from %s EXIF", (order) => {
  const turned = [1, 2, 3, 4, 5, 6, 7, 8, 9].map((orientation) => convert(withExif(orientation, order)));
  expect(turned.map(({ image }) => `${cornersOf(image)} ${image.width}`)).toEqual(
    "rgbw 32,grwb 32,wbgr 32,bwrg 32,rbgw 16,brwg 16,wgbr 16,gwrb 16,rgbw 32".split(","),
  );
  expect(turned[5].original).toEqual({ width: 16, height: 32 });
});

test("a PNG that only a lenient decoder reads is written again", () => {
  const packed = deflateSync(Buffer.from([0, 255, 0, 0, 255]));
  packed[packed.length - 1] ^= 1;
  const odd = Buffer.concat([png(1, 1, RED).subarray(0, IHDR_END), pngChunk("IDAT", packed), pngChunk("IEND")]);
  const { image } = convert(odd);
  expect([readPng(odd).mediaType, readPng(Buffer.from(image.data, "base64")).mediaType]).toEqual([
    undefined,
    "image/png",
  ]);
});

test("a 4K screenshot is scaled to 2,000 pixels, and a thin strip keeps a pixel", async () => {
  const screenshot = png(3840, 2160, (x, y) => (x < 1920 ? RED : y < 1080 ? GREEN : BLUE));
  const { image, original } = await prepareImage(screenshot);
  expect([image.mediaType, image.width, image.height, cornersOf(image)]).toEqual(["image/png", 2000, 1125, "rgrb"]);
  expect(original).toEqual({ width: 3840, height: 2160 });
  expect(convert(png(1, 9000, RED)).image).toMatchObject({ width: 1, height: 2000 });
});

test("noise is made small enough, and what was transparent is white", () => {
  const noise = createCipheriv("aes-128-ctr", Buffer.alloc(16), Buffer.alloc(16)).update(Buffer.alloc(4 * 1400 * 1400));
  const { image } = convert(
    png(1400, 1400, (x, y) => (y % 1360 < 40 ? 0 : noise.readInt32BE(4 * (1400 * y + x)) | 0xff)),
  );
  expect([image.mediaType, cornersOf(image)]).toEqual(["image/jpeg", "wwww"]);
  expect(image.data.length * 20).toBeLessThan(30e6);
});

test("a damaged file of any format is refused", async () => {
  const flipped = Buffer.from(QUARTERS).fill(0, 50, 54);
  const short = Buffer.concat([png(32, 99, RED).subarray(0, IHDR_END), QUARTERS.subarray(IHDR_END)]);
  const cut = [QUARTERS, JPEG, WEBP].map((file) => file.subarray(0, -12));
  const files = [...cut, gif(1).subarray(0, -5), QUARTERS.subarray(0, 8), flipped, short, png(0, 0, RED)];
  for (const file of files) expect(await prepareImage(file)).toEqual({ type: "refused", why: "damaged" });
});

test("what is too large, or in another format, is refused without being decoded", async () => {
  const bomb = Buffer.from(QUARTERS);
  for (const at of [16, 20]) bomb.writeUInt32BE(60_000, at);
  const heic = Buffer.from("\0\0\0\x18ftypheic");
  const files = [bomb, Buffer.concat([JPEG], MAX_IMAGE_BYTES + 1), heic, Buffer.alloc(0), Buffer.from("<html>")];
  // A conversion would end as "failed" with this signal.
  expect(await Promise.all([...files, JPEG].map((file) => prepareImage(file, AbortSignal.abort())))).toMatchObject([
    { why: "too_many_pixels", width: 60_000, height: 60_000, most: 52 },
    { why: "too_many_bytes", most: 32 },
    { why: "unsupported", format: "HEIC" },
    { why: "unknown" },
    { why: "unknown" },
    { why: "failed" },
  ]);
});

test("a GIF whose frame is far larger than its header says is refused", async () => {
  const bomb = gif(1).fill(0xff, 32, 36);
  expect(await prepareImage(bomb)).toMatchObject({ type: "refused" });
});

test("no text is taken for an image", () => {
  const starts = fc.constantFrom("", "GIF89a", "GIF87a is old", "BM", "II*", "MM", "RIFF");
  fc.assert(fc.property(starts, fc.string(), (start, rest) => imageFormatOf(Buffer.from(start + rest)) === undefined));
});

test.for([
  ["PNG", readPng, QUARTERS],
  ["JPEG", readJpeg, withExif(6)],
])("every %s that is cut short is refused, and no damage makes its reader add bytes", ([, read, file]) => {
  for (let length = 0; length < file.length; length++) expect(() => read(file.subarray(0, length))).toThrow();
  const damage = fc.array(fc.tuple(fc.nat(file.length - 1), fc.constantFrom(0, 1, 0x7f, 0xda, 0xff)));
  fc.assert(
    fc.property(damage, (changes) => {
      const damaged = Buffer.from(file);
      for (const [at, byte] of changes) damaged[at] = byte;
      try {
        return read(damaged).bytes.length <= file.length;
      } catch (error) {
        return !(error instanceof TypeError);
      }
    }),
  );
});
