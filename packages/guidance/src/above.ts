import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { hasCode } from "@roslin/base";
import { type Env, isWithin, realPathOf } from "@roslin/system";
import { Folder, findRepository, parentsOf, toText } from "@roslin/workspace";
import { Packer } from "./bundle.ts";
import { GUIDE_FILES, GuideReader, hasGuidance } from "./guides.ts";
import { findSkills, SKILL_FOLDERS, uniqueByName } from "./skills.ts";
import { Tree } from "./tree.ts";

/**
 * Packs the instructions and skills of the folders above a workspace, up to the root of the repository that tracks
 * it. A link or an import reaches only files that git tracks, which a sandbox can read in the history anyway.
 */
export async function packAbove(
  workspace: string,
  hidden: string[],
  env: Env,
): Promise<{ bundle: string | null; warnings: string[] }> {
  const nothing = { bundle: null, warnings: [] };
  const repository = existsSync(join(workspace, ".git")) ? null : await findRepository(workspace, env);
  if (!repository?.prefix) return nothing;
  const { git, top } = repository;
  const prefix = repository.prefix.slice(0, -1);
  const folders = ["", ...parentsOf(prefix)];
  const treeOf = (isPrivate: (path: string) => boolean) =>
    new Tree(new Folder(top), { name: "the repository", roots: [top], isPrivate });
  const everything = treeOf(() => false);
  if (!folders.some((folder) => hasGuidance(everything, folder))) return nothing;

  const tracked = new Set((await git.fields(["ls-files", "-z"])).map(toText));
  const meant = folders.flatMap((folder) => [...GUIDE_FILES, ...SKILL_FOLDERS].map((name) => join(top, folder, name)));
  const secret = hidden.map(realPathOf);
  const tree = treeOf((path) => {
    const isIn = (places: string[]) => places.some((place) => isWithin(join(top, path), place));
    return isIn(secret) || !(tracked.has(path) || isIn(meant));
  });

  const reader = new GuideReader(tree);
  const packer = new Packer(tree);
  for (const folder of folders) reader.addFolder(folder);
  for (const guide of reader.guides) packer.addGuide(guide);
  const found = folders.toReversed().map((folder) => findSkills(tree, folder));
  const warnings = [...reader.warnings, ...found.flatMap((each) => each.warnings)];
  for (const skill of uniqueByName(found.flatMap(({ skills }) => skills))) {
    try {
      packer.addSkill(skill);
    } catch (error) {
      if (!hasCode(error, "too_large") && !hasCode(error, "bad_input")) throw error;
      warnings.push(`${posix.dirname(skill.file)} is left out. ${error.message}`);
    }
  }
  return {
    bundle: packer.finish(prefix),
    warnings: [...warnings, ...packer.warnings].map((warning) => `In ${top}, ${warning}`),
  };
}
