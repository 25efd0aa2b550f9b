import { type SandboxFacts, TRAITS } from "@roslin/protocol";
import { type Clone, hasSmallModel } from "./clone.ts";
import { guideOf } from "./guidance.ts";
import { isIsolated } from "./isolation/copy.ts";

/** What all clones share comes first, so that they share a prefix in the provider's cache. */
export async function systemPrompt(
  clone: Clone,
  facts: SandboxFacts,
): Promise<{ system: string; sharedLength: number }> {
  const { prompts, assignment, model } = clone;
  const { isChat, instructions } = assignment.spec;
  const view = {
    ...facts,
    ...assignment.sandbox.workspace.checkout,
    [facts.kind]: true,
    guard: facts.guard && {
      allow: facts.guard.allow?.join(", "),
      only: facts.guard.only && { hosts: facts.guard.only.join(", ") },
    },
    stays: isChat,
    isolated: isIsolated(clone),
    small: hasSmallModel(clone),
    maySpawn: assignment.maySpawn,
    date: new Date(clone.now()).toISOString().slice(0, 10),
  };
  const parts = [
    prompts.render("system", view),
    model && (await guideOf(clone, facts)),
    instructions && prompts.render("guidance#instructions", { text: await clone.worker("instructions", null) }),
  ];
  const shared = parts.filter(Boolean).join("\n\n");
  return { system: [shared, identityOf(clone)].filter(Boolean).join("\n\n"), sharedLength: shared.length };
}

export function identityOf({ assignment, prompts }: Clone): string {
  const { spec, superior } = assignment;
  const traits = TRAITS.flatMap((trait) => {
    const level = spec.personality[trait];
    return level ? [prompts.render(`personality/${trait}#${level}`)] : [];
  });
  const identity = {
    name: spec.name,
    role: spec.role,
    superior,
    traits,
    attributes: spec.attributes.join(", "),
    constraints: spec.constraints,
  };
  return prompts.render("identity", identity);
}
