import { PhotonImage } from "@silvia-odwyer/photon-node";

/** Turns and mirrors an image as its EXIF orientation says. */
export function upright(image: PhotonImage, orientation: number): PhotonImage {
  if (orientation === 1) return image;
  const [width, height] = [image.get_width(), image.get_height()];
  const isTransposed = orientation >= 5;
  const [mirrorsX, mirrorsY] = [[2, 3, 7, 8].includes(orientation), [3, 4, 6, 7].includes(orientation)];
  const before = new Uint32Array(image.get_raw_pixels().buffer);
  const after = new Uint32Array(before.length);
  before.forEach((pixel, at) => {
    const [column, row] = [at % width, Math.floor(at / width)];
    const [x, y] = [mirrorsX ? width - 1 - column : column, mirrorsY ? height - 1 - row : row];
    after[isTransposed ? x * height + y : y * width + x] = pixel;
  });
  const bytes = new Uint8Array(after.buffer);
  return isTransposed ? new PhotonImage(bytes, height, width) : new PhotonImage(bytes, width, height);
}

/** JPEG has no transparency. Without this, dark text on a transparent background would be lost in black. */
export function onWhite(image: PhotonImage): PhotonImage {
  const pixels = Buffer.from(image.get_raw_pixels().buffer);
  for (let at = 0; at < pixels.length; at += 4) {
    const opacity = pixels.readUInt8(at + 3) / 255;
    if (opacity === 1) continue;
    for (let channel = at; channel < at + 3; channel++)
      pixels[channel] = 255 - (255 - pixels.readUInt8(channel)) * opacity;
  }
  return new PhotonImage(pixels, image.get_width(), image.get_height());
}
