import { clip, RoslinError } from "@roslin/base";
import { parseDocument } from "yaml";

const MAX_NAME_CHARS = 64;
const MAX_DESCRIPTION_CHARS = 1024;
const MAX_FRONT_MATTER_CHARS = 16_000;
const NAME = /^[\p{Ll}\p{Lo}\p{N}]+(-[\p{Ll}\p{Lo}\p{N}]+)*$/u;

export interface SkillHeader {
  name: string;
  description: string;
  /** Its author wants it used only when a person asks for it. */
  isManual: boolean;
  /** Breaches of the specification that leave the skill usable. */
  warnings: string[];
}

/**
 * Reads the front matter of a SKILL.md, which messages call `file`, in the folder named `folder`. Throws `bad_input`
 * if the skill cannot be listed.
 */
export function parseSkill(text: string, folder: string, file: string): SkillHeader {
  const fields = frontMatterOf(text, file);
  const textOf = (key: string) => {
    const value = fields[key] ?? "";
    if (typeof value === "string") return value.replace(/[\s\p{Cc}]+/gu, " ").trim();
    throw new RoslinError("bad_input", `The "${key}" in ${file} is not text. Put it in quotes.`);
  };
  const [name, description] = [textOf("name").normalize("NFKC"), textOf("description")];
  if (description === "")
    throw new RoslinError("bad_input", `${file} has no "description". Say what the skill does, and when to use it.`);

  const isLong = description.length > MAX_DESCRIPTION_CHARS;
  const faults = [
    faultOfName(name, folder.normalize("NFKC")),
    isLong && `has a "description" of over ${MAX_DESCRIPTION_CHARS} characters, and the rest is cut`,
  ];
  return {
    name: clip(name || folder.replace(/\p{Cc}/gu, "?"), MAX_NAME_CHARS),
    description: clip(description, MAX_DESCRIPTION_CHARS),
    isManual: /^true$/i.test(String(fields["disable-model-invocation"])),
    warnings: faults.flatMap((fault) => (fault ? `${file} ${fault}` : [])),
  };
}

function faultOfName(name: string, folder: string): string | false {
  if (name === "") return `has no "name", so the skill has its folder's`;
  if (name.length > MAX_NAME_CHARS || !NAME.test(name))
    return `has a "name" that is not up to ${MAX_NAME_CHARS} lowercase letters, digits and single hyphens`;
  return name !== folder && `has the "name" ${name}, which should be that of its folder`;
}

function frontMatterOf(text: string, file: string): Record<string, unknown> {
  const refusal = (why: string) => new RoslinError("bad_input", `${file} ${why}`);
  // Text that is pasted from a web page often has no-break spaces, which YAML does not take for spaces.
  const lines = text.trimStart().replaceAll("\u00a0", " ").split("\n");
  const isRule = (line = "") => line.trimEnd() === "---";
  if (!isRule(lines[0]))
    throw refusal('has no front matter. Begin it with "name:" and "description:", between two lines of "---".');
  const end = lines.findIndex((line, at) => at > 0 && isRule(line));
  if (end < 0) throw refusal('has front matter that does not end. Close it with a line of "---".');
  const yaml = lines.slice(0, end).join("\n");
  if (yaml.length > MAX_FRONT_MATTER_CHARS)
    throw refusal(`has over ${MAX_FRONT_MATTER_CHARS} characters of front matter. Move the rest below it.`);

  const strict = parse(yaml);
  const { errors, contents } = strict.errors.length === 0 ? strict : parse(withValuesQuoted(yaml));
  if (errors.length > 0)
    throw refusal(`has front matter that is not YAML: ${strict.errors[0]?.message.replace(/:?\n.*/s, "")}.`);
  const fields: unknown = contents?.toJSON() || {};
  if (typeof fields !== "object" || Array.isArray(fields))
    throw refusal('has front matter that is not a map. Write "name: …" and "description: …".');
  return { ...fields };
}

/** Every value stays text, so that `name: 2048` is a name. */
function parse(yaml: string) {
  return parseDocument(yaml, { schema: "failsafe", logLevel: "error" });
}

/** Other agents accept `description: Use when: …` and `argument-hint: [a] [b]`, so many skills are written that way. */
function withValuesQuoted(yaml: string): string {
  return yaml.replace(/^([\w-]+:) +([^\s"'|>].*)$/gm, (_, key, value) => `${key} ${JSON.stringify(value)}`);
}
