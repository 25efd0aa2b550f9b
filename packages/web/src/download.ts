import type { IncomingMessage } from "node:http";
import { pipeline, type Readable } from "node:stream";
import { constants, createBrotliDecompress, createUnzip } from "node:zlib";
import { imageFormatOf, MAX_IMAGE_BYTES } from "@roslin/images";
import type { Dialer } from "@roslin/network";
import { installedVersion } from "@roslin/system";

export const MAX_BYTES = 5 * 1024 * 1024;
const MAX_REDIRECTS = 8;
/** Enough to tell a format by. */
const START_BYTES = 32;

export interface Download {
  url: URL;
  status: number;
  type: string;
  body: Buffer;
  isCut: boolean;
}

export function userAgent(): string {
  return `Mozilla/5.0 (compatible; Roslin/${installedVersion()})`;
}

/** Gets a page. The guard is asked about it, and about each redirect. */
export async function download(start: URL, dialer: Dialer, signal: AbortSignal): Promise<Download> {
  const asking = {
    "user-agent": userAgent(),
    accept: "text/html, text/markdown, text/*;q=0.9, application/json;q=0.9, */*;q=0.5",
    "accept-encoding": "gzip, br",
  };
  let url = start;
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const response = await dialer.request(url, { headers: asking }, signal);
    const { statusCode: status = 0, headers } = response;
    if (status < 300 || status >= 400 || !headers.location) {
      return {
        url,
        status,
        type: headers["content-type"] ?? "",
        ...(await readUpTo(decompressed(response), (start) =>
          imageFormatOf(start) ? MAX_IMAGE_BYTES + 1 : MAX_BYTES,
        )),
      };
    }
    response.destroy();
    url = new URL(headers.location, url);
  }
  throw new Error(`it redirects more than ${MAX_REDIRECTS} times`);
}

/** `limit` is a number of bytes, or chooses one from the first bytes. */
export async function readUpTo(stream: AsyncIterable<Uint8Array>, limit: number | ((start: Buffer) => number)) {
  const chunks: Uint8Array[] = [];
  let maxBytes = 0;
  let length = 0;
  for await (const chunk of stream) {
    chunks.push(chunk);
    if (length < START_BYTES) maxBytes = typeof limit === "number" ? limit : limit(Buffer.concat(chunks));
    length += chunk.length;
    if (length > maxBytes) break;
  }
  return { body: Buffer.concat(chunks).subarray(0, maxBytes), isCut: length > maxBytes };
}

/** The size limit is applied to this stream's output, so a small download cannot expand into a huge one. */
function decompressed(response: IncomingMessage): Readable {
  const encoding = response.headers["content-encoding"]?.toLowerCase() ?? "";
  if (!/gzip|deflate|br/.test(encoding)) return response;
  const decoder = encoding === "br" ? createBrotliDecompress() : createUnzip({ finishFlush: constants.Z_SYNC_FLUSH });
  return pipeline(response, decoder, () => {});
}
