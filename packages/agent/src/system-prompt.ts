import { headOf } from "@roslin/base";
import { type SandboxFacts, TRAITS } from "@roslin/protocol";
import { type Clone, fitToModel } from "./clone.ts";
import { isIsolated } from "./isolation/copy.ts";

const GUIDE_CHARS = 32_000;

/** What all clones share comes first, so that they share a prefix in the provider's cache. */
export async function systemPrompt(clone: Clone, facts: SandboxFacts): Promise<string> {
  const { prompts, assignment, model } = clone;
  const { isChat, instructions } = assignment.spec;
  const parts = [
    prompts.render("system", { ...facts, [facts.kind]: true, stays: isChat, isolated: isIsolated(clone) }),
    model && facts.hasGuide && (await guideOf(clone)),
    instructions && prompts.render("guidance#instructions", { text: await clone.worker("instructions", null) }),
    identityOf(clone),
  ];
  return parts.filter(Boolean).join("\n\n");
}

async function guideOf(clone: Clone): Promise<string | null> {
  const { text: whole } = await clone.sandbox("guide", {});
  if (whole === null) return null;
  const text = headOf(whole, fitToModel(clone, GUIDE_CHARS));
  const isCut = text.length < whole.length;
  if (isCut)
    clone.log({
      type: "notice",
      level: "warn",
      msg: `only the first ${text.length} characters of AGENTS.md are in its prompt`,
    });
  return clone.prompts.render("guidance#agents", { text, isCut });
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
