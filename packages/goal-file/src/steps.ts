import type { CloneSpec, Step } from "@roslin/protocol";
import * as z from "zod";
import { ANY_SCALAR, hinted } from "./hints.ts";
import { text, yesOrNo } from "./scalars.ts";
import { list, parseWithin, refuse, section } from "./shapes.ts";

const FORMS =
  "{write: PATH, content: TEXT}, {edit: PATH, old: TEXT, new: TEXT}, {clone: NAME}, {wait: NAMES} or {handover: TEXT}";

/** A `clone` step holds only a name, until `nestChildren` replaces it with the clone's spec. */
const structured = section({
  write: text,
  content: text,
  edit: text,
  old: text,
  new: text,
  all: yesOrNo,
  clone: text,
  wait: list(text),
  handover: text,
}).transform(({ write, edit, clone, wait, handover, content = "", old, new: replacement = "", all }, context): Step => {
  if ([write, edit, clone, wait, handover].filter((each) => each !== undefined).length === 1) {
    if (write) return { action: "write", path: write, content };
    if (edit && old) return { action: "edit", path: edit, old, new: replacement, ...(all && { all }) };
    if (clone) return { action: "clone", child: { name: clone } as CloneSpec };
    if (handover) return { action: "handover", text: handover };
    if (wait) return { action: "wait", names: wait };
  }
  return refuse(context, `Expected a command, ${FORMS}.`);
});

export const step = hinted(z.unknown(), () => {
  const { $schema: _, ...shape } = z.toJSONSchema(structured, { io: "input" });
  return {
    anyOf: [
      ANY_SCALAR,
      { ...shape, properties: Object.fromEntries(Object.keys(shape.properties ?? {}).map((key) => [key, {}])) },
    ],
  };
}).transform((typed, context): Step => (typeof typed === "string" ? typed : parseWithin(context, structured, typed)));
