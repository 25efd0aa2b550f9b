import { statSync } from "node:fs";
import { basename, dirname } from "node:path";
import { RoslinError } from "@roslin/base";
import { realPathOf } from "@roslin/system";
import { Folder } from "@roslin/workspace";
import { isNeverPacked, Packer } from "./bundle.ts";
import { readSkill, SKILL_FILE } from "./skills.ts";
import { Tree } from "./tree.ts";

/**
 * Packs what a goal's `skills` names: one skill, or a folder of them. The user has asked for these, so one that cannot
 * be used is an error.
 */
export function packSkills(named: string): { bundle: string; warnings: string[] } {
  const folder = basename(named) === SKILL_FILE ? dirname(named) : named;
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory())
    throw new RoslinError("bad_input", `There is no folder ${folder}. The path is relative to the goal file.`);
  const root = realPathOf(folder);
  const tree = new Tree(new Folder(root), { name: folder, roots: [root, folder], isPrivate: isNeverPacked });
  const packer = new Packer(tree, folder);
  const warnings: string[] = [];

  const add = (path: string): boolean => {
    const entry = tree.find(path);
    if (entry.type === "outside")
      warnings.push(`${folder}/${path} is left out, because ${tree.whyUnread(entry)}. To use it, name it in "skills"`);
    const skill = entry.type === "folder" && readSkill(tree, path, folder);
    if (!skill) return false;
    warnings.push(...skill.warnings);
    packer.addSkill(skill, path || basename(folder));
    return true;
  };
  if (!add("")) for (const name of tree.list("")) add(name);

  const bundle = packer.finish();
  if (bundle !== null) return { bundle, warnings: [...warnings, ...packer.warnings] };
  const why = `Neither ${folder} nor a folder in it has a ${SKILL_FILE}. Name a skill's folder, or a folder of skills`;
  throw new RoslinError("bad_input", `${[why, ...warnings].join(". ")}.`);
}
