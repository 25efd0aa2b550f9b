import { type SandboxFacts, TRAITS } from "@roslin/protocol";
import type { Clone } from "./clone.ts";
import { guideOf } from "./guidance.ts";
import { isIsolated } from "./isolation/copy.ts";

/** What all clones share comes first, so that they share a prefix in the provider's cache. */
export async function systemPrompt(clone: Clone, facts: SandboxFacts): Promise<string> {
  const { prompts, assignment, model } = clone;
  const { isChat, instructions } = assignment.spec;
  const parts = [
    prompts.render("system", { ...facts, [facts.kind]: true, stays: isChat, isolated: isIsolated(clone) }),
    model && (await guideOf(clone, facts)),
    instructions && prompts.render("guidance#instructions", { text: await clone.worker("instructions", null) }),
    identityOf(clone),
  ];
  return parts.filter(Boolean).join("\n\n");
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
