import type { FolderGuides, FolderGuidesRequest, Guide, Note, SandboxFacts } from "@roslin/protocol";
import { type Clone, fitToModel, hasSmallModel, warn } from "./clone.ts";

const MAX_CHARS = { guides: 64_000, skills: 24_000, folders: 32_000 };

/** The part of the system prompt that comes from the project. It is the same for all clones that have the same skills. */
export async function guideOf(clone: Clone, facts: SandboxFacts): Promise<string | null> {
  if (!facts.hasGuide) return null;
  const maxChars = { guides: fitToModel(clone, MAX_CHARS.guides), skills: extraChars(clone, MAX_CHARS.skills) };
  const { guides, skills, warnings } = await clone.sandbox("guide", { maxChars });
  for (const warning of warnings) warn(clone, warning);
  const parts = guides.map((guide) => describeGuide(clone, guide, guide.copy ? "above" : "agents"));
  if (skills.length > 0) parts.push(clone.prompts.render("guidance#skills", { skills }));
  return parts.join("\n\n");
}

/**
 * Makes a call to the sandbox, and notes for the model the instructions of any folder that the call is the first to
 * work in. The note is stored before the call's result, so a restart finds it or else repeats the call.
 */
export async function withFolderGuides<Result extends { found?: FolderGuides }>(
  clone: Clone,
  call: (guides?: FolderGuidesRequest) => Promise<Result>,
): Promise<Result> {
  const { state } = clone.journal;
  if (state.tasks[0]?.type !== "call") return call();
  const result = await call({ shown: [...state.guides.keys()], maxChars: extraChars(clone, MAX_CHARS.folders) });
  const { guides = [], warnings = [] } = result.found ?? {};
  delete result.found;
  for (const warning of warnings) warn(clone, warning);
  const notes = guides.map((guide): Note => {
    clone.log({ type: "notice", msg: `it is shown ${guide.path}` });
    return { kind: "remark", text: describeGuide(clone, guide, "folder"), guide: guide.source };
  });
  if (notes.length > 0) clone.journal.append({ type: "read", cursor: state.cursor, notes });
  return result;
}

function describeGuide({ prompts }: Clone, guide: Guide, section: string): string {
  return prompts.render(`guidance#${guide.importedBy ? "imported" : section}`, guide);
}

/** The room for what comes on top of the workspace's own instructions. */
function extraChars(clone: Clone, chars: number): number {
  return Math.floor(fitToModel(clone, chars) / (hasSmallModel(clone) ? 2 : 1));
}
