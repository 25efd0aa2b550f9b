import { oneLine } from "@roslin/base";
import { type Assignment, describeEffect, parseTraits, type SpawnRequest, toName } from "@roslin/protocol";
import * as z from "zod/mini";
import { withoutConsent } from "../approval/consent.ts";
import { type Clone, done, intend } from "../clone.ts";
import { checkpoint, isIsolated } from "../isolation/copy.ts";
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
  offered: ({ assignment }, argument) =>
    argument === "model"
      ? assignment.models.length > 0
      : argument === "check"
        ? hasShell(assignment)
        : argument !== undefined || assignment.maySpawn,
  async run(clone, { personality: levels, inherit, ...input }) {
    const name = toName(input.name, "clone");
    const personality = levels ? parseTraits(levels) : undefined;
    if (levels && !personality) return done(say(clone, "bad_personality", name));

    if (input.check && !hasShell(clone.assignment)) return done(say(clone, "no_check", name));
    // A check is a command that the model wrote, and nobody is asked when it runs.
    const instead =
      input.check &&
      (await withoutConsent(clone, { action: `start ${name}, whose check will run`, text: input.check }));
    if (instead) return instead;

    const { isSpawned, text } = await startChild(clone, { ...input, name, personality }, inherit);
    return done(text, isSpawned ? { kind: "spawned", child: name } : { kind: "plain" });
  },
});

export async function startChild(clone: Clone, child: SpawnRequest, inherits = false) {
  const { name, goal } = child;
  const effect = `clone ${name}: ${goal}`;
  const { id } = intend(clone, null, effect);
  await clone.sandbox("logEffect", { id, what: describeEffect(effect), heir: inherits ? name : undefined });
  const base = isIsolated(clone) ? await checkpoint(clone) : undefined;
  const result = await clone.swarm("spawn", {
    id,
    child: { ...child, base, inherits: inherits ? Number(id) : undefined },
  });
  const isSpawned = result.type === "spawned";
  const text = say(clone, isSpawned ? "spawned" : result.why, name);
  if (!isSpawned) clone.log({ type: "notice", level: "warn", msg: text });
  else clone.log({ type: "tool", msg: `clone ${name}: ${oneLine(goal, 200)}`, fields: { tool: "clone", child: name } });
  return { isSpawned, text };
}

function say({ prompts, assignment }: Clone, section: string, name: string): string {
  return prompts.render(`tools/clone#${section}`, { name, models: assignment.models.join(", ") });
}

/** Without it, a child's check would be a way to run commands all the same. */
function hasShell({ spec }: Assignment): boolean {
  return !spec.tools.without.includes("shell");
}
