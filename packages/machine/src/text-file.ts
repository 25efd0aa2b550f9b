import { closeSync, openSync, readSync } from "node:fs";
import { messageOf, RoslinError } from "@roslin/protocol";
import { errnoOf } from "./home.ts";

export const MAX_TEXT_BYTES = 2 * 1024 * 1024;

const CAUSES: Record<string, string> = {
  ENOENT: "there is no such file",
  EISDIR: "it is a folder",
  EACCES: "permission is denied",
};

/** Reads a file that a person wrote, however their editor saved it. It may be a pipe. */
export function readTextFile(path: string, maxBytes = MAX_TEXT_BYTES): string {
  // Pages that are never read into are never given memory.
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
  return decodeText(bytes.subarray(0, length));
}

/** Takes UTF-8, UTF-16 or Windows-1252, with any line ending, and gives text with "\n" and no byte-order mark. */
export function decodeText(bytes: Uint8Array): string {
  return decode(bytes)
    .replace(/^\ufeff+/, "")
    .replace(/\r+\n|\r/g, "\n")
    .replace(/\cZ\n?$/, "");
}

function decode(bytes: Uint8Array): string {
  const [first, second] = bytes;
  if ((first === 0xff && second === 0xfe) || (first && second === 0)) return new TextDecoder("utf-16le").decode(bytes);
  if ((first === 0xfe && second === 0xff) || (first === 0 && second)) return new TextDecoder("utf-16be").decode(bytes);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    // Without `stream`, some Node versions read this as Latin-1, which has no curly quotes, dashes or euro sign.
    return new TextDecoder("windows-1252").decode(bytes, { stream: true });
  }
}
