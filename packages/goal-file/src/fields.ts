import { isObject } from "@roslin/base";
import { SHELL_KEYS, textKey } from "./as-typed.ts";
import { PLACEHOLDER } from "./placeholders.ts";
import type { Path } from "./problems.ts";

/** A place where a goal file names a field of an item, or of the result of the stage before. */
export interface FieldUse {
  of: "item" | "result";
  field: string;
  path: Path;
  /** It is in a command, where it may as well be a variable of the user's own. */
  isVariable: boolean;
}

/** `$ITEM_TITLE` or `${ITEM_TITLE}`. With a default, as in `${ITEM_TITLE:-none}`, the field need not exist. */
const VARIABLE = /(?<!\\)\$(?:(ITEM|RESULT)_(\w+)|\{(ITEM|RESULT)_(\w+)\})/g;

/** The fields that a value uses, in placeholders and in commands. `variables` are those that the goal sets itself. */
export function fieldsUsedIn(value: unknown, path: Path, variables: string[]): FieldUse[] {
  const whole = JSON.stringify(value) ?? "";
  const isOwn = (name: string) => variables.includes(name) || new RegExp(`(?<![\\w$]|\\$\\{)${name}\\b`).test(whole);
  const search = (part: unknown, at: Path): FieldUse[] => {
    if (Array.isArray(part)) return part.flatMap((each, index) => search(each, [...at, index]));
    if (isObject(part)) return Object.entries(part).flatMap(([key, each]) => search(each, [...at, key]));
    if (typeof part !== "string") return [];
    const isShell = SHELL_KEYS.includes(textKey(at) ?? "");
    return [...part.matchAll(isShell ? VARIABLE : PLACEHOLDER)].flatMap((match) => {
      const [, source = "", field = ""] = isShell
        ? match.filter((each) => each !== undefined)
        : (/^(item|result)\.(.+)$/.exec(match[1]?.trim() ?? "") ?? []);
      if (source === "" || (isShell && isOwn(`${source}_${field}`))) return [];
      return {
        of: /^item$/i.test(source) ? "item" : "result",
        field: isShell ? field.toLowerCase() : field,
        isVariable: isShell,
        path: at,
      };
    });
  };
  return search(value, path);
}
