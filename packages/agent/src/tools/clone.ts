import { CHILD_PLACEHOLDER, childNames, parseTraits, toName } from "@roslin/protocol";
import * as z from "zod/mini";
import { describeSpawn, spawnChild } from "../children.ts";
import { type Clone, done, hasSmallModel } from "../clone.ts";
import { defineTool } from "./tool.ts";

export const cloneTool = defineTool({
  name: "clone",
  input: z.object({
    name: z.string(),
    goal: z.string().check(z.minLength(1)),
    role: z.optional(z.string()),
    personality: z.optional(z.string()),
    attributes: z.optional(z.array(z.string())),
    check: z.optional(z.string()),
    model: z.optional(z.string()),
    inherit: z.optional(z.boolean()),
    each: z.optional(z.unknown()),
  }),
  schemas: ({ prompts }) => ({
    each: {
      anyOf: [{ type: "array", items: { type: "string" } }, { type: "string" }],
      description: prompts.render("tools/clone#each"),
    },
  }),
  offered(clone, argument) {
    if (argument === "each") return !hasSmallModel(clone);
    if (argument === "model") return clone.assignment.models.length > 0;
    if (argument === "check") return hasShell(clone);
    return argument !== undefined || clone.assignment.maySpawn;
  },
  // A check is a command that the model wrote, and nobody is asked when it runs.
  propose: (clone, input) =>
    input.check && !faultIn(clone, input)
      ? { action: `start ${toName(input.name, "clone")}, whose check will run`, text: input.check }
      : null,
  async run(clone, { inherit, each, ...input }) {
    const name = toName(input.name, "clone");
    const fault = faultIn(clone, input);
    if (fault) return done(describeSpawn(clone, fault, name));
    const personality = input.personality ? parseTraits(input.personality) : undefined;
    const fields = [...input.goal.matchAll(CHILD_PLACEHOLDER)].flatMap(
      ([, field = ""]) => field.slice("item.".length) || [],
    );
    // Some models fill in every argument, and send an empty list for one that they do not mean.
    const isList = each !== undefined && (String(each) !== "" || input.goal.includes("{item"));
    const list = isList ? await clone.worker("readItems", { each, fields }) : { items: undefined };
    if ("faults" in list) return done(describeSpawn(clone, "bad_list", name, list));
    if (list.items?.length === 0) return done(describeSpawn(clone, "empty_list", name));
    const child = { ...input, ...list, name, personality };
    const { isSpawned, text } = await spawnChild(clone, child, inherit);
    if (!isSpawned) return done(text);
    return done(
      text,
      list.items ? { kind: "fanned_out", children: childNames(child) } : { kind: "spawned", child: name },
    );
  },
});

/** The section of the prompt that says what is wrong with a call, or null if nothing is. */
function faultIn(clone: Clone, { personality, check }: { personality?: string; check?: string }): string | null {
  if (personality && !parseTraits(personality)) return "bad_personality";
  return check && !hasShell(clone) ? "no_check" : null;
}

/** A clone that may not run commands may not give a child a check either, since that is a command. */
function hasShell({ assignment }: Clone): boolean {
  return !assignment.spec.tools.without.includes("shell");
}
