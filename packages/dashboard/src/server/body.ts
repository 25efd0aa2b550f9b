import type { IncomingMessage } from "node:http";
import { RoslinError } from "@roslin/client";
import type * as z from "zod";

const MAX_BYTES = 512 * 1024;

/** The JSON of a request, which has to have this shape. */
export async function readBody<T>(request: IncomingMessage, shape: z.ZodType<T>): Promise<T> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    bytes += chunk.length;
    if (bytes > MAX_BYTES)
      throw new RoslinError("too_large", `A request may have up to ${MAX_BYTES} bytes. Put a long text in a file.`);
    chunks.push(chunk);
  }
  try {
    return shape.parse(JSON.parse(Buffer.concat(chunks).toString()));
  } catch (error) {
    throw new RoslinError("bad_input", "That is not a request that the dashboard knows.", { cause: error });
  }
}
