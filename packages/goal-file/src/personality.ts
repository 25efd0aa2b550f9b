import { readdirSync } from "node:fs";
import { clip, suggest } from "@roslin/base";
import { type Personality, parseTraits } from "@roslin/protocol";
import { installed, readTextFile } from "@roslin/system";
import { parse } from "yaml";
import type { Path } from "./problems.ts";
import { traits } from "./schema.ts";
import { parseAt, type Reporter } from "./shapes.ts";

/** Whether this lists several personalities, for a race, and is not one personality's five levels. */
export function isPersonalityList(value: unknown): value is unknown[] {
  return Array.isArray(value) && !value.every((level) => /^\d$/.test(level));
}

/** Takes a map of traits, five levels in a row, or the name of a file in `configs/personalities/`. */
export function readPersonality(value: unknown, path: Path, reporter: Reporter): Personality {
  if (value === undefined) return {};
  if (typeof value !== "string" && !Array.isArray(value)) return parseAt(traits, value, path, reporter) ?? {};
  const typed = String(value).trim();
  const levels = parseTraits(typed);
  if (levels) return levels;

  const folder = installed("configs", "personalities");
  const names = readdirSync(folder).map((file) => file.replace(/\.yaml$/, ""));
  const name = names.find((candidate) => candidate === typed.toLowerCase().replace(/\.yaml$/, ""));
  if (name)
    return readPersonality(parse(readTextFile(`${folder}/${name}.yaml`), { schema: "failsafe" }), path, reporter);
  const fix = /^\d/.test(typed) ? 'Give five levels from 1 to 5, as in "5,5,3,5,1".' : suggest(typed, names);
  reporter.error(path, `"${clip(typed, 60)}" is not a personality. ${fix}`);
  return {};
}
