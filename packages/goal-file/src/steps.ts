import type { CloneSpec, Step } from "@roslin/protocol";
import * as z from "zod";
import { ANY_SCALAR, hinted } from "./hints.ts";
import { flag, text } from "./scalars.ts";
import { list, section } from "./shapes.ts";

const FORMS =
  "{write: PATH, content: TEXT}, {edit: PATH, old: TEXT, new: TEXT}, {clone: NAME}, {wait: NAMES} or {handover: TEXT}";

/** A `clone` step holds only a name, until `nestChildren` replaces it with the clone's spec. */
const structured = section({
  write: text,
  content: text,
  edit: text,
  old: text,
  new: text,
  all: flag,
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
  context.addIssue({ code: "custom", message: `Expected a command, ${FORMS}.` });
  return z.NEVER;
});

export const step = hinted(z.unknown(), () => {
  const { $schema: _, ...shape } = z.toJSONSchema(structured, { io: "input" });
  return {
    anyOf: [
      ANY_SCALAR,
      { ...shape, properties: Object.fromEntries(Object.keys(shape.properties ?? {}).map((key) => [key, {}])) },
    ],
  };
}).transform((typed, context): Step => {
  if (typeof typed === "string") return typed;
  const result = structured.safeParse(typed);
  for (const { message, path } of result.error?.issues ?? []) context.addIssue({ code: "custom", message, path });
  return result.data ?? z.NEVER;
});
