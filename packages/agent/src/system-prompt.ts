import { headOf, type SandboxFacts, TRAITS } from "@roslin/protocol";
import { type Clone, fitted } from "./clone.ts";
import { isIsolated } from "./isolation/copy.ts";

const GUIDE_CHARS = 32_000;

/** What all clones share comes first, so that a provider's cache serves them all. */
export async function systemPrompt(clone: Clone, facts: SandboxFacts): Promise<string> {
  const { voice, brief, model } = clone;
  const { stays, instructions } = brief.spec;
  const parts = [
    voice.say("system", { ...facts, [facts.kind]: true, stays, isolated: isIsolated(clone) }),
    model && facts.hasGuide && (await guideOf(clone)),
    instructions && voice.say("guidance#instructions", { text: await clone.equipment("instructions", null) }),
    identityOf(clone),
  ];
  return parts.filter(Boolean).join("\n\n");
}

async function guideOf(clone: Clone): Promise<string | null> {
  const { text: whole } = await clone.sandbox("guide", {});
  if (whole === null) return null;
  const text = headOf(whole, fitted(clone, GUIDE_CHARS));
  const isCut = text.length < whole.length;
  if (isCut)
    clone.log({
      type: "notice",
      level: "warn",
      msg: `only the first ${text.length} characters of AGENTS.md are in its prompt`,
    });
  return clone.voice.say("guidance#agents", { text, isCut });
}

export function identityOf({ brief, voice }: Clone): string {
  const { spec, superior } = brief;
  const traits = TRAITS.flatMap((trait) => {
    const level = spec.personality[trait];
    return level ? [voice.say(`personality/${trait}#${level}`)] : [];
  });
  const identity = {
    name: spec.name,
    role: spec.role,
    superior,
    traits,
    attributes: spec.attributes.join(", "),
    constraints: spec.constraints,
  };
  return voice.say("identity", identity);
}
