import { clip, headOf, plural } from "@roslin/base";
import type { Guide, Skill } from "@roslin/protocol";

const MAX_FILE_CHARS = 32_000;
/** A shorter description would not tell a model when to use the skill. */
const MIN_DESCRIPTION_CHARS = 80;

/** Cuts the longest files, until all of them together have at most `maxChars`. */
export function fitGuides(all: Guide[], maxChars: number): { guides: Guide[]; warnings: string[] } {
  const lengths = all.map(({ text }) => text.length);
  const most = Math.min(MAX_FILE_CHARS, evenCap(lengths, maxChars));
  const guides = all.map((guide) => ({ ...guide, text: headOf(guide.text, most), isCut: guide.text.length > most }));
  const warnings = guides
    .filter(({ isCut }) => isCut)
    .map(({ path, text }) => `only the first ${text.length} characters of ${path} are in its prompt`);
  return { guides, warnings };
}

/** Cuts the longest descriptions until the list has at most `maxChars`. If that is not enough, the last skills go. */
export function fitSkills(all: Skill[], maxChars: number): { skills: Skill[]; warnings: string[] } {
  const fixedChars = ({ name, file }: Skill) => name.length + file.length;
  let left = maxChars;
  const kept = all.filter((skill) => {
    left -= fixedChars(skill) + Math.min(skill.description.length, MIN_DESCRIPTION_CHARS);
    return left >= 0;
  });
  const lengths = kept.map(({ description }) => description.length);
  const most = evenCap(lengths, maxChars - kept.reduce((sum, skill) => sum + fixedChars(skill), 0));
  const skills = kept.map((skill) => ({ ...skill, description: clip(skill.description, most) }));
  const warning = `its prompt has room for only ${kept.length} of ${plural(all.length, "skill")}`;
  return { skills, warnings: kept.length < all.length ? [warning] : [] };
}

/** The highest cap under which `lengths` add up to no more than `total`. */
function evenCap(lengths: number[], total: number): number {
  let left = total;
  for (const [at, length] of lengths.toSorted((a, b) => a - b).entries()) {
    const share = Math.floor(left / (lengths.length - at));
    if (length > share) return share;
    left -= length;
  }
  return Infinity;
}
