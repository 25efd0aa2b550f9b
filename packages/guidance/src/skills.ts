import { posix } from "node:path";
import { hasCode, RoslinError } from "@roslin/base";
import type { Skill } from "@roslin/protocol";
import { parseSkill, type SkillHeader } from "./skill-file.ts";
import type { Tree } from "./tree.ts";

export const SKILL_FILE = "SKILL.md";
/** Where a project keeps its skills. Of two with one name, the first is used. */
export const SKILL_FOLDERS = [".agents/skills", ".claude/skills"];

/**
 * Reads the skill in a folder, or returns null if there is none. Messages put `prefix` before a path. Throws
 * `bad_input` if the skill cannot be used.
 */
export function readSkill(tree: Tree, folder: string, prefix = ""): (Skill & SkillHeader) | null {
  const file = posix.join(folder, SKILL_FILE);
  const shown = posix.join(prefix, file);
  const entry = tree.find(file);
  if (entry.type === "outside" || entry.type === "private")
    throw new RoslinError("bad_input", `${shown} is not read, because ${tree.whyUnread(entry)}.`);
  if (entry.type === "file")
    return { ...parseSkill(tree.text(entry.path, shown), posix.basename(posix.dirname(shown)), shown), file };

  const found = tree.find(folder);
  const other = found.type === "folder" && tree.list(found.path).find((name) => /^skills?\.md(\.txt)?$/i.test(name));
  if (!other || other === SKILL_FILE) return null;
  throw new RoslinError("bad_input", `${posix.join(prefix, folder, other)} has to be named ${SKILL_FILE}.`);
}

/**
 * The skills that a project keeps in one of its folders. One that cannot be used is left out, with a warning. A link
 * to one of the `known` files, or to a folder above one, needs no warning.
 */
export function findSkills(tree: Tree, folder: string, known: string[] = []): { skills: Skill[]; warnings: string[] } {
  const warnings: string[] = [];
  const open = (path: string): string[] => {
    const entry = tree.find(path);
    if (entry.type === "outside" && !known.some((file) => file.startsWith(posix.join(entry.path, "/"))))
      warnings.push(`${path} is left out, because ${tree.whyUnread(entry)}. To use it, name it in the goal's "skills"`);
    return entry.type === "folder" ? [entry.path] : [];
  };
  const read = (path: string): Skill[] => {
    try {
      const skill = readSkill(tree, path);
      if (!skill || skill.isManual) return [];
      warnings.push(...skill.warnings);
      return [{ name: skill.name, description: skill.description, file: skill.file }];
    } catch (error) {
      if (!hasCode(error, "bad_input")) throw error;
      warnings.push(`a skill is left out. ${error.message}`);
      return [];
    }
  };
  const parents = new Set(SKILL_FOLDERS.flatMap((name) => open(posix.join(folder, name))));
  const folders = [...parents].flatMap((parent) => tree.list(parent).flatMap((name) => open(posix.join(parent, name))));
  return { skills: uniqueByName([...new Set(folders)].flatMap(read)), warnings };
}

/** Of the skills that share a name, keeps the first. */
export function uniqueByName(skills: Skill[]): Skill[] {
  const firsts = new Map(skills.toReversed().map((skill) => [skill.name, skill]));
  return skills.filter((skill) => firsts.get(skill.name) === skill);
}
