import fc from "fast-check";
import { expect, test } from "vitest";
import { isName, pack, STORAGE_VERSION, storageCodec, toName } from "../src/index.ts";

const { encode, decode } = storageCodec;

test("a record comes back as it went in, in plain MessagePack", () => {
  const value = fc.dictionary(
    fc.stringMatching(/^[a-z]+$/),
    fc.oneof(fc.string({ unit: "grapheme" }), fc.maxSafeInteger(), fc.constant(null)),
  );
  fc.assert(fc.property(value, (body) => void expect(decode(encode(body)).body).toEqual(body)));
  expect([...pack({ a: 1, b: undefined })]).toEqual([0x81, 0xa1, 0x61, 0x01]);
});

test("a record of a newer format is refused", () => {
  expect(() => decode(pack({ v: STORAGE_VERSION + 1, body: {} }))).toThrow("Upgrade Roslin");
});

test("any text gives a valid name", () => {
  fc.assert(fc.property(fc.string({ unit: "binary", maxLength: 200 }), (text) => isName(toName(text, "clone"))));
});
