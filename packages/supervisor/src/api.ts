import { RoslinError, toFailure } from "@roslin/base";
import { pack, unpack } from "@roslin/protocol";
import type { Backend } from "./verbs.ts";

/** Half of a broker's default limit. A message over that limit would make the broker close the sender's connection. */
const MAX_REQUEST_BYTES = 512 * 1024;

/** Answers one request of the public API, in the encoding that it came in. Whatever it is sent, it never throws. */
export async function answer(
  verb: string,
  payload: Uint8Array,
  backend: Backend,
  maxBytes: number,
): Promise<Uint8Array> {
  const first = payload[0] ?? 0;
  const isMessagePack = (first >= 0x80 && first <= 0x8f) || first === 0xde || first === 0xdf;
  const encode = (reply: object) => (isMessagePack ? pack(reply) : Buffer.from(JSON.stringify(reply)));
  try {
    if (payload.length > MAX_REQUEST_BYTES) {
      const fix = "Put a long text in a file in the workspace, and send its path.";
      throw new RoslinError("too_large", `A request may have up to ${MAX_REQUEST_BYTES} bytes. ${fix}`);
    }
    // Loaded on first use: it brings the goal-file reader, which a swarm run from the command line has no need of.
    const { perform } = await import("./verbs.ts");
    const reply = encode({ ok: true, ...(await perform(verb, parse(payload, isMessagePack), backend)) });
    if (reply.length <= maxBytes) return reply;
    const fix = 'Ask for one "clone", or use `roslin ps --json`.';
    throw new RoslinError("too_large", `The answer is over the broker's limit of ${maxBytes} bytes. ${fix}`);
  } catch (error) {
    const { code, message } = toFailure(error);
    return encode({ ok: false, error: { code, message: message.slice(0, 10_000).toWellFormed() } });
  }
}

function parse(payload: Uint8Array, isMessagePack: boolean): unknown {
  try {
    return isMessagePack
      ? unpack(payload)
      : JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(payload).trim() || "{}");
  } catch (error) {
    const message = 'A request is a JSON object in UTF-8, or a MessagePack one, such as {"swarm": "audit"}.';
    throw new RoslinError("bad_input", message, { cause: error });
  }
}
