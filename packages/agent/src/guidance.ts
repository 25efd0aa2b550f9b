import { headOf } from "@roslin/base";
import type { SandboxFacts } from "@roslin/protocol";
import { type Clone, fitToModel } from "./clone.ts";

const GUIDE_CHARS = 32_000;

/** The part of the system prompt that comes from the project's own files. It is the same for all clones of a workspace. */
export async function guideOf(clone: Clone, facts: SandboxFacts): Promise<string | null> {
  if (!facts.hasGuide) return null;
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
