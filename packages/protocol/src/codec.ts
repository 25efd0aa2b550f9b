import { RoslinError } from "@roslin/base";
import { Packr } from "msgpackr";

/** Stamped on every stored record and private message. Raise it when an older reader would misread one. */
export const FORMAT_VERSION = 1;

// By default msgpackr writes objects and `undefined` as extensions that no other MessagePack library reads.
const STANDARD = { useRecords: false, variableMapSize: true, skipValues: [undefined], int64AsType: "number" as const };
const packr = /* @__PURE__ */ new Packr(STANDARD);

export function pack(value: unknown): Uint8Array {
  return packr.pack(value);
}

export function unpack(bytes: Uint8Array): unknown {
  return packr.unpack(bytes);
}

export function encode(body: unknown): Uint8Array {
  return pack({ v: FORMAT_VERSION, body });
}

/** Only Roslin's own processes write these, so the version is checked and the shape is trusted. */
export function decode<T>(bytes: Uint8Array): T {
  const { v, body } = envelopeOf<T>(bytes);
  if (v > FORMAT_VERSION) {
    throw new RoslinError(
      "newer_format",
      `This was written by a newer Roslin (format ${v}; this one reads up to ${FORMAT_VERSION}) and was left untouched. Upgrade Roslin to open it.`,
    );
  }
  return body;
}

function envelopeOf<T>(bytes: Uint8Array): { v: number; body: T } {
  try {
    const envelope = unpack(bytes) as { v: number; body: T };
    if (typeof envelope.v === "number") return envelope;
  } catch {
    // As for anything else that is no envelope.
  }
  throw new RoslinError("corrupt", "It is not in Roslin's format.");
}
