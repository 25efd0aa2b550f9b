import { isUtf8 } from "node:buffer";
import { closeSync, openSync, readSync } from "node:fs";
import { getBOMEncoding } from "@exodus/bytes/encoding-browser.js";
import { messageOf, RoslinError } from "@roslin/base";
import { errnoOf } from "./files.ts";

export const MAX_TEXT_BYTES = 2 * 1024 * 1024;

const CAUSES: Record<string, string> = {
  ENOENT: "there is no such file",
  EISDIR: "it is a folder",
  EACCES: "permission is denied",
};

export function isText(bytes: Uint8Array): boolean {
  return isUtf8(bytes) && !bytes.includes(0);
}

/** Reads a file that a person wrote. It may be a pipe. */
export function readTextFile(path: string, maxBytes = MAX_TEXT_BYTES): string {
  // The buffer is not zeroed, so only the pages that are filled take up memory.
  const bytes = Buffer.allocUnsafe(maxBytes + 1);
  let length = 0;
  try {
    const file = openSync(path, "r");
    try {
      for (let got = 1; got > 0 && length < bytes.length; length += got) {
        got = readSync(file, bytes, length, bytes.length - length, null);
      }
    } finally {
      closeSync(file);
    }
  } catch (error) {
    const cause = CAUSES[errnoOf(error) ?? ""] ?? messageOf(error);
    throw new RoslinError("bad_input", `Cannot read ${path}: ${cause}.`, { cause: error });
  }
  if (length > maxBytes)
    throw new RoslinError("too_large", `Cannot read ${path}: it is over the limit of ${maxBytes / 1024 ** 2} MiB.`);
  return decodeText(bytes.subarray(0, length), path);
}

/**
 * Returns text with "\n" line ends and no byte-order mark. The bytes are UTF-8, unless such a mark says UTF-16. `name`
 * is for the error message, and `isCut` says that the bytes may end in the middle of a character.
 */
export function decodeText(bytes: Uint8Array, name: string, isCut = false): string {
  const refusal = () => new RoslinError("bad_input", `${name} is not UTF-8 text. Save it as UTF-8.`);
  let text: string;
  try {
    text = new TextDecoder(getBOMEncoding(bytes) ?? "utf-8", { fatal: true }).decode(bytes, { stream: isCut });
  } catch {
    throw refusal();
  }
  if (text.includes("\0")) throw refusal();
  return text
    .replace(/^\ufeff+/, "")
    .replace(/\r+\n|\r/g, "\n")
    .replace(/\cZ\n?$/, "");
}
