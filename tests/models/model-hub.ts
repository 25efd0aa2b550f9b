import { createHash } from "node:crypto";
import { createServer } from "node:http";
import { listen } from "@roslin/testkit";

/** Serves one file as the Hugging Face hub does: its checksum first, and then a redirect to where it is. */
export async function hub(
  lab,
  bytes,
  { checksum = createHash("sha256").update(bytes).digest("hex"), breakAt = null } = {},
) {
  const ranges = [];
  const server = createServer((request, response) => {
    if (request.url === "/maker/small/resolve/main/small.gguf") {
      return response.writeHead(302, { location: "/storage", "x-linked-etag": `"${checksum}"` }).end();
    }
    if (request.url !== "/storage") return response.writeHead(404).end();
    const from = Number(/\d+/.exec(request.headers.range ?? "0")[0]);
    response.writeHead(from > 0 ? 206 : 200, { "content-length": bytes.length - from });
    if (ranges.push(from) > 1 || breakAt === null) return response.end(bytes.subarray(from));
    return response.write(bytes.subarray(0, breakAt), () => response.destroy());
  });
  lab.env.NODE_EXTRA_CA_CERTS = process.env.NODE_EXTRA_CA_CERTS;
  lab.env.HF_ENDPOINT = `http://${await listen(server)}`;
  return ranges;
}

/** Fetched models go to the lab, and not to the cache of whoever runs the tests. */
export function ownCache(lab) {
  Object.assign(lab.env, { PATH: `${lab.env.PATH}:${lab.env.ROSLIN_CACHE}/bin`, ROSLIN_CACHE: lab.path("cache") });
}
