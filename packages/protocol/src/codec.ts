import { RoslinError } from "@roslin/base";
import { Packr } from "msgpackr";
import { PROTOCOL_VERSION } from "./nodes.ts";

/** Stamped on everything that is stored. Raise it, and add a migration, when the shape of a stored record changes. */
export const STORAGE_VERSION = 2;

// By default msgpackr writes objects and `undefined` as extensions that no other MessagePack library reads.
const STANDARD = { useRecords: false, variableMapSize: true, skipValues: [undefined], int64AsType: "number" as const };
const packr = /* @__PURE__ */ new Packr(STANDARD);

export function pack(value: unknown): Uint8Array {
  return packr.pack(value);
}

export function unpack(bytes: Uint8Array): unknown {
  return packr.unpack(bytes);
}

/** A value with the version of its writer. Only Roslin's own processes write these, so the shape is trusted. */
export interface Envelope<T> {
  v: number;
  body: T;
}

export interface Codec {
  encode(body: unknown): Uint8Array;
  /** Throws for a version that this Roslin cannot read. */
  decode<T>(bytes: Uint8Array): Envelope<T>;
}

/** For what is stored. It reads every older version, whose records must then pass through `migrate`. */
export const storageCodec: Codec = {
  encode: (body) => pack({ v: STORAGE_VERSION, body }),
  decode<T>(bytes: Uint8Array) {
    const envelope = envelopeOf<T>(bytes);
    if (envelope.v <= STORAGE_VERSION) return envelope;
    throw new RoslinError(
      "newer_format",
      `This was written by a newer Roslin (format ${envelope.v}; this one reads up to ${STORAGE_VERSION}) and was left untouched. Upgrade Roslin to open it.`,
    );
  },
};

/** For messages between live processes. They are not migrated, so both sides must have the same version. */
export const callCodec: Codec = {
  encode: (body) => pack({ v: PROTOCOL_VERSION, body }),
  decode<T>(bytes: Uint8Array) {
    const envelope = envelopeOf<T>(bytes);
    if (envelope.v === PROTOCOL_VERSION) return envelope;
    throw new RoslinError(
      "setup",
      `Another Roslin process uses protocol ${envelope.v}, and this one protocol ${PROTOCOL_VERSION}. Upgrade the older one, and restart it.`,
    );
  },
};

function envelopeOf<T>(bytes: Uint8Array): Envelope<T> {
  try {
    const envelope = unpack(bytes) as Envelope<T>;
    if (Number.isInteger(envelope.v) && envelope.v >= 1) return envelope;
  } catch {
    // Bytes that are not MessagePack get the same error as a value that is not an envelope.
  }
  throw new RoslinError("corrupt", "It is not in Roslin's format.");
}
