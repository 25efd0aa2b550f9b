import { oneLine } from "@roslin/base";
import { childNames, describeEffect, type SpawnRequest } from "@roslin/protocol";
import { type Clone, intend, warn } from "./clone.ts";
import { checkpoint, isIsolated } from "./isolation/copy.ts";

/** Asks the supervisor for a child. `text` tells the model what came of it. */
export async function spawnChild(clone: Clone, child: SpawnRequest, inherits = false) {
  const { name, goal } = child;
  const effect = `clone ${name}: ${goal}`;
  const { id } = intend(clone, null, effect);
  await clone.sandbox("logEffect", {
    id,
    what: describeEffect(effect),
    heirs: inherits ? childNames(child) : undefined,
  });
  const base = isIsolated(clone) ? await checkpoint(clone) : undefined;
  const result = await clone.swarm("spawn", {
    id,
    child: { ...child, base, inherits: inherits ? Number(id) : undefined },
  });
  const isSpawned = result.type === "spawned";
  const count = child.items?.length;
  const section = isSpawned ? (count ? "fanned_out" : "spawned") : result.why;
  const text = describeSpawn(clone, section, name, { ...result, count });
  if (!isSpawned) warn(clone, text);
  else clone.log({ type: "tool", msg: `clone ${name}: ${oneLine(goal, 200)}`, fields: { tool: "clone", child: name } });
  return { isSpawned, text };
}

export function describeSpawn({ prompts, assignment }: Clone, section: string, name: string, view?: object): string {
  return prompts.render(`tools/clone#${section}`, { ...view, name, models: assignment.models.join(", ") });
}

/** The children whose outcome is still to come. */
export function workingChildren({ journal }: Clone): string[] {
  return [...journal.state.children].flatMap(([name, report]) => (report === null ? [name] : []));
}

/** The children whose latest outcome is not a success. */
export function failedChildren({ mailbox }: Clone): string[] {
  const outcomes = mailbox.known(0).flatMap(({ mail }) => (mail.type === "outcome" ? [mail] : []));
  const latest = new Map(outcomes.map(({ from, outcome }) => [from, outcome.status]));
  return [...latest].flatMap(([name, status]) => (status === "succeeded" ? [] : [name]));
}
