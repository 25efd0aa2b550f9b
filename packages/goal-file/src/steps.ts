import { suggest } from "@roslin/base";
import type { CloneSpec, Step } from "@roslin/protocol";
import * as z from "zod";
import type { Entries } from "./dependencies.ts";
import { ANY_SCALAR, hinted } from "./hints.ts";
import { flag, text } from "./scalars.ts";
import { list, type Reporter, section } from "./shapes.ts";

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

/** Moves each clone that another's `commands` start into those commands, and out of `entries`. */
export function nestChildren(entries: Entries, leads: CloneSpec[], reporter: Reporter): void {
  const all = new Map(entries);
  const parents = new Map<string, string>();
  const isAbove = (name: string, other: string | undefined): boolean =>
    other !== undefined && (name === other || isAbove(name, parents.get(other)));

  for (const [group, { clones, list }] of [...all, ["", { clones: leads, list: undefined }] as const]) {
    const started: string[] = [];
    for (const [at, each] of (clones[0]?.commands ?? []).entries()) {
      if (typeof each === "string") continue;
      const refuse = (message: string) =>
        reporter.error([...(group ? ["clones", group] : []), "commands", at], message);
      const unstarted = each.action === "wait" && each.names.find((name) => !started.includes(name));
      if (unstarted) refuse(`No step before this one starts "${unstarted}". Add "- clone: ${unstarted}".`);
      if (each.action !== "clone") continue;

      const { name } = each.child;
      const [child, ...copies] = all.get(name)?.clones ?? [];
      started.push(name);
      if (!child) refuse(`No clone is named "${name}". ${suggest(name, [...all.keys()])}`);
      else if (
        clones.length > 1 ||
        list?.source ||
        all.get(name)?.list ||
        copies.length > 0 ||
        child.name !== name ||
        parents.has(name)
      )
        refuse('A clone is started once, so neither side can have "each", "count" or "race".');
      else if (isAbove(name, group)) refuse(`${name} would have to start itself. Remove this.`);
      else if (child.after.length > 0) refuse(`This starts ${name}, so it cannot have "after". Use a "wait" step.`);
      else {
        each.child = child;
        parents.set(name, group);
        entries.delete(name);
      }
    }
  }
}
