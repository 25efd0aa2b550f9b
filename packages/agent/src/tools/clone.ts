import { parseTraits, toName } from "@roslin/protocol";
import * as z from "zod/mini";
import { describeSpawn, spawnChild } from "../children.ts";
import { type Clone, done } from "../clone.ts";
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
  }),
  offered(clone, argument) {
    if (argument === "model") return clone.assignment.models.length > 0;
    if (argument === "check") return hasShell(clone);
    return argument !== undefined || clone.assignment.maySpawn;
  },
  // A check is a command that the model wrote, and nobody is asked when it runs.
  propose: (clone, input) =>
    input.check && !faultIn(clone, input)
      ? { action: `start ${toName(input.name, "clone")}, whose check will run`, text: input.check }
      : null,
  async run(clone, { inherit, ...input }) {
    const name = toName(input.name, "clone");
    const fault = faultIn(clone, input);
    if (fault) return done(describeSpawn(clone, fault, name));
    const personality = input.personality ? parseTraits(input.personality) : undefined;
    const { isSpawned, text } = await spawnChild(clone, { ...input, name, personality }, inherit);
    return isSpawned ? done(text, { kind: "spawned", child: name }) : done(text);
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
