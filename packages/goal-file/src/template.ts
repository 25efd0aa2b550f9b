import { TEMPLATE_KEYS, TEMPLATE_PLACEHOLDER, type Template } from "@roslin/protocol";
import { readTextFile } from "@roslin/system";
import type { Setting } from "./context.ts";
import { GoalDocument } from "./document.ts";
import { fromAutoGpt, isAutoGpt } from "./foreign/auto-gpt.ts";
import { type Local, localPath } from "./paths.ts";
import type { Path } from "./problems.ts";
import { templateEntry } from "./schema.ts";
import { check } from "./shapes.ts";
import { toSpec } from "./spec.ts";
import { namesOutright } from "./tools.ts";

/** Reads `template`: a map of a clone's keys, or a file of those or of Dolly's. */
export class TemplateReader {
  readonly warnings: string[] = [];
  readonly files: string[] = [];
  private readonly read = new Map<string, Template | null>();

  constructor(private readonly local: Local) {}

  template(typed: unknown, path: Path, setting: Setting): Template | null {
    if (typed === undefined) return null;
    const id = JSON.stringify(typed);
    const make = () => (typeof typed === "string" ? this.fromFile(typed, setting) : fromMap(typed, path, setting));
    if (!this.read.has(id)) this.read.set(id, setting.at(path, make) ?? null);
    return this.read.get(id) ?? null;
  }

  /** It is parsed before it is filled, so nothing that a model writes can become one of its keys. */
  private fromFile(typed: string, setting: Setting): Template | null {
    const file = localPath(typed, this.local);
    this.files.push(file);
    const document = new GoalDocument(file, withGoalsAsItem(readTextFile(file)));
    const value = isAutoGpt(document.value) ? fromAutoGpt(document, true) : (document.value ?? {});
    const template = fromMap(value, [], { ...setting, error: (...report) => document.error(...report) });
    document.problems.throwIfAny();
    this.warnings.push(...document.problems.warnings);
    return template;
  }
}

function fromMap(typed: unknown, path: Path, setting: Setting): Template | null {
  const entry = check(templateEntry, typed, path, setting);
  if (!entry) return null;
  if (entry.check?.match(TEMPLATE_PLACEHOLDER))
    setting.error([...path, "check"], 'Nothing is pasted into a command. For the name, write "$CLONE".');
  // The superior's choice is what stands for a placeholder here.
  const personality = String(entry.personality).match(TEMPLATE_PLACEHOLDER) ? undefined : entry.personality;
  const given = { ...entry, personality, goals: entry.goals ?? entry.goal };
  const spec = toSpec("", { ...entry, personality }, null, path, { ...setting, template: () => null });
  if (entry.tools && !namesOutright(entry.tools)) spec.tools.isRelative = true;
  return Object.fromEntries(TEMPLATE_KEYS.filter((key) => given[key] !== undefined).map((key) => [key, spec[key]]));
}

/** Dolly puts a whole list in place of a line that has only <GOALS>, so that line need not be valid YAML. */
function withGoalsAsItem(text: string): string {
  return text.replace(
    /^(\w+:[ \t]*\n)((?:[ \t]*(?:-.*|#.*|<(?:CLONE_)?GOALS>[ \t]*)?(?:\n|$))+)/gm,
    (_, key: string, items: string) => {
      const indent = /^( *)-/m.exec(items)?.[1] ?? "";
      return key + items.replace(/^[ \t]*(?=<)/gm, `${indent}- `);
    },
  );
}
