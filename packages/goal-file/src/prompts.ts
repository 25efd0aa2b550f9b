import { statSync } from "node:fs";
import { join } from "node:path";
import { messageOf, RoslinError, suggest } from "@roslin/base";
import { completePrompts, type Prompts, sectionsOf } from "@roslin/protocol";
import { installed, shippedPrompts } from "@roslin/system";
import mustache from "mustache";
import { globSync } from "tinyglobby";
import type { Blobs } from "./blobs.ts";
import { type ReadGuard, readNamedFile } from "./paths.ts";

/** The sets of prompts that one goal uses, each stored once under its hash. */
export class PromptSets {
  private readonly hashes = new Map<string | null, string>();
  private readonly shipped = shippedPrompts();

  constructor(
    private readonly blobs: Blobs,
    private readonly guard: ReadGuard | undefined,
  ) {}

  /** The hash of the shipped prompts with those in `folder` overriding them, section by section. */
  add(folder: string | null): string {
    let hash = this.hashes.get(folder);
    if (hash === undefined) {
      const json = JSON.stringify(completePrompts(folder === null ? {} : this.overrides(folder), this.shipped));
      hash = this.blobs.add(json, folder);
      this.hashes.set(folder, hash);
    }
    return hash;
  }

  private overrides(folder: string): Prompts {
    if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
      throw new RoslinError("bad_input", `There is no folder ${folder}. The path is relative to the goal file.`);
    }
    const prompts = readFolder(folder, this.guard);
    const known = Object.keys(this.shipped).map((name) => `${name}.md`);
    for (const [name, template] of Object.entries(prompts)) {
      const file = join(folder, `${name}.md`);
      if (!known.includes(`${name}.md`)) {
        throw new RoslinError("bad_input", `${file} overrides no prompt. ${suggest(`${name}.md`, known)}`);
      }
      const sections = sectionsOf(template);
      const headings = [...sectionsOf(this.shipped[name] ?? "").keys()];
      const missing = headings.filter((heading) => !sections.has(heading));
      const stray = [...sections.keys()].find((heading) => !headings.includes(heading));
      if (missing.length > 0 && stray !== undefined)
        throw new RoslinError("bad_input", `"## ${stray}" in ${file} overrides no text. ${suggest(stray, missing)}`);
      if (missing.length > 0 && sections.size === 0) {
        const fix = `Start from a copy of ${installed("configs", "prompts", `${name}.md`)}.`;
        throw new RoslinError("bad_input", `${file} has no "## ${missing[0]}" section, nor any other. ${fix}`);
      }
      try {
        for (const part of [template, ...sections.values()]) mustache.parse(part);
      } catch (error) {
        throw new RoslinError("bad_input", `${file} is not a valid Mustache template: ${messageOf(error)}.`);
      }
    }
    return prompts;
  }
}

function readFolder(folder: string, guard: ReadGuard | undefined): Prompts {
  const files = globSync("**/*.md", {
    cwd: folder,
    ignore: ["README.md"],
    deep: 3,
    followSymbolicLinks: !guard,
  }).sort();
  return Object.fromEntries(
    files.map((file) => [file.slice(0, -".md".length), readNamedFile(join(folder, file), guard)]),
  );
}
