import { packSkills } from "@roslin/guidance";
import type { Blobs } from "./blobs.ts";

/** The folders of skills that one goal names. Each is read once, however many clones name it. */
export class SkillSets {
  readonly warnings: string[] = [];
  private readonly results = new Map<string, { hash: string } | { error: unknown }>();

  constructor(private readonly blobs: Blobs) {}

  /** Returns the hash of the folder's blob. */
  add(folder: string): string {
    const result = this.results.get(folder) ?? this.pack(folder);
    this.results.set(folder, result);
    if ("error" in result) throw result.error;
    return result.hash;
  }

  private pack(folder: string) {
    try {
      const { bundle, warnings } = packSkills(folder);
      this.warnings.push(...warnings);
      return { hash: this.blobs.add(bundle, folder) };
    } catch (error) {
      return { error };
    }
  }
}
