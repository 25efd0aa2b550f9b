export { imageFormatOf } from "./formats.ts";
export { MAX_IMAGE_BYTES, prepareImage } from "./prepare.ts";
