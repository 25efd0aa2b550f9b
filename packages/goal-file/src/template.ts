import { TEMPLATE_KEYS, TEMPLATE_PLACEHOLDER, type Template } from "@roslin/protocol";
import type { ReadContext } from "./context.ts";
import { GoalDocument } from "./document.ts";
import { fromAutoGpt, isAutoGpt } from "./foreign/auto-gpt.ts";
import { templateEntry } from "./keys.ts";
import { type Local, localPath, readNamedFile } from "./paths.ts";
import type { Path } from "./problems.ts";
import { parseAt } from "./shapes.ts";
import { toCloneSpec } from "./spec.ts";
import { isAllowlist } from "./tools.ts";

/** Reads `template`: a map of a clone's keys, or a file with those keys or in Dolly's format. */
export class TemplateReader {
  readonly warnings: string[] = [];
  readonly files: string[] = [];
  private readonly read = new Map<string, Template | null>();

  constructor(private readonly local: Local) {}

  template(typed: unknown, path: Path, context: ReadContext): Template | null {
    if (typed === undefined) return null;
    const id = JSON.stringify(typed);
    const make = () => (typeof typed === "string" ? this.fromFile(typed, context) : fromMap(typed, path, context));
    if (!this.read.has(id)) this.read.set(id, context.tryAt(path, make) ?? null);
    return this.read.get(id) ?? null;
  }

  /** The file is parsed before its placeholders are filled, so nothing that a model writes can become a key. */
  private fromFile(typed: string, context: ReadContext): Template | null {
    const file = localPath(typed, this.local);
    this.files.push(file);
    const document = new GoalDocument(file, withGoalsAsItem(readNamedFile(file, context.guard)));
    const value = isAutoGpt(document.value) ? fromAutoGpt(document, true) : (document.value ?? {});
    const template = fromMap(value, [], { ...context, error: (...report) => document.error(...report) });
    document.problems.throwIfAny();
    this.warnings.push(...document.problems.warnings);
    return template;
  }
}

function fromMap(typed: unknown, path: Path, context: ReadContext): Template | null {
  const entry = parseAt(templateEntry, typed, path, context);
  if (!entry) return null;
  if (entry.check?.match(TEMPLATE_PLACEHOLDER))
    context.error([...path, "check"], 'Nothing is pasted into a command. For the name, write "$CLONE".');
  // A placeholder here leaves the personality to the superior.
  const personality = String(entry.personality).match(TEMPLATE_PLACEHOLDER) ? undefined : entry.personality;
  const given = { ...entry, personality, goals: entry.goals ?? entry.goal };
  const spec = toCloneSpec("", { ...entry, personality }, null, path, { ...context, template: () => null });
  if (entry.tools && !isAllowlist(entry.tools)) spec.tools.isRelative = true;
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
